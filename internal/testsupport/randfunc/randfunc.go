// Package randfunc writes random, well-typed Go functions whose results the language fixes, to test the translator
// against the Go compiler. Each function returns a hash of all its variables, so that a mistake anywhere in it shows.
//
// A place is a variable, or an element or field of one. An aggregate is an array or a struct.
package randfunc

import (
	_ "embed" // For the support file.
	"fmt"
	"math/rand/v2"
	"strings"
)

//go:embed testdata/main.go
var support string

// batchSize is how many functions share an operator, and so a kernel.
const batchSize = 10

// Program returns the files of a command that checks the translations of n functions. Function i depends only on
// seed and i. The command takes the argument "host" or "cuda", and fails if any function disagrees with Go.
func Program(seed uint64, n int) map[string]string {
	var text, table strings.Builder
	text.WriteString("package main\n\nimport (\n\"cmp\"\n\"math\"\n\"math/bits\"\n)\n\nvar _, _, _ = cmp.Less[int], math.Pi, bits.Len\n")
	for first := 0; first < n; first += batchSize {
		var cases strings.Builder
		end := min(first+batchSize, n)
		for i := first; i < end; i++ {
			g := generator{Rand: rand.New(rand.NewPCG(seed, uint64(i))), text: &text, suffix: fmt.Sprint("_", i)}
			fmt.Fprintf(&cases, "case %d:\nreturn %s(in[0], in[1], in[2])\n", i, g.generate())
		}
		fmt.Fprintf(&text, "func batch%d(which int, in [3]uint64) uint64 {\nswitch which {\n%s}\nreturn 0\n}\n", first, &cases)
		fmt.Fprintf(&table, "{%d, %d, batch%[1]d},\n", first, end)
	}
	fmt.Fprintf(&text, "var batches = []batch{\n%s}\n", &table)
	return map[string]string{"main.go": support, "generated.go": text.String()}
}

// generator writes one function, with types and helpers of its own.
type generator struct {
	*rand.Rand
	text   *strings.Builder
	suffix string // Keeps its names apart from those of other functions.
	names  int

	aggregates []*goType
	functions  []*function
	variables  []string // The declarations of its package variables.
	scope      []variable
	loops      []string // The labels of the loops around the current statement.
}

// function is a helper. It takes three uint64 and its parameter, and returns its result and a hash.
type function struct {
	name          string
	param, result *goType
}

// generate writes a func(a, b, c uint64) uint64 and returns its name.
func (g *generator) generate() string {
	for range g.IntN(4) {
		g.declareType()
	}
	for range g.IntN(3) {
		f := &function{g.fresh("helper"), g.anyType(), g.anyType()}
		g.line("func %s(a, b, c uint64, x %s) (r %s, h uint64) {", f.name, f.param.name, f.result.name)
		g.body(1, variable{name: "x", goType: f.param}, variable{name: "r", goType: f.result})
		g.functions = append(g.functions, f)
	}
	if g.chance(2) {
		g.chooser()
	}
	g.line("func random%s(a, b, c uint64) (h uint64) {", g.suffix)
	g.body(3)
	g.line("%s", strings.Join(g.variables, "\n"))
	return "random" + g.suffix
}

func (g *generator) body(depth int, variables ...variable) {
	g.scope = nil
	for _, name := range []string{"a", "b", "c"} {
		variables = append(variables, variable{name: name, goType: uint64Type})
	}
	g.line("{")
	g.block(depth, variables...)
	g.line("}\nreturn\n}")
}

// chooser writes a function that only chooses what to return, as comparators do, and a helper that calls it.
func (g *generator) chooser() {
	name := g.fresh("chooser")
	f := &function{g.fresh("helper"), g.anyType(), pick(g, scalars...)}
	g.scope = []variable{{name: "x", goType: f.param}}
	g.line("func %s(a, b, c uint64, x %s) %s {", name, f.param.name, f.result.name)
	for range 1 + g.IntN(2) {
		v := variable{name: g.fresh("v"), goType: pick(g, integers...)}
		g.line("%s := %s", v.name, g.expr(v.goType, 1))
		g.scope = append(g.scope, v)
		opening := pick(g, "if %s > 1 || %s {", "switch {\ncase %s != 0 && %s:", "switch %s &1 == 0 {\ncase %s:")
		g.line(opening+"\nreturn %s\n}", v.name, g.expr(boolType, 1), g.expr(f.result, 1))
	}
	g.line("return %s\n}", g.expr(f.result, 1))
	g.line("func %s(a, b, c uint64, x %s) (%s, uint64) { return %s(a, b, c, x), b }", f.name, f.param.name, f.result.name, name)
	g.functions = append(g.functions, f)
}

// function returns a helper with this result, or nil.
func (g *generator) function(result *goType) *function {
	for _, f := range g.functions {
		if f.result == result {
			return f
		}
	}
	return nil
}

// callBoth returns a call of f, which has two values. call keeps only the first.
func (g *generator) callBoth(f *function, depth int) string {
	return fmt.Sprintf("%s(%s, c, a, %s)", f.name, g.expr(uint64Type, depth), g.expr(f.param, depth))
}

func (g *generator) call(f *function, depth int) string { return "first(" + g.callBoth(f, depth) + ")" }

func (g *generator) anyType() *goType {
	if len(g.aggregates) > 0 && g.chance(3) {
		return pick(g, g.aggregates...)
	}
	return pick(g, scalars...)
}

// fresh returns a name that has not been used.
func (g *generator) fresh(stem string) string {
	g.names++
	return fmt.Sprint(stem, g.names, g.suffix)
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g.text, format+"\n", args...) }

// chance is true one time in n.
func (g *generator) chance(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func oneOf(g *generator, choices ...func() string) string { return pick(g, choices...)() }
