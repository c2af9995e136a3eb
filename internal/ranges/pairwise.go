package ranges

import "github.com/warpvec/warpvec/internal/memory"

// Pairwise returns the read-only range of f(a[i], b[i]), for equally long ranges. Unlike a Map of a Zip it makes no
// pairs, which could be too large to be elements.
func Pairwise[T, U any](a, b *View[T], f func(T, T) U) *View[U] {
	v := &View[U]{
		Node:   Derive[U](Mapped, a.Len(), &a.Node, &b.Node),
		Narrow: func(w memory.Window) *View[U] { return Pairwise(a.Narrow(w), b.Narrow(w), f) },
		NewReader: func() Reader[U] {
			readA, readB := a.NewReader(), b.NewReader()
			var buffer []U
			return func(block Block) []U {
				as, bs := readA(block), readB(block)
				results := Resized(&buffer, block.Len)
				for i := range results {
					results[i] = f(as[i], bs[i])
				}
				return results
			}
		},
	}
	v.Read = f
	v.Refuse(CheckOperator(f))
	return v
}
