//go:build !purego

package vectorfold

import "golang.org/x/sys/cpu"

var supported = cpu.X86.HasAVX2

//go:noescape
func fold(instruction Instruction, rows []byte) uint64

//go:noescape
func prepend(instruction Instruction, out, rows []byte, prefixes uint64)
