package iter

import (
	"fmt"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Pair is an element of [Zip].
type Pair[A, B any] struct {
	First  A
	Second B
}

// Triple is an element of [Zip3].
type Triple[A, B, C any] struct {
	First  A
	Second B
	Third  C
}

// Zip returns the pairs of elements at each index of a and b, which must be equally long. It is writable if
// both are.
func Zip[A, B any](a Range[A], b Range[B]) Range[Pair[A, B]] {
	va, vb := ranges.Of(a), ranges.Of(b)
	return &ranges.View[Pair[A, B]]{
		Node: zipped[Pair[A, B]](&va.Node, &vb.Node),
		Narrow: func(w memory.Window) *ranges.View[Pair[A, B]] {
			return ranges.Of(Zip(va.Narrow(w), vb.Narrow(w)))
		},
		NewReader: func() ranges.Reader[Pair[A, B]] {
			readA, readB := va.NewReader(), vb.NewReader()
			var buffer []Pair[A, B]
			return func(block ranges.Block) []Pair[A, B] {
				pairUp(ranges.Resized(&buffer, block.Len), readA(block), readB(block))
				return buffer
			}
		},
		NewWriter: func() ranges.Writer[Pair[A, B]] {
			writeA, writeB := va.NewWriter(), vb.NewWriter()
			var as []A
			var bs []B
			return func(block ranges.Block, pairs []Pair[A, B]) {
				as, bs := ranges.Resized(&as, block.Len), ranges.Resized(&bs, block.Len)
				for i := range pairs {
					as[i], bs[i] = pairs[i].First, pairs[i].Second
				}
				writeA(block, as)
				writeB(block, bs)
			}
		},
	}
}

func pairUp[A, B any](pairs []Pair[A, B], as []A, bs []B) {
	as, bs = as[:len(pairs)], bs[:len(pairs)]
	i := 0
	for ; i < len(pairs)-3; i += 4 {
		to, a, b := (*[4]Pair[A, B])(pairs[i:i+4:i+4]), (*[4]A)(as[i:i+4:i+4]), (*[4]B)(bs[i:i+4:i+4])
		to[0], to[1], to[2], to[3] = Pair[A, B]{a[0], b[0]}, Pair[A, B]{a[1], b[1]}, Pair[A, B]{a[2], b[2]}, Pair[A, B]{a[3], b[3]}
	}
	for ; i < len(pairs); i++ {
		pairs[i] = Pair[A, B]{as[i], bs[i]}
	}
}

// Zip3 is [Zip] for three ranges.
func Zip3[A, B, C any](a Range[A], b Range[B], c Range[C]) Range[Triple[A, B, C]] {
	va, vb, vc := ranges.Of(a), ranges.Of(b), ranges.Of(c)
	return &ranges.View[Triple[A, B, C]]{
		Node: zipped[Triple[A, B, C]](&va.Node, &vb.Node, &vc.Node),
		Narrow: func(w memory.Window) *ranges.View[Triple[A, B, C]] {
			return ranges.Of(Zip3(va.Narrow(w), vb.Narrow(w), vc.Narrow(w)))
		},
		NewReader: func() ranges.Reader[Triple[A, B, C]] {
			readA, readB, readC := va.NewReader(), vb.NewReader(), vc.NewReader()
			var buffer []Triple[A, B, C]
			return func(block ranges.Block) []Triple[A, B, C] {
				as, bs, cs := readA(block), readB(block), readC(block)
				triples := ranges.Resized(&buffer, block.Len)
				for i := range triples {
					triples[i] = Triple[A, B, C]{as[i], bs[i], cs[i]}
				}
				return triples
			}
		},
		NewWriter: func() ranges.Writer[Triple[A, B, C]] {
			writeA, writeB, writeC := va.NewWriter(), vb.NewWriter(), vc.NewWriter()
			var as []A
			var bs []B
			var cs []C
			return func(block ranges.Block, triples []Triple[A, B, C]) {
				as, bs, cs := ranges.Resized(&as, block.Len), ranges.Resized(&bs, block.Len), ranges.Resized(&cs, block.Len)
				for i := range triples {
					as[i], bs[i], cs[i] = triples[i].First, triples[i].Second, triples[i].Third
				}
				writeA(block, as)
				writeB(block, bs)
				writeC(block, cs)
			}
		},
	}
}

// zipped returns the node of a Zip, which carries an error unless the columns are equally long.
func zipped[T any](columns ...*ranges.Node) ranges.Node {
	n := ranges.Derive[T](ranges.Zipped, columns[0].Len(), columns...)
	for _, column := range columns {
		if column.Len() != n.Len() {
			n.Refuse(fmt.Errorf("%w: zipped ranges have %d and %d elements", errs.Length, n.Len(), column.Len()))
		}
	}
	return n
}
