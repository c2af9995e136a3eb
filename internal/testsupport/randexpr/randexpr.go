// Package randexpr writes the dense test: many short Go expressions, dozens to a kernel, whose results on a GPU are
// compared with Go's. It looks for mistakes in NVIDIA's compiler, which lie in patterns of two or three instructions
// that the long functions of package randfunc seldom keep intact.
//
// A form is the template of one operation, and a batch is one generated package of kernels.
package randexpr

import (
	_ "embed" // For the helpers.
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/warpvec/warpvec/internal/module"
	"github.com/warpvec/warpvec/internal/testsupport/randexpr/dense"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
)

//go:embed testdata/helpers.go
var helpers string

const densePath = module.Path + "/internal/testsupport/randexpr/dense"

// Program returns the files of a command that checks at least n expressions. They come in batches of about 2,000, each
// a package that depends only on the seed and its number.
func Program(seed uint64, n int) map[string]string {
	files := map[string]string{}
	var imports, batches strings.Builder
	for number := uint64(0); n > 0; number++ {
		name := fmt.Sprint("batch", number)
		b := batch{generator: generator{Rand: rand.New(rand.NewPCG(seed, number))}}
		b.addKernels()
		n -= b.expressions
		files[name+"/helpers.go"] = helpers
		files[name+"/generated.go"] = fmt.Sprintf("package batch\n\nimport %q\n\n%s\nvar Kernels = []dense.Kernel{\n%s}\n",
			densePath, &b.functions, &b.kernels)
		fmt.Fprintf(&imports, "import %s %q\n", name, trial.ModulePath+"/"+name)
		fmt.Fprintf(&batches, "%s.Kernels,\n", name)
	}
	files["main.go"] = fmt.Sprintf("package main\n\nimport %q\n%s\nfunc main() {\ndense.Main(\n%s)\n}\n",
		densePath, &imports, &batches)
	return files
}

// batch is the text of one package.
type batch struct {
	generator
	functions, kernels strings.Builder
	expressions        int
}

// addKernels fills the batch, mostly with Transforms because they are the quickest to compile.
func (b *batch) addKernels() {
	for _, kind := range []struct {
		count int
		add   func()
	}{{40, b.addTransform}, {3, b.addReduction}, {1, b.addSort}, {3, b.addScalarTransform}, {3, b.addScalarReduction}} {
		for range kind.count {
			b.input = b.anyNumber()
			kind.add()
		}
	}
}

// next returns a new expression of type t.
func (b *batch) next(t number) string {
	b.expressions++
	return b.expression(t, 2+b.IntN(2))
}

// declare adds a function, and returns its name.
func (b *batch) declare(format string, args ...any) string {
	name := fmt.Sprint("f", b.functions.Len())
	fmt.Fprintf(&b.functions, "func %s%s\n\n", name, fmt.Sprintf(format, args...))
	return name
}

// register adds a call of a constructor in package dense.
func (b *batch) register(constructor string, expressions []string, functions ...string) {
	fmt.Fprintf(&b.kernels, "dense.%s(%q, %s),\n", constructor, strings.Join(expressions, "\n"), strings.Join(functions, ", "))
}

// addTransform gives each expression arguments of its own, so that the compiler shares nothing between them.
func (b *batch) addTransform() {
	var expressions []string
	var body strings.Builder
	for _, field := range dense.ResultFields(b.input.name) {
		for i := range field.Len {
			e := b.next(numberNamed(field.Type))
			fmt.Fprintf(&body, "a, b, c = in[%d][0], in[%[1]d][1], in[%[1]d][2]\nout.%s[%d] = %s\n", len(expressions), field.Name, i, e)
			expressions = append(expressions, e)
		}
	}
	b.register("Transform", expressions,
		b.declare("(in dense.Arguments[%s]) (out dense.Results[%[1]s]) {\nvar a, b, c %[1]s\n%s_, _, _ = a, b, c\nreturn out\n}",
			b.input.name, &body))
}

func (b *batch) addReduction() {
	var expressions, values, totals []string
	for i := range dense.Lanes {
		value := b.next(b.input)
		op := b.associative()
		expressions = append(expressions, fmt.Sprintf("%s over %s", fmt.Sprintf(op, "x", "y"), value))
		values = append(values, value)
		totals = append(totals, fmt.Sprintf(op, fmt.Sprintf("x[%d]", i), fmt.Sprintf("y[%d]", i)))
	}
	lanes := fmt.Sprintf("[dense.Lanes]%s", b.input.name)
	b.register("Reduction", expressions,
		b.declare("(in [3]%s) %s {\na, b, c := in[0], in[1], in[2]\n_, _, _ = a, b, c\nreturn %[2]s{\n%s,\n}\n}",
			b.input.name, lanes, strings.Join(values, ",\n")),
		b.declare("(x, y %s) %[1]s {\nreturn %[1]s{%s}\n}", lanes, strings.Join(totals, ", ")))
}

func (b *batch) addSort() {
	var expressions []string
	var cases strings.Builder
	for i := range dense.Lanes {
		t := b.resultType()
		e := b.next(t)
		key := b.declare("(a, b, c %s) %s { return %s }", b.input.name, t.name, e)
		less := "%s(x[0], x[1], x[2]) < %[1]s(y[0], y[1], y[2])"
		if t.isFloat() {
			less = "before(%s(x[0], x[1], x[2]), %[1]s(y[0], y[1], y[2]))"
		}
		fmt.Fprintf(&cases, "case %d:\nreturn %s\n", i, fmt.Sprintf(less, key))
		expressions = append(expressions, e)
	}
	b.register("Sort", expressions,
		b.declare("(which int, x, y [3]%s) bool {\nswitch which {\n%s}\nreturn false\n}", b.input.name, &cases))
}

// The scalar kernels have one expression. They move several small elements in one register, and let the compiler
// fuse the expression with the operator that takes its result.

func (b *batch) addScalarTransform() {
	e := b.next(b.input)
	b.register("ScalarTransform", []string{e}, b.declare("(a, b, c %s) %[1]s { return %s }", b.input.name, e))
}

func (b *batch) addScalarReduction() {
	value := b.next(b.input)
	op := fmt.Sprintf(b.associative(), "x", "y")
	b.register("ScalarReduction", []string{op + " over " + value},
		b.declare("(in [3]%s) %[1]s {\na, b, c := in[0], in[1], in[2]\n_, _, _ = a, b, c\nreturn %s\n}", b.input.name, value),
		b.declare("(x, y %s) %[1]s { return %s }", b.input.name, op))
}

// associative returns the format of an operator whose result does not depend on how a reduction groups its operands.
func (b *batch) associative() string {
	if b.input.isFloat() {
		return b.pick("min(%s, %s)", "max(%s, %s)")
	}
	return b.pick("min(%s, %s)", "max(%s, %s)", "lesser(%s, %s)", "greater(%s, %s)", "%s + %s")
}
