// Package vectorfold has the loops of reductions and scans that AVX2 speeds up, for the standard operators that have an instruction.
package vectorfold

import (
	"fmt"
	"reflect"
	"slices"
)

// RowBytes is the size of a row. The loops take at least one row, and only whole ones.
const RowBytes = 128

// Instruction applies an operator to each lane of two vectors.
type Instruction int

// instructions names each by its operator and operands, in the order of EACH_INSTRUCTION in loops_amd64.s. The bitwise ones serve any
// integer, and a sum is the same with and without a sign.
var instructions = []string{
	"BitAnd", "BitOr", "BitXor", "Plus 1", "Plus 2", "Plus 4", "Plus 8", "Plus float32", "Plus float64",
	"Min int8", "Min int16", "Min int32", "Min uint8", "Min uint16", "Min uint32",
	"Max int8", "Max int16", "Max int32", "Max uint8", "Max uint16", "Max uint32",
}

// Find returns the instruction for an operator of package ops on a type of number, if this processor has one.
func Find(operator string, number reflect.Type) (_ Instruction, ok bool) {
	for _, name := range []string{fmt.Sprint(operator, " ", number.Kind()), fmt.Sprint(operator, " ", number.Size()), operator} {
		if i := slices.Index(instructions, name); i >= 0 {
			return Instruction(i), supported
		}
	}
	return 0, false
}

// Fold combines the numbers in the rows, in a fixed order, until those that are left fill one word.
func (i Instruction) Fold(rows []byte) uint64 { return fold(i, rows) }

// Prepend sets each number of out to the total of a prefix and a number in the rows. The word holds the prefix, repeated.
func (i Instruction) Prepend(out, rows []byte, prefixes uint64) {
	prepend(i, out[:len(rows)], rows, prefixes)
}
