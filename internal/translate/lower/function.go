package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/pointsto"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// effects is what running some code may do besides computing its result.
type effects struct {
	faults           bool // Whether it can panic.
	writes           bool // Whether it may write through a Span.
	longLoop         bool // Whether it has a loop that is not known to be short.
	multipliesFloats bool // Whether it multiplies or divides floats.
	readsLive        bool // Whether it reads a live variable in the functor's state.
	recursive        bool // Whether it reaches a recursive call.
	cost             int  // An estimate of its running time, for if-conversion.
	instructions     int  // An estimate of the size of its machine code, with its short loops unrolled.
}

// The estimates of machine code. Any other syntax node counts as one instruction.
const (
	callInstructions     = 10
	atomicInstructions   = 20
	divisionInstructions = 50
	mathInstructions     = 100
	maxUnrolled          = 32 // The most copies of a loop's body that the compiler is taken to make.
)

// findings is what one compilation of an instance leaves to the next.
type findings struct {
	lives          map[site]int        // The objects that outlive their memory.
	unwritten      map[*types.Var]bool // The large copies that are needless.
	copiesElements bool                // Whether the elements of Spans must be copied, and cannot be borrowed.
}

func newFindings() *findings {
	return &findings{lives: map[site]int{}, unwritten: map[*types.Var]bool{}}
}

// function is the state of compiling one instance of a function.
type function struct {
	*compilation
	*findings
	effects

	fn       *source.Function
	usage    *source.Usage
	callSite token.Pos // In a standard function, the user's call, where panics and refusals are reported.
	results  []*shape.Type
	named    []value // The results, if they have names.
	vars     map[*types.Var]value
	labels   map[string]string // The C++ names of the labels that a goto leads to.
	targets  []*branchTarget   // The enclosing loops and switches, the innermost last.
	loops    []*openLoop       // The enclosing loops, likewise.

	skipped []ast.Node // Code that is not compiled, and so need not resolve.

	graph       *pointsto.Graph
	frame       *frame // The innermost one.
	storage     []storage
	confined    []confined
	loans       loans
	largeCopies []largeCopy
	ownHeaps    int // The bytes in the heaps that it declares.
	calleeHeaps int // The most that any callee adds to those.

	params      []string    // The C++ parameters that stand for Go's.
	ownNodes    int         // Its syntax nodes.
	lines       []string    // The C++ of the current block so far.
	deps        []*cxx.Decl // What that C++ refers to.
	names       cxx.Names
	inlinedSize int // Its syntax nodes, and those of its inlined callees.

	recursiveCalls []token.Pos // Its calls that re-enter a function.

	scope   int // How many C++ blocks are open. The variables of callers are at depth 0.
	nesting int // How deep in the syntax tree the compiler is.

	// aliased is set once a call might change one of the function's variables, through a pointer or a capture. From
	// then on the result of every call is stored at once, so that calls happen in Go's order.
	aliased bool

	// inTupleTargets is set while the left side of a tuple assignment is evaluated. Its indices and pointers are then
	// copied, since an earlier assignment of the tuple might change them.
	inTupleTargets bool

	statementCall token.Pos // The parenthesis of the last call that was a statement by itself.

	inLoopCondition bool // Comparisons there are not made opaque: see complement.go.
}

func (c *compilation) newFunction(fn *source.Function) *function {
	f := &function{compilation: c, fn: fn, vars: map[*types.Var]value{}, labels: map[string]string{}, names: cxx.Names{}, scope: 1}
	f.findings = newFindings()
	f.graph = pointsto.NewGraph(f.forbid)
	f.frame = &frame{outer: &frame{}, scope: 1, runs: 1}
	return f
}

// Advice that is given in several places.
const (
	valueAdvice = "use numbers, booleans, and arrays and structs of these; for a table, use an array or a device.Span"
	sizeAdvice  = "split the work between several calls"
)

// refuse ends the compilation.
func (f *function) refuse(pos token.Pos, advice, format string, args ...any) {
	panic(source.Refuse(f.position(pos), advice, format, args...))
}

// must ends the compilation if err, a refusal, is not nil.
func must[T any](result T, err error) T {
	check(err)
	return result
}

// check is must for a function that has no other result.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// position returns where to report something that happens at pos.
func (f *function) position(pos token.Pos) token.Pos {
	if f.callSite.IsValid() {
		return f.callSite
	}
	return pos
}

// enter counts a node against the limits. The caller defers what it returns.
func (f *function) enter(node ast.Node) (leave func()) {
	f.nodes++
	f.ownNodes++
	f.inlinedSize++
	f.cost++
	f.instructions++
	f.nesting++
	if f.nodes > maxNodes {
		f.refuse(node.Pos(), sizeAdvice, "the operator has more than %d statements and expressions", maxNodes)
	}
	if f.nesting > maxNesting {
		f.refuse(node.Pos(), "use variables or a switch", "statements and expressions nested more than %d deep", maxNesting)
	}
	return func() { f.nesting-- }
}

// typeName returns the C++ name of t and makes it a dependency, or refuses t. Some callers want only the check.
func (f *function) typeName(t *shape.Type, pos token.Pos) string {
	name := f.spell(t, pos)
	if t.Size > maxValueSize {
		f.refuse(pos, "keep it in a vector and use a device.Span",
			"a value of %d bytes, where the limit is %d", t.Size, maxValueSize)
	}
	return name
}

// spell is typeName for a value that is not copied, and so may be of any size.
func (f *function) spell(t *shape.Type, pos token.Pos) string {
	switch {
	case t.Holds&shape.Unknown != 0:
		f.refuse(pos, source.GenerateAdvice, "%s", t.Problem)
	case t == shape.UnsafePointer:
		f.refuse(pos, unsafeAdvice, "%s", t.Problem)
	case t.Problem != "":
		f.refuse(pos, valueAdvice, "%s", t.Problem)
	}
	f.deps = append(f.deps, t.Decl)
	return t.Decl.Short
}

// preludeCall returns a call, of type t, of a function that the named header of the prelude defines.
func (f *function) preludeCall(header, name string, t *shape.Type, args ...value) value {
	f.deps = append(f.deps, cxx.Header(header))
	return value{code: name + "(" + joinCode(args) + ")", typ: t}
}
