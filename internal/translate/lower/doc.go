// Package lower compiles type-checked Go to C++ that means the same. It works straight from the syntax tree, and has
// no intermediate representation.
//
// # Functions
//
// Where the source shows which function a func value is, the value's type says so (see [shape.Type.WithCallee]). All
// that it carries at run time is its state: a struct of what it captures or has bound. A function is compiled once for
// each combination of argument types, and each result is an instance. Any other func is dynamic, and is called as the
// methods of an interface are: see dynamic.go. So the C++ has no templates, no function pointers and no recursion.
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
// caller tests for that after the call. Interval analysis removes the checks that cannot fail, and those on a Span's
// index move out of loops where they can: see hoist.go.
//
// # Memory
//
// Go keeps a variable alive for as long as something refers to it, but C++ ends it with its block. So each value
// carries what package pointsto knows of it, and a variable that outlives its block goes on a heap, as does what make
// and append allocate. A heap is an array on the thread's stack. It belongs to a function's body or to one iteration of
// a loop, whichever is the innermost to outlast its objects, and it is sized for the code that allocates from it.
//
// The same analysis refuses a write to a captured value or a package variable, and any use of the host's memory.
//
// # Refusals
//
// Inside this package a refusal is a panic with a *source.Refusal, which [Compile] recovers.
package lower
