package cpu

import "github.com/warpvec/warpvec/internal/ranges"

// Transform sets each element of dst to f of src's.
func Transform[T, U any](dst *ranges.View[U], src *ranges.View[T], f func(T) U) error {
	loop := standardLoop[T, T, U](f)
	if loop == nil {
		loop = func(out []U, in, _ []T) { ranges.Apply(out, in, f) }
	}
	return produce(dst, func() func(ranges.Block, []U) {
		read := src.NewReader()
		return func(block ranges.Block, out []U) {
			in := read(block)
			loop(out, in, in)
		}
	})
}

// Transform2 is Transform with two sources.
func Transform2[A, B, U any](dst *ranges.View[U], a *ranges.View[A], b *ranges.View[B], f func(A, B) U) error {
	loop := loopOf(f)
	return produce(dst, func() func(ranges.Block, []U) {
		readA, readB := a.NewReader(), b.NewReader()
		return func(block ranges.Block, out []U) { loop(out, readA(block), readB(block)) }
	})
}

// loopOf returns the loop that sets out[i] to f(a[i], b[i]).
func loopOf[A, B, U any](f func(A, B) U) func(out []U, a []A, b []B) {
	if loop := standardLoop[A, B, U](f); loop != nil {
		return loop
	}
	return func(out []U, a []A, b []B) { apply2(out, a, b, f) }
}

// Transform3 is Transform with three sources.
func Transform3[A, B, C, U any](
	dst *ranges.View[U], a *ranges.View[A], b *ranges.View[B], c *ranges.View[C], f func(A, B, C) U,
) error {
	return produce(dst, func() func(ranges.Block, []U) {
		readA, readB, readC := a.NewReader(), b.NewReader(), c.NewReader()
		return func(block ranges.Block, out []U) { apply3(out, readA(block), readB(block), readC(block), f) }
	})
}

// The loops are functions of their own, with their bounds checks hoisted, so that few registers have to be reloaded
// after each call of f.

func apply2[A, B, U any](out []U, a []A, b []B, f func(A, B) U) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = f(a[i], b[i])
	}
}

func apply3[A, B, C, U any](out []U, a []A, b []B, c []C, f func(A, B, C) U) {
	a, b, c = a[:len(out)], b[:len(out)], c[:len(out)]
	for i := range out {
		out[i] = f(a[i], b[i], c[i])
	}
}
