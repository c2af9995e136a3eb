// Package lower compiles type-checked Go to C++ that means the same.
//
// Every func value has a type of its own that says which function it is (see shape.Type.Calling), and a function is
// compiled once for each combination of argument types, so the C++ has no templates and no indirect calls.
//
// An expression becomes a C++ expression without side effects, preceded by statements for all that has one or that
// can panic. That fixes the order of evaluation, which C++ leaves open.
package lower

import (
	"cmp"
	"fmt"
	"go/token"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// Limits, which keep the time to translate and compile bounded. docs/operators.md states them.
const (
	maxNodes     = 100_000  // Statements and expressions, in all the functions that an operator reaches.
	maxCallDepth = 64       // Calls within calls.
	maxNesting   = 256      // Statements and expressions within each other.
	maxValueSize = 64 << 10 // Bytes in one value.

	// inlineLimit is the size, callees included, up to which a function is inlined. Kernels repeat their operator many
	// times, and a chain of functions that each call the next twice would grow exponentially.
	inlineLimit = 1000
)

// Functor is a compiled operator.
type Functor struct {
	Decl     *cxx.Decl
	Size     int // Its state comes first, and zeros after that.
	CanFault bool
	Writes   bool // Through some Span.
	Roams    bool // Whether some input may keep it looping for long.
	Scales   bool // Whether it multiplies or divides floats.
}

// compilation is the work for one operator.
type compilation struct {
	routines  map[string]*routine // Nil while one is being compiled.
	outermost string              // The name of the routine that was finished last.
	depth     int
	nodes     int
}

// Compile compiles the func values of type t, which has a Callee. What has no better position is refused at pos.
func Compile(t *shape.Type, pos token.Pos) (functor Functor, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case *source.Refusal:
			err = problem
		default:
			panic(problem)
		}
	}()
	c := &compilation{routines: map[string]*routine{}}
	if functor = c.functor(t, pos, false); functor.Writes {
		// An argument may be an element that the operator overwrites.
		functor = c.functor(t, pos, true)
	}
	return functor, nil
}

func (c *compilation) functor(t *shape.Type, pos token.Pos, copyArguments bool) Functor {
	f := c.newFrame(nil)
	f.checkSignature(t, pos)
	params := []string{"Fault& fault"}
	var args []value
	for _, param := range t.Params {
		name := f.names.Fresh("x")
		params = append(params, fmt.Sprintf("const %s& %s", f.typeName(param, pos), name))
		arg := value{code: name, typ: param, frozen: !copyArguments}
		args = append(args, f.snapshot(arg, pos))
	}

	result := "void"
	if len(t.Results) == 1 {
		result, f.results = f.typeName(t.Results[0], pos), t.Results
	}
	for _, v := range f.call(value{code: "state", typ: t, frozen: true, readOnly: true}, args, pos) {
		f.emit("return %s;", f.coerce(v, t.Results[0], pos).code)
	}

	var text strings.Builder
	size := shape.AlignUp(max(t.Size, 1), 8)
	fmt.Fprintf(&text, "struct alignas(8) %s {\n", cxx.Self)
	if t.Size > 0 {
		fmt.Fprintf(&text, "  %s state;\n", f.typeName(t, pos))
	}
	if size > t.Size {
		fmt.Fprintf(&text, "  uint8 padding[%d];\n", size-t.Size)
	}
	body := f.lines
	f.lines = nil
	f.braces(fmt.Sprintf("GO_INLINE %s operator()(%s) const", result, strings.Join(params, ", ")), body)
	fmt.Fprintf(&text, "%s\n};\nstatic_assert(sizeof(%s) == %d);\n", strings.Join(indent(f.lines), "\n"), cxx.Self, size)
	decl := cxx.Define(cmp.Or(c.outermost, "operator"), text.String(), f.deps...)
	return Functor{decl, size, f.faults, f.writes, f.roams, f.scales}
}

func (f *frame) checkSignature(t *shape.Type, pos token.Pos) {
	if len(t.Results) > 1 {
		f.refuse(pos, "return a struct", "an operator with %d results", len(t.Results))
	}
	for _, group := range [][]*shape.Type{t.Params, t.Results} {
		for _, part := range group {
			if part.Problem != "" {
				f.refuse(pos, valueAdvice, "an operator that takes or returns %s", part.Problem)
			}
			if part.Holds != 0 {
				f.refuse(pos, "take and return elements, and pass Spans and other operators in with ops.Bind",
					"an operator that takes or returns a pointer, a slice, a Span or a func")
			}
		}
	}
}
