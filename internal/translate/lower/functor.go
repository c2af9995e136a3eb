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

	// inlineLimit is the most syntax nodes that an inlined function may have, counting its inlined callees. Without a
	// limit, a chain of functions that each call the next twice would grow exponentially, and kernels repeat their
	// operator many times.
	inlineLimit = 1000
)

// Functor is a compiled operator.
type Functor struct {
	Decl             *cxx.Decl
	Size             int  // In bytes: the state, and then zeros up to a positive multiple of 8.
	CanFault         bool // Whether it can panic.
	Writes           bool // Whether it may write through a Span.
	HasLongLoop      bool // Whether it has a loop that is not known to be short.
	MultipliesFloats bool // Whether it multiplies or divides floats.
}

// compilation is the state that all the functions of one operator share.
type compilation struct {
	instances map[string]*instance // An entry is nil while it is being compiled, which reveals recursion.
	outermost string               // The name of the function that was finished last, after which the functor is named.
	depth     int                  // How many calls deep the compiler is.
	nodes     int                  // The syntax nodes so far.
}

// Compile returns the functor for func values of type t, which must have a Callee. A refusal that has no better
// position is reported at pos.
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
	c := &compilation{instances: map[string]*instance{}}
	functor = c.functor(t, pos, false)
	if functor.Writes {
		// Arguments come by reference, and one may be an element that the operator overwrites through a Span.
		functor = c.functor(t, pos, true)
	}
	return functor, nil
}

// functor emits a struct that has t's state, and an operator() that calls t's function.
func (c *compilation) functor(t *shape.Type, pos token.Pos, copyArguments bool) Functor {
	f := c.newFunction(nil)
	f.checkSignature(t, pos)
	params := []string{"Fault& fault"}
	var args []value
	for _, param := range t.Params {
		name := f.names.Fresh("x")
		params = append(params, fmt.Sprintf("const %s& %s", f.typeName(param, pos), name))
		arg := value{code: name, typ: param, immutable: !copyArguments}
		args = append(args, f.snapshot(arg, pos))
	}

	result := "void"
	if len(t.Results) == 1 {
		f.results = t.Results
		result = f.typeName(t.Results[0], pos)
	}
	for _, v := range f.call(value{code: "state", typ: t, immutable: true, readOnly: true}, args, pos) {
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
	return Functor{
		Decl: decl, Size: size,
		CanFault: f.faults, Writes: f.writes, HasLongLoop: f.longLoop, MultipliesFloats: f.multipliesFloats,
	}
}

// checkSignature refuses an operator that takes or returns anything but elements.
func (f *function) checkSignature(t *shape.Type, pos token.Pos) {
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
