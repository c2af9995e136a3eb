// Package translate compiles Go functions and types to CUDA C++ while the program runs. It knows no algorithm, and
// everything that it exports is safe for concurrent use.
//
// # Terms
//
// An operator is a func value that a user passes to an algorithm. At run time a func value points to a closure: the
// address of its code, followed by the variables that it captures. An operator holds those variables, the receiver of
// a method value, and the values given to ops.Bind. Any of these may be another operator.
//
// A functor is the C++ struct that an operator becomes. Its fields, called its state, are the held values, so a new
// value needs no new kernel. A kernel calls it as f(fault, args...), where fault is a go::Fault&. Where Go would
// panic, the functor sets fault.site to a number that stands for the file, line and cause, and returns a zero value.
//
// A refusal is the error for something that cannot be translated. It has a position, and advice on what to write
// instead. The translator refuses whatever it cannot prove, and never guesses.
//
// # The pipeline
//
// The first time that it meets an operator, [Translate] takes these steps, each in a subpackage.
//
//  1. source goes from the address of the code to a symbol, from that to a declaration or a literal in the files that
//     ops.Register was given or that "warpvec generate" copied, and type-checks its package.
//  2. capture works out where the Go compiler has put each captured variable in the closure. With that, the inspector
//     in this package reads the closure. It repeats these two steps for each func that it finds there.
//  3. lower compiles the operator, and every function that it calls, to C++. It asks global for the values of package
//     variables, and pointsto for how long each variable must live.
//  4. dataflow decides which of the held Spans are only read, if the operator writes to any.
//  5. cxx names each C++ declaration by a hash of its text. [Source] joins those that a kernel needs with the prelude,
//     a few handwritten headers.
//
// All the steps describe types through package shape, which has one form for types from reflect and from go/types.
//
// The result is memoized as a translation: the functor, and a list of the bytes to copy from the func value into its
// state. A later call with the same code only looks that up and copies the bytes, and allocates nothing.
package translate
