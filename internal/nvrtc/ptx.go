package nvrtc

import (
	"slices"
	"strings"
)

// instruction is a line of PTX that sets one register.
type instruction struct {
	line    int
	name    string // Such as "min.relu.s32".
	opcode  string // The name up to its first dot.
	typ     string // The name after its last dot.
	bits    int    // 16 or 32 if typ is an integer type of that width, and otherwise 0.
	result  string
	sources []string
}

var integerBits = map[string]int{"s16": 16, "u16": 16, "b16": 16, "s32": 32, "u32": 32, "b32": 32}

// function is the instructions of one PTX function. Its analyses are flow-insensitive: a register that is set in
// several places, as in a loop, counts as having all those values everywhere.
type function struct {
	instructions   []*instruction
	setters, users map[string][]*instruction // By register.
}

// parseFunction reads PTX as NVRTC prints it, with one instruction on a line.
func parseFunction(lines []string) *function {
	f := &function{setters: map[string][]*instruction{}, users: map[string][]*instruction{}}
	for number, line := range lines {
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t,;{}", r) })
		if len(words) < 3 || !isRegister(words[1]) {
			continue
		}
		parts := strings.Split(words[0], ".")
		typ := parts[len(parts)-1]
		in := &instruction{number, words[0], parts[0], typ, integerBits[typ], words[1], words[2:]}
		f.instructions = append(f.instructions, in)
		f.setters[in.result] = append(f.setters[in.result], in)
		for _, source := range in.sources {
			f.users[source] = append(f.users[source], in)
		}
	}
	return f
}

func isRegister(operand string) bool { return strings.HasPrefix(operand, "%") }

func (in *instruction) is(opcodes ...string) bool { return slices.Contains(opcodes, in.opcode) }

func (in *instruction) String() string {
	return in.name + " " + in.result + ", " + strings.Join(in.sources, ", ") + ";"
}

func anyOf(opcodes ...string) func(*instruction) bool {
	return func(in *instruction) bool { return in.is(opcodes...) }
}

// isCopy reports whether an instruction passes a value on, perhaps in another width.
func isCopy(in *instruction) bool { return in.is("mov", "cvt") }

// registers is a set of register names.
type registers map[string]bool

func (r registers) hasAny(operands []string) bool {
	return slices.ContainsFunc(operands, func(operand string) bool { return r[operand] })
}

// flowsFrom returns the results of the instructions that pick accepts, and every register that is computed from those
// through instructions that passes accepts.
func (f *function) flowsFrom(pick, passes func(*instruction) bool) registers {
	reached := registers{}
	var reach func(in *instruction)
	reach = func(in *instruction) {
		if reached[in.result] {
			return
		}
		reached[in.result] = true
		for _, user := range f.users[in.result] {
			if passes(user) {
				reach(user)
			}
		}
	}
	for _, in := range f.instructions {
		if pick(in) {
			reach(in)
		}
	}
	return reached
}

// flowsInto is flowsFrom backwards. It returns the operands of the instructions that pick accepts, and every register
// from which those are computed through instructions that passes accepts.
func (f *function) flowsInto(pick, passes func(*instruction) bool) registers {
	reached := registers{}
	var reach func(in *instruction)
	reach = func(in *instruction) {
		for _, source := range in.sources {
			if reached[source] {
				continue
			}
			reached[source] = true
			for _, setter := range f.setters[source] {
				if passes(setter) {
					reach(setter)
				}
			}
		}
	}
	for _, in := range f.instructions {
		if pick(in) {
			reach(in)
		}
	}
	return reached
}

// original returns the register that an operand is always a copy of, or "" if it is a constant.
func (f *function) original(operand string) string {
	for range f.instructions { // The bound ends a cycle of copies.
		setters := f.setters[operand]
		if len(setters) != 1 || !isCopy(setters[0]) {
			break
		}
		operand = setters[0].sources[0]
	}
	if !isRegister(operand) {
		return ""
	}
	return operand
}
