package nvrtc

import (
	"fmt"
	"slices"
	"strings"
)

// patch rewrites the patterns in PTX that NVIDIA's assembler is known to miscompile, and leaves the rest as it is.
//
// The assembler does algebra of its own, so it finds negations that the PTX does not spell as such. Each rule therefore
// covers whatever the assembler might turn into the pattern.
func (c *Compiler) patch(ptx string, target Target) string {
	functions := strings.SplitAfter(ptx, "\n}\n") // Each function numbers its registers anew.
	for i, text := range functions {
		lines := strings.Split(text, "\n")
		f := parseFunction(lines)
		rewrite := func(in *instruction, text string) { lines[in.line] = "\t{ " + text + " }" }
		f.widenShortSubtractions(rewrite)
		f.shieldComparedMagnitudes(rewrite)
		if !c.AtLeast(12, 1) {
			f.shieldSignTests(rewrite)
		}
		if target.Architecture >= 90 || target.Portable {
			extremes := f.findExtremes()
			f.shieldNegatedOperands(extremes, rewrite)
			f.shieldTestedClamps(extremes, rewrite)
		}
		functions[i] = strings.Join(lines, "\n")
	}
	return strings.Join(functions, "")
}

// rewriter replaces an instruction by some PTX.
type rewriter = func(in *instruction, text string)

// widenShortSubtractions does 16-bit subtractions and negations in 32 bits. At 16 bits the assembler takes the negation
// of -32768 to be 32768.
func (f *function) widenShortSubtractions(rewrite rewriter) {
	for _, in := range f.instructions {
		if in.bits != 16 || !in.is("neg", "sub") {
			continue
		}
		operands := in.sources
		if in.is("neg") {
			operands = []string{"0", operands[0]}
		}
		rewrite(in, fmt.Sprintf(".reg .s32 a, b; cvt.s32.s16 a, %s; cvt.s32.s16 b, %s; sub.s32 a, a, b; cvt.u16.u32 %s, a;",
			operands[0], operands[1], in.result))
	}
}

// shieldComparedMagnitudes keeps the assembler from deciding a comparison of float32 by signs alone, as in |x| >= 0,
// where it forgets that x may be NaN.
func (f *function) shieldComparedMagnitudes(rewrite rewriter) {
	magnitudes := f.flowsFrom(anyOf("abs"), anyOf("mov", "cvt", "selp", "neg", "min", "max"))
	negated := f.flowsFrom(anyOf("neg"), anyOf("mov", "cvt", "selp", "min", "max"))
	for _, in := range f.instructions {
		if !in.is("setp") || in.typ != "f32" {
			continue
		}
		compared := in.sources[:2]
		hasConstant := f.original(compared[0]) == "" || f.original(compared[1]) == ""
		if hasConstant && (negated.hasAny(compared) || !slices.ContainsFunc(compared, isPositiveFloat)) {
			shield(in, magnitudes, rewrite)
		}
	}
}

// isPositiveFloat reports whether an operand is a positive float32 literal, which PTX writes as 0f and its bits.
func isPositiveFloat(operand string) bool { return "0f00000000" < operand && operand < "0f80000000" }

// shieldSignTests is for the assembler of CUDA 12.0. It finds the sign of a 64-bit negation from the upper half alone,
// and forgets the borrow from the lower.
func (f *function) shieldSignTests(rewrite rewriter) {
	maybeNegated := f.maybeNegated()
	for _, in := range f.instructions {
		if in.is("setp") && in.typ == "s64" && !isEquality(in) {
			shield(in, maybeNegated, rewrite)
		}
	}
}

// maybeNegated returns the registers in which the assembler's algebra might find a negation.
func (f *function) maybeNegated() registers {
	return f.flowsFrom(anyOf("neg", "sub", "mul", "mad"), anyOf("mov", "cvt", "add", "and", "or", "xor", "shl", "shr", "selp"))
}

// extremes maps each instruction that the assembler may take for an integer min or max to "min" or "max".
type extremes map[*instruction]string

func (e extremes) has(in *instruction) bool { return e[in] != "" }

func (f *function) findExtremes() extremes {
	found := extremes{}
	for _, in := range f.instructions {
		switch {
		case in.bits == 0:
		case in.is("min", "max"):
			found[in] = in.opcode
		case in.is("selp"):
			for _, test := range f.setters[in.sources[2]] {
				if kind := f.extremeChosen(in, test); kind != "" {
					found[in] = kind
				}
			}
		}
	}
	return found
}

// extremeChosen returns "min" or "max" if a selp chooses between the two values that its predicate's test orders, and
// otherwise "".
func (f *function) extremeChosen(selection, test *instruction) string {
	if !test.is("setp") || test.bits == 0 || isEquality(test) {
		return ""
	}
	compared := []string{f.original(test.sources[0]), f.original(test.sources[1])}
	if strings.HasPrefix(test.name, "setp.g") {
		slices.Reverse(compared)
	}
	switch first, second := f.original(selection.sources[0]), f.original(selection.sources[1]); {
	case first == compared[0] && second == compared[1]:
		return "min"
	case first == compared[1] && second == compared[0]:
		return "max"
	}
	return ""
}

func isEquality(in *instruction) bool {
	return strings.HasPrefix(in.name, "setp.eq.") || strings.HasPrefix(in.name, "setp.ne.")
}

// shieldNegatedOperands is for sm_90 and sm_100, where the assemblers of CUDA 12.9 and 13.0 fuse a max of a max, or a
// min of a min, into one instruction, and drop the negation of any of its three operands. They fuse two mins even
// across a clamp at zero.
func (f *function) shieldNegatedOperands(found extremes, rewrite rewriter) {
	maybeNegated := f.maybeNegated()
	links := func(in *instruction) bool { return isCopy(in) || found[in] == "max" }
	for _, kind := range []string{"min", "max"} {
		isKind := func(in *instruction) bool { return found[in] == kind }
		results, operands := f.flowsFrom(isKind, links), f.flowsInto(isKind, links)
		for _, in := range f.instructions {
			if isKind(in) && (operands[in.result] || results.hasAny(in.sources)) {
				shield(in, maybeNegated, rewrite)
			}
		}
	}
}

// shieldTestedClamps is for sm_90 on, where the assembler of CUDA 13.0 fuses a min or max with a test of its result for
// equality, and the fused test is wrong. It does so at 16 bits, and at 32 bits where a min or max is clamped at zero.
func (f *function) shieldTestedClamps(found extremes, rewrite rewriter) {
	results := f.flowsFrom(found.has, isCopy)
	clamped := f.flowsFrom(func(in *instruction) bool {
		return found.has(in) && (in.bits == 16 || strings.Contains(in.name, ".relu") || results.hasAny(in.sources))
	}, isCopy)
	for _, in := range f.instructions {
		if isEquality(in) && in.bits != 0 {
			shield(in, clamped, rewrite)
		}
	}
}

// shield keeps the assembler from fusing an instruction with those that compute its first two operands, where they are
// in exposed. It adds to each such operand a zero that the assembler cannot know to be zero: the grid's depth less one.
func shield(in *instruction, exposed registers, rewrite rewriter) {
	if !exposed.hasAny(in.sources[:2]) {
		return
	}
	width := in.typ[1:]
	typ, conversion := "s"+width, "cvt.u"+width
	if in.typ == "f32" {
		typ, conversion = "f32", "cvt.rn.f32"
	}
	text := fmt.Sprintf(".reg .u32 depth; .reg .%s zero, shielded<2>; "+
		"mov.u32 depth, %%nctaid.z; add.u32 depth, depth, -1; %s.u32 zero, depth; ", typ, conversion)
	shielded := *in
	shielded.sources = slices.Clone(in.sources)
	for i, source := range in.sources[:2] {
		if exposed[source] {
			shielded.sources[i] = fmt.Sprint("shielded", i)
			text += fmt.Sprintf("add.%s %s, %s, zero; ", typ, shielded.sources[i], source)
		}
	}
	rewrite(in, text+shielded.String())
}
