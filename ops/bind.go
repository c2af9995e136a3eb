package ops

import "github.com/warpvec/warpvec/internal/bind"

// Bind returns the operator that calls f with p as its first argument. On a GPU p is a kernel argument, so a new
// value compiles nothing. It may be any value without pointers, a device.Span, another operator, or a struct of
// these. Unlike a closure's captures, it is copied here, and works however the variable was declared.
// If f is nil, so is the result.
func Bind[P, T, U any](p P, f func(P, T) U) func(T) U {
	r := bind.New(p, f)
	return bind.Register(r, func(x T) U { return r.Func(r.Value, x) })
}

// Bind2 is [Bind] for an operator of two arguments, such as a comparator.
func Bind2[P, A, B, U any](p P, f func(P, A, B) U) func(A, B) U {
	r := bind.New(p, f)
	return bind.Register(r, func(a A, b B) U { return r.Func(r.Value, a, b) })
}

// Bind3 is [Bind] for an operator of three arguments.
func Bind3[P, A, B, C, U any](p P, f func(P, A, B, C) U) func(A, B, C) U {
	r := bind.New(p, f)
	return bind.Register(r, func(a A, b B, c C) U { return r.Func(r.Value, a, b, c) })
}

// BindFor is [Bind] for the body of algo.For or algo.ForEach, which returns nothing.
func BindFor[P, T any](p P, f func(P, T)) func(T) {
	r := bind.New(p, f)
	return bind.Register(r, func(x T) { r.Func(r.Value, x) })
}

// BindFor2 is [Bind] for an operator that takes an index and a value and returns nothing, as those of algo.For2D,
// algo.ForEachInSegments and iter.TabulateOutput do.
func BindFor2[P, T any](p P, f func(P, int, T)) func(int, T) {
	r := bind.New(p, f)
	return bind.Register(r, func(i int, x T) { r.Func(r.Value, i, x) })
}

// BindFor3 is [Bind] for the body of algo.For3D.
func BindFor3[P any](p P, f func(p P, x, y, z int)) func(x, y, z int) {
	r := bind.New(p, f)
	return bind.Register(r, func(x, y, z int) { r.Func(r.Value, x, y, z) })
}
