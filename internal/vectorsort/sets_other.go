//go:build !amd64 || purego

package vectorsort

// Supported lists the instruction sets that this processor has, the fastest first.
var Supported []*InstructionSet
