package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// effects is what running some code may do besides computing its result.
type effects struct {
	faults bool
	writes bool // Through a Span.
	roams  bool // Whether the number of times that it loops depends on its input without a small bound.
	scales bool // Whether it multiplies or divides floats.
	cost   int  // A rough time to run it: see select.go.
}

// frame is the state of compiling one function.
type frame struct {
	*compilation
	effects

	fn      *source.Function
	usage   *source.Usage
	blame   token.Pos // If set, where panics are reported: the user's call of a standard function.
	results []*shape.Type
	named   []value // The results, if they have names.
	vars    map[*types.Var]value
	labels  map[string]string // The C++ names of those that a goto leads to.
	targets []*target

	lines  []string
	deps   []*cxx.Decl
	names  cxx.Names
	weight int // Nodes, with those of inlined callees.

	scope   int  // How many C++ blocks are open. Callers' variables are at zero.
	nesting int  // How deep in the syntax tree the compiler is.
	aliased bool // Whether a call may change a variable, so that every call must happen in its turn.
	pinned  bool // Whether places must stay the same places while other things are assigned.

	inLoopCondition bool
}

func (c *compilation) newFrame(fn *source.Function) *frame {
	return &frame{compilation: c, fn: fn, vars: map[*types.Var]value{}, labels: map[string]string{}, names: cxx.Names{}, scope: 1}
}

// Advice that is given in several places.
const (
	valueAdvice = "use numbers, booleans, and arrays and structs of these; for a table, use a device.Span"
	funcAdvice  = "give each func variable its function where it is declared, and choose between calls with if or switch"
	sizeAdvice  = "split the work between several calls"
)

// refuse ends the compilation.
func (f *frame) refuse(pos token.Pos, advice, format string, args ...any) {
	panic(source.Refuse(f.position(pos), advice, format, args...))
}

// must ends the compilation if err, a refusal, is not nil.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func (f *frame) position(pos token.Pos) token.Pos {
	if f.blame.IsValid() {
		return f.blame
	}
	return pos
}

// enter counts a node against the limits. The caller defers what it returns.
func (f *frame) enter(node ast.Node) (leave func()) {
	f.nodes, f.weight, f.cost, f.nesting = f.nodes+1, f.weight+1, f.cost+1, f.nesting+1
	if f.nodes > maxNodes {
		f.refuse(node.Pos(), sizeAdvice, "the operator has more than %d statements and expressions", maxNodes)
	}
	if f.nesting > maxNesting {
		f.refuse(node.Pos(), "use variables or a switch", "statements and expressions nested more than %d deep", maxNesting)
	}
	return func() { f.nesting-- }
}

// typeName returns the C++ for t, or refuses it.
func (f *frame) typeName(t *shape.Type, pos token.Pos) string {
	switch {
	case t.Holds&shape.Unknown != 0:
		f.refuse(pos, "use types that are in the operator's signature or in a registered package", "%s", t.Problem)
	case t.Problem != "":
		f.refuse(pos, valueAdvice, "%s", t.Problem)
	case t.Decl == nil:
		f.refuse(pos, funcAdvice, "a func value that is not always the same function")
	case t.Size > maxValueSize:
		f.refuse(pos, "keep it in a vector and use a device.Span", "a value of %d bytes, where the limit is %d", t.Size, maxValueSize)
	}
	f.deps = append(f.deps, t.Decl)
	return t.Decl.Short
}

// helper returns a call of a function of the prelude.
func (f *frame) helper(header, name string, t *shape.Type, args ...value) value {
	f.deps = append(f.deps, cxx.Header(header))
	return value{code: name + "(" + joinCode(args) + ")", typ: t}
}

func (f *frame) emit(format string, args ...any) {
	f.lines = append(f.lines, fmt.Sprintf(format, args...))
}

// aside returns the lines that write emits, as for a new block, instead of adding them to the function.
func (f *frame) aside(write func()) []string {
	lines, scope := f.lines, f.scope
	f.lines, f.scope = nil, scope+1
	write()
	lines, f.lines, f.scope = f.lines, lines, scope
	return lines
}

// block emits what write does between braces, after head.
func (f *frame) block(head string, write func()) { f.braces(head, f.aside(write)) }

func (f *frame) braces(head string, body []string) {
	head = strings.TrimSpace(head + " {")
	if last := len(f.lines) - 1; strings.HasPrefix(head, "else ") && f.lines[last] == "}" {
		f.lines, head = f.lines[:last], "} "+head
	}
	f.lines = append(append(append(f.lines, head), indent(body)...), "}")
}

func indent(lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = "  " + line
	}
	return indented
}
