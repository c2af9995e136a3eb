// Package lower compiles type-checked Go to C++ that means the same. It makes one pass over the syntax tree, and has
// no intermediate representation.
//
// # Functions
//
// Every func value has a type of its own, which says which function it is (see [shape.Type.WithCallee]). All that the
// value carries at run time is its state: a struct of what it captures or has bound. A function is compiled once for
// each combination of argument types, and each result is an instance. So the C++ has no templates, no function
// pointers and no indirect calls, and a func variable that could hold two different functions is refused.
//
// # Expressions
//
// A Go expression becomes a value: a C++ expression without side effects, together with what is known about it. Any
// part that has a side effect or can panic is emitted first, as statements. That fixes the order of evaluation, which
// C++ leaves open. A place is a value that can be assigned to.
//
// # Panics
//
// A function that can panic takes a Fault&. A failed check stores the number of its site there and returns, and each
// caller tests for that after the call. Interval analysis removes the checks that cannot fail.
//
// # Pointers
//
// Go keeps a variable alive for as long as something points to it, but C++ ends it with its block. So each value
// records the depth of the blocks that it may point into, and code in which a pointer could dangle is refused.
//
// # Refusals
//
// Inside this package a refusal is a panic with a *source.Refusal, which [Compile] recovers.
package lower
