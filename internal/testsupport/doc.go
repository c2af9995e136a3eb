// Package testsupport holds, in its subdirectories, what only the module's own tests and benchmarks use. No product
// package imports any of it.
//
//	rig             opens devices and makes vectors for a test, and runs a test on both backends
//	needs           gives a test NVRTC, or skips it
//	standin         replaces the NVIDIA driver and NVRTC, to test ordering, failures and leaks without a GPU
//	trial           runs an operator as Go and as its translation, through g++ or on a GPU, and compares the two
//	randfunc        writes long random Go functions, to find mistakes in our translator
//	randexpr        writes many short random expressions, to find mistakes in NVIDIA's compiler
//	randexpr/dense  runs those expressions on a device
//	agree           is the command that builds and runs the programs of randfunc and randexpr
//	repository      checks that every Example runs, and that docs/architecture.md has the true imports
//
// What the public package proptest needs as well lies outside, in internal/testvalue and internal/skip.
// docs/development.md says which tests use what.
package testsupport
