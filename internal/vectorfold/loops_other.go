//go:build !amd64 || purego

package vectorfold

const supported = false

func fold(Instruction, []byte) uint64 { panic("vectorfold: this processor has no instructions") }

func prepend(Instruction, []byte, []byte, uint64) {
	panic("vectorfold: this processor has no instructions")
}
