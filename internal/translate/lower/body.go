package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// compile returns a new instance of a closure. Which variables must be on a heap, and which need not be copies, is known
// only at the end of the function, so if there are any it starts again.
func (c *compilation) compile(callee *closure, callSite token.Pos, self value, args []value) *instance {
	found := newFindings()
	for {
		f := c.newFunction(callee.fn)
		f.callSite, f.findings = callSite, found
		r := f.body(callee, self, args)
		if f.settle() {
			return r
		}
		c.nodes -= f.ownNodes
	}
}

// body emits the whole of f's function.
func (f *function) body(c *closure, self value, args []value) *instance {
	pos := f.fn.Node.Pos()
	f.usage = f.fn.Usage()
	f.declareLabels()
	result := f.declareResultTypes()
	f.declareCaptures(c, self)
	f.declareParams(args)
	f.declareNamedResults()
	f.statements(f.fn.Body.List)
	if refusal := f.fn.ErrorIn(f.fn.Node, f.skipped...); refusal != nil {
		panic(refusal)
	}
	body := slices.Concat(f.declareHeap(pos), f.lines)

	var implicit []string
	if f.faults {
		implicit = append(implicit, "Fault& fault")
	}
	caller := f.frame.outer
	if caller.heap != "" {
		implicit = append(implicit, "Heap& "+caller.heap)
	}
	if f.readsLive {
		implicit = append(implicit, "Address "+liveParam)
	}
	inlining := "GO_INLINE"
	if !f.mayInline() {
		inlining = "GO_OUTLINE"
		f.inlinedSize, f.instructions = 1, callInstructions // Its callers grow only by a call.
	}
	f.lines = nil
	f.braces(fmt.Sprintf("%s %s %s(%s)", inlining, result, cxx.Self, strings.Join(slices.Concat(implicit, f.params), ", ")), body)
	f.outermost = f.fn.Name
	return &instance{
		effects: f.effects, decl: cxx.Define(f.fn.Name, strings.Join(f.lines, "\n")+"\n", f.deps...),
		results: f.results, inlinedSize: f.inlinedSize, summary: f.graph.Summarize(),
		allocates: caller.need, heaps: f.ownHeaps + f.calleeHeaps,
	}
}

// mayInline reports whether copies of the function in its callers would keep the kernel quick to compile.
func (f *function) mayInline() bool {
	switch {
	case f.ownHeaps > inlineHeapLimit || len(f.recursiveCalls) > 1: // The second would double the code at each level.
		return false
	case f.level > 0 && !f.recursive:
		return f.inlinedSize <= inlineInRecursionLimit
	}
	return f.inlinedSize <= inlineLimit
}

// parameter adds a C++ parameter, and returns its place. An aggregate that never changes comes by reference.
func (f *function) parameter(name string, arg value, immutable bool, pos token.Pos) value {
	t := arg.typ
	typeName := f.typeName(t, pos)
	passed := value{code: name, typ: t, refs: f.graph.Param(t.References)}
	if t.Size == 0 {
		return passed.part("", t)
	}
	if immutable && t.IsAggregate() {
		typeName = "const " + typeName + "&"
	}
	var place value
	if f.escapes(t, pos) {
		passed.code = f.names.Fresh("x")
		place = f.newVariable(name, passed, pos)
	} else {
		place = f.onStack(name, passed, pos)
	}
	f.params = append(f.params, typeName+" "+passed.code)
	place.immutable = immutable
	place.uniform = immutable && arg.leadsToTable()
	return place
}

// declareCaptures makes the captured variables known.
func (f *function) declareCaptures(c *closure, self value) {
	pos := f.fn.Node.Pos()
	captured := f.held(f.parameter("captured", self, true, pos), pos)
	for i, capture := range c.captures {
		v := f.heldValue(captured, i, capture.Mode, pos)
		if v.in == nil && f.usage.Of(capture.Var).Addressed {
			v = f.held(v, pos)
		}
		f.vars[capture.Var] = v
		f.aliased = f.aliased || capture.Type.Holds&shape.References != 0
	}
}

func (f *function) declareParams(args []value) {
	for i, param := range f.fn.Params() {
		f.noteAliasing(param, args[i].typ)
		f.vars[param] = f.parameter(f.names.User(param.Name()), args[i], !f.changes(param), param.Pos())
		f.noteCopy(param, f.vars[param])
	}
}

// declareResultTypes returns the function's result type in C++.
func (f *function) declareResultTypes() string {
	for result := range f.fn.Signature.Results().Variables() {
		t := f.fn.Shape(result.Type())
		f.typeName(t, result.Pos())
		f.results = append(f.results, t)
	}
	if len(f.results) == 0 {
		return "void"
	}
	return f.typeName(resultType(f.results), f.fn.Node.Pos())
}

func (f *function) declareNamedResults() {
	for i, result := range slices.Collect(f.fn.Signature.Results().Variables()) {
		if result.Name() != "" {
			f.declare(result, f.zero(f.results[i], result.Pos()))
			f.named = append(f.named, f.vars[result])
		}
	}
}

// declareLabels names the labels that a goto leads to. Any goto counts as a loop without a bound.
func (f *function) declareLabels() {
	ast.Inspect(f.fn.Body, func(node ast.Node) bool {
		if branch, ok := node.(*ast.BranchStmt); ok && branch.Tok == token.GOTO && f.labels[branch.Label.Name] == "" {
			f.labels[branch.Label.Name] = f.names.User(branch.Label.Name)
			f.longLoop = true
			f.cost += expensive
		}
		_, isLiteral := node.(*ast.FuncLit)
		return !isLiteral
	})
}
