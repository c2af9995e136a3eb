package lower

import (
	"go/constant"
	"go/token"
	"math/big"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// interval is a range of values that an integer stays in, with both ends included. Intervals show which checks cannot
// fail, and which operations cannot overflow. An operator with no checks left is known not to panic.
type interval struct{ lo, hi *big.Int }

func between(lo, hi int) *interval { return &interval{big.NewInt(int64(lo)), big.NewInt(int64(hi))} }

func exactly(c constant.Value) *interval {
	n, _ := new(big.Int).SetString(c.ExactString(), 10)
	return &interval{n, n}
}

// typeRange returns the range of the integer type t.
func typeRange(t *shape.Type) *interval {
	lo, end := new(big.Int), new(big.Int).Lsh(one, uint(8*t.Size))
	if t.Kind == shape.Int {
		lo.Neg(end.Rsh(end, 1))
	}
	return &interval{lo, predecessor(end)}
}

var one = big.NewInt(1)

func predecessor(n *big.Int) *big.Int { return new(big.Int).Sub(n, one) }

// bounds returns the range of the integer v.
func (v value) bounds() *interval {
	if v.valueRange != nil {
		return v.valueRange
	}
	return typeRange(v.typ)
}

func (a *interval) inside(b *interval) bool { return a.lo.Cmp(b.lo) >= 0 && a.hi.Cmp(b.hi) <= 0 }

func (a *interval) contains(n int) bool { return between(n, n).inside(a) }

func (a *interval) nonNegative() bool { return a.lo.Sign() >= 0 }

// ifFits returns a if type t can represent all its values, and otherwise nil, since they may wrap.
func (a *interval) ifFits(t *shape.Type) *interval {
	if a == nil || !a.inside(typeRange(t)) {
		return nil
	}
	return a
}

// corners returns the range of an operation that is monotonic in each operand, from its results at the ends of theirs.
func corners(a, b *interval, op func(z, x, y *big.Int) *big.Int) *interval {
	var all []*big.Int
	for _, x := range []*big.Int{a.lo, a.hi} {
		for _, y := range []*big.Int{b.lo, b.hi} {
			all = append(all, op(new(big.Int), x, y))
		}
	}
	return &interval{slices.MinFunc(all, (*big.Int).Cmp), slices.MaxFunc(all, (*big.Int).Cmp)}
}

func lesser(_, x, y *big.Int) *big.Int  { return slices.MinFunc([]*big.Int{x, y}, (*big.Int).Cmp) }
func greater(_, x, y *big.Int) *big.Int { return slices.MaxFunc([]*big.Int{x, y}, (*big.Int).Cmp) }

// combine returns the range of a op b in unbounded arithmetic, or nil if it knows none.
func combine(op token.Token, a, b *interval) *interval {
	zero := new(big.Int)
	switch {
	case op == token.ADD:
		return corners(a, b, (*big.Int).Add)
	case op == token.SUB:
		return corners(a, b, (*big.Int).Sub)
	case op == token.MUL:
		return corners(a, b, (*big.Int).Mul)
	case op == token.QUO && !b.contains(0):
		return corners(a, b, (*big.Int).Quo)
	case op == token.REM && a.nonNegative() && b.lo.Sign() > 0:
		return &interval{zero, predecessor(b.hi)}
	case op == token.SHL && b.inside(between(0, 64)):
		return corners(a, b, func(z, x, n *big.Int) *big.Int { return z.Lsh(x, uint(n.Uint64())) })
	case op == token.SHR && b.inside(between(0, 64)):
		return corners(a, b, func(z, x, n *big.Int) *big.Int { return z.Rsh(x, uint(n.Uint64())) })
	case op == token.AND && a.nonNegative() && b.nonNegative():
		return &interval{zero, lesser(nil, a.hi, b.hi)}
	case op == token.AND && b.nonNegative():
		return &interval{zero, b.hi}
	case (op == token.AND || op == token.AND_NOT) && a.nonNegative():
		return &interval{zero, a.hi}
	case (op == token.OR || op == token.XOR) && a.nonNegative() && b.nonNegative():
		ones := predecessor(new(big.Int).Lsh(one, uint(max(a.hi.BitLen(), b.hi.BitLen()))))
		if op == token.OR {
			return &interval{greater(nil, a.lo, b.lo), ones}
		}
		return &interval{zero, ones}
	}
	return nil
}
