package sortkey

import (
	"maps"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/formula"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// pair is a case of how the keys of a and b stand to each other, given by two values that stand in for them.
type pair struct{ a, b uint64 }

var below, above = pair{0, 1}, pair{1, 0}

// ties returns the cases in which a key is equal for both elements. A comparator can test a bool by itself, so both its values
// count.
func ties(key formula.Term) []pair {
	if key.Type() == formula.Bool {
		return []pair{{0, 0}, {1, 1}}
	}
	return []pair{{0, 0}}
}

// cases holds the case that is being tried for some of the keys.
type cases map[formula.Term]pair

func (c cases) with(key formula.Term, p pair) cases {
	more := maps.Clone(c)
	more[key] = p
	return more
}

// prover tries cases. It takes the keys to be independent, so it also tries combinations that no elements have.
type prover struct {
	*reader
	less     formula.Term
	mirrors  map[formula.Term]formula.Term
	compared []comparison // Those that the outcome can depend on.
}

// comparison is an operation on a key of both elements.
type comparison struct {
	key formula.Term
	op  formula.Op
}

// prove returns the keys that the formula less compares in turn, and notes what that expects of a regular element.
func (r *reader) prove(less formula.Term) []Word {
	p := prover{reader: r, less: less, mirrors: map[formula.Term]formula.Term{}}
	keys := p.keysAfter(cases{})
	require(len(keys) > 0)

	// A comparator that does nothing but compare one key by < and == cannot order a NaN, so any place for that is right. With more
	// to go by it might, in a way that the cases do not show.
	canOrderNaN := slices.ContainsFunc(formula.Steps(less), func(t formula.Term) bool {
		n := t.Node()
		return isMixed(t) && (n.Op == formula.Before || slices.ContainsFunc(n.Arguments(), func(x formula.Term) bool {
			return !isMixed(x) && !x.IsConstant() && x != keys[0].Term && x != p.mirror(keys[0].Term)
		}))
	})
	for _, c := range p.compared {
		switch t := c.key.Type(); {
		case c.op == formula.Sub && narrowed(c.key).Type().Size == t.Size: // The difference must not overflow.
			half := formula.Integer(t, 1<<(t.Bits()-2))
			r.expect(isLess(formula.Binary(formula.Sub, zeroLike(half), half), c.key), formula.True)
			r.expect(isLess(c.key, half), formula.True)
		case t.Kind == shape.Float && c.op != formula.Before && canOrderNaN:
			r.expect(formula.Binary(formula.Equal, c.key, c.key), formula.True)
		}
	}
	return keys
}

// keysAfter returns the keys that decide the order of elements whose earlier keys are tied as given.
func (p *prover) keysAfter(tied cases) []Word {
	isLess, key := p.outcome(tied)
	if key == (formula.Term{}) {
		require(!isLess)
		return nil
	}
	ascends := p.onlyOutcome(tied.with(key, below))
	require(p.onlyOutcome(tied.with(key, above)) != ascends)
	var later []Word
	for i, tie := range ties(key) {
		found := p.keysAfter(tied.with(key, tie))
		require(i == 0 || slices.Equal(found, later))
		later = found
	}
	return append([]Word{{key, !ascends}}, later...)
}

// onlyOutcome returns what the comparator answers in the given cases, which must be the same however the other keys stand.
func (p *prover) onlyOutcome(given cases) bool {
	isLess, key := p.outcome(given)
	if key == (formula.Term{}) {
		return isLess
	}
	isLess = p.onlyOutcome(given.with(key, below))
	for _, other := range append(ties(key), above) {
		require(p.onlyOutcome(given.with(key, other)) == isLess)
	}
	return isLess
}

// outcome returns what the comparator answers in the given cases, or else the first other key that it looks at.
func (p *prover) outcome(given cases) (isLess bool, missing formula.Term) {
	p.step()
	t := trial{prover: p, given: given, values: map[formula.Term]formula.Term{}}
	return t.value(p.less) == formula.True, t.missing
}

func (p *prover) mirror(t formula.Term) formula.Term {
	if _, known := p.mirrors[t]; !known {
		p.mirrors[t] = formula.Mirror(t)
	}
	return p.mirrors[t]
}

// trial computes the comparator's formula in some cases. Once a key is missing from those, its results mean nothing.
type trial struct {
	*prover
	given   cases
	values  map[formula.Term]formula.Term
	missing formula.Term
}

// value returns the constant that a term has.
func (t *trial) value(term formula.Term) formula.Term {
	if t.missing != (formula.Term{}) {
		return zeroLike(term)
	}
	if _, known := t.values[term]; !known {
		t.values[term] = t.compute(term)
	}
	return t.values[term]
}

func (t *trial) compute(term formula.Term) formula.Term {
	n := term.Node()
	x, y := n.Operands[0], n.Operands[1]
	isComparison := n.Op >= formula.Equal
	switch {
	case n.Inputs&(formula.A|formula.B) == 0:
		require(t.settle(term).IsConstant())
		return t.settle(term)
	case n.Op == formula.Select && (isMixed(term) || n.Type != formula.Bool):
		return t.value(t.chosen(&n))
	case n.Op == formula.Xor && y == formula.True: // The key is x, whether or not it is negated here.
	case !isMixed(term) && n.Type == formula.Bool:
		standIn, _ := t.standIns(term, formula.Equal)
		return standIn
	case n.Op == formula.And && t.value(x) == formula.False, n.Op == formula.Or && t.value(x) == formula.True:
		return t.value(x)
	case isComparison && !isMixed(x) && y == t.mirror(x):
		x, y = t.standIns(x, n.Op)
		return formula.Binary(min(n.Op, formula.Less), x, y)
	case isComparison && x.Type().Kind == shape.Int && (x == zeroLike(x) || y == zeroLike(y)):
		return formula.Binary(n.Op, integer(t.sign(x)), integer(t.sign(y)))
	}
	require(n.Op != formula.Load && n.Op != formula.Call)
	for i, operand := range n.Arguments() {
		n.Operands[i] = t.value(operand)
	}
	return formula.Make(n)
}

// chosen returns the operand that a Select takes.
func (t *trial) chosen(n *formula.Node) formula.Term {
	if t.value(n.Operands[0]) == formula.True {
		return n.Operands[1]
	}
	return n.Operands[2]
}

// standIns returns the values that stand in for a term of one element, and for the same of the other.
func (t *trial) standIns(term formula.Term, op formula.Op) (own, other formula.Term) {
	key, isOfB := term, term.Inputs()&formula.B != 0
	if isOfB {
		key = t.mirror(term)
	}
	if c := (comparison{key, op}); !slices.Contains(t.compared, c) {
		t.compared = append(t.compared, c)
	}
	p, isGiven := t.given[key]
	if !isGiven && t.missing == (formula.Term{}) {
		t.missing = key
	}
	if isOfB {
		p.a, p.b = p.b, p.a
	}
	return formula.Integer(formula.Bool, p.a), formula.Integer(formula.Bool, p.b)
}

// sign returns that of a signed integer. It is all that the cases tell of a difference of two keys.
func (t *trial) sign(term formula.Term) int {
	n := term.Node()
	x, y := n.Operands[0], n.Operands[1]
	switch {
	case !isMixed(term):
	case n.Op == formula.Select:
		return t.sign(t.chosen(&n))
	case n.Op == formula.Convert && x.Type().Kind == shape.Int && x.Type().Size <= n.Type.Size:
		return t.sign(x)
	case t.isDifference(term):
		own, other := t.standIns(x, formula.Sub)
		return int(own.Node().Value) - int(other.Node().Value)
	case n.Op == formula.Sub && x == zeroLike(x) && t.isDifference(y):
		return -t.sign(y)
	}
	return int(max(-1, min(int64(t.value(term).Node().Value), 1)))
}

func (t *trial) isDifference(term formula.Term) bool {
	n := term.Node()
	return n.Op == formula.Sub && !isMixed(n.Operands[0]) && n.Operands[1] == t.mirror(n.Operands[0])
}
