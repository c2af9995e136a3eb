package lower

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/global"
	"github.com/warpvec/warpvec/internal/translate/pointsto"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// Limits, which keep the time to translate and compile bounded. docs/operators.md states them.
const (
	maxNodes     = 100_000  // Statements and expressions, in all the functions that an operator reaches.
	maxCallDepth = 64       // Calls within calls.
	maxNesting   = 256      // Statements and expressions within each other.
	maxValueSize = 64 << 10 // Bytes in one value.
	maxRounds    = 64       // Compilations of the whole operator: see dynamic.go.

	maxRecursion      = 128 // Calls that re-enter a function, within each other.
	maxLargeRecursion = 32  // The same for a function that is large or calls itself twice, which is slower to compile.
	largeFunction     = 40  // The most statements and blocks in a function that is not large.

	// inlineLimit is the most syntax nodes that an inlined function may have, counting its inlined callees. Without a
	// limit, a chain of functions that each call the next twice would grow exponentially, and kernels repeat their
	// operator many times.
	inlineLimit = 1000

	// inlineInRecursionLimit is inlineLimit below a recursive call, where each level would repeat the function.
	inlineInRecursionLimit = 40

	// inlineHeapLimit is the most bytes of heaps that an inlined function may declare. Each copy would have its own.
	inlineHeapLimit = 256
)

// Functor is a compiled operator.
type Functor struct {
	Decl             *cxx.Decl
	Size             int  // In bytes: the state, and then zeros up to a positive multiple of 8.
	CanFault         bool // Whether it can panic.
	Writes           bool // Whether it may write through a Span.
	HasLongLoop      bool // Whether it has a loop that is not known to be short.
	MultipliesFloats bool // Whether it multiplies or divides floats.
	Instructions     int  // A rough estimate of its machine code, by which a kernel can decide how often to inline it.

	Live     []global.Argument // The package variables that follow the state, with their offsets in the functor.
	Snapshot global.Snapshot   // The host's memory that the code has a copy of. It is set even after a refusal.
}

// discoveries is what one round of compiling an operator leaves to the next.
type discoveries struct {
	globals       *global.Reader
	types         tagged // Those that are converted to an interface.
	funcs         tagged // The types of the func values that are converted to a dynamic func.
	dynamicFields bool   // Whether the func fields of struct literals are dynamic.
	outdated      bool   // Whether this round has emitted code that a later discovery has made wrong.
}

// callStack says which calls lead to the function that is being compiled.
type callStack struct {
	calls  []source.Call // Those in the source, for refusals.
	active []string      // The function of each instanceKey.
	level  int           // How many of them re-enter a function.

	// library is the generated function that the user's code has called, or "" within the user's code.
	library string
}

// compilation is the state that all the functions of one operator share in one round.
type compilation struct {
	*discoveries
	callStack
	instances map[instanceKey]*instance
	data      map[*global.Data]*cxx.Decl
	regions   map[*types.Var]*pointsto.Region
	outermost string // The name of the function that was finished last, after which the functor is named.
	nodes     int    // The syntax nodes so far.

	comparisonDepth  int       // How many comparisons of interfaces are being emitted.
	comparesPointers token.Pos // Where pointers are compared, if they are.
}

// Compile returns the functor for func values of type t, which must have a Callee. The functor has room for so many
// bytes besides their state. A refusal that has no better position is reported at pos.
func Compile(t *shape.Type, room int, pos token.Pos) (Functor, error) {
	known := &discoveries{globals: global.NewReader(room)}
	for range maxRounds {
		known.outdated, known.types.isListed, known.funcs.isListed = false, false, false
		c := &compilation{
			discoveries: known, instances: map[instanceKey]*instance{},
			data: map[*global.Data]*cxx.Decl{}, regions: map[*types.Var]*pointsto.Region{},
		}
		functor, err := c.round(t, pos)
		if !known.outdated {
			functor.Snapshot = known.globals.Snapshot
			return functor, err
		}
	}
	return Functor{}, source.Refuse(pos, "use fewer layers", "interfaces or funcs that wrap each other more than %d deep", maxRounds)
}

// round compiles the operator once.
func (c *compilation) round(t *shape.Type, pos token.Pos) (functor Functor, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case *source.Refusal:
			refusal := *problem
			refusal.Calls = slices.Concat(c.calls, problem.Calls)
			if c.library != "" {
				refusal.AdviseAgainst(c.library)
			}
			err = &refusal
		default:
			panic(problem)
		}
	}()
	functor = c.functor(t, pos, false)
	if functor.Writes {
		// Arguments come by reference, and one may be an element that the operator overwrites through a Span.
		functor = c.functor(t, pos, true)
	}
	if c.comparesPointers.IsValid() && c.globals.HasAliases() {
		return Functor{}, source.Refuse(c.comparesPointers, "compare the values, or indices",
			"a comparison of pointers, in an operator that uses package variables that share memory")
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
		arg := value{code: name, typ: param, immutable: !copyArguments, refs: pointsto.Refs{}}
		for _, key := range param.References {
			arg.refs[key] = f.graph.In(columnRegion)
		}
		args = append(args, f.snapshot(arg, pos))
	}

	result := "void"
	if len(t.Results) == 1 {
		f.results = t.Results
		result = f.typeName(t.Results[0], pos)
	}
	state := value{code: "state", typ: t, immutable: true, uniform: true, in: f.graph.In(stateRegion)}
	for _, v := range f.call(state, args, pos) {
		f.checkOutlivesCall(v, pos)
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
	var live []global.Argument
	if f.readsLive {
		fmt.Fprintf(&text, "  uint8 %s[%d];\n", liveParam, f.globals.ArgumentBytes)
		for _, argument := range f.globals.Arguments {
			argument.Offset += size
			live = append(live, argument)
		}
		size += f.globals.ArgumentBytes
	}
	body := slices.Concat(f.declareHeap(pos), f.lines)
	f.lines = nil
	f.braces(fmt.Sprintf("GO_INLINE %s operator()(%s) const", result, strings.Join(params, ", ")), body)
	fmt.Fprintf(&text, "%s\n};\nstatic_assert(sizeof(%s) == %d);\n", strings.Join(indent(f.lines), "\n"), cxx.Self, size)
	decl := cxx.Define(cmp.Or(c.outermost, "operator"), text.String(), f.deps...)
	return Functor{
		Decl: decl, Size: size, Live: live,
		CanFault: f.faults, Writes: f.writes, HasLongLoop: f.longLoop, MultipliesFloats: f.multipliesFloats,
		Instructions: f.instructions,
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
			if !part.IsPlainButForStrings() {
				f.refuse(pos, "take and return elements, and pass Spans and other operators in with ops.Bind",
					"an operator that takes or returns a pointer, a slice, an interface, a Span or a func")
			}
		}
	}
}

// checkOutlivesCall refuses a result whose strings may lie in the operator's own memory, or in the host's.
func (f *function) checkOutlivesCall(result value, pos token.Pos) {
	f.read(pos, result)
	for _, targets := range f.refsOf(result) {
		if targets.HasLocal() {
			f.refuse(pos, "return a constant, a string given to ops.Bind, or part of a string that the operator is given",
				"an operator that returns a string which it has built or captured")
		}
	}
}
