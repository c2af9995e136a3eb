package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/pointsto"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// instance is a function compiled for one combination of argument types. Its C++ parameters are the Fault& if it can
// fault, a Heap& if it allocates for its caller, the live variables if it reads any, the state of its func value, and
// the arguments, leaving out any of size zero.
type instance struct {
	effects
	decl        *cxx.Decl
	results     []*shape.Type
	inlinedSize int
	summary     *pointsto.Summary // Its parameters are the func value, and then the arguments.
	allocates   demand            // What it takes from its caller's heap.
	heaps       int               // The bytes in the heaps that it and its callees declare.
}

// invoke returns the results of calling a closure, whose func value is self.
func (f *function) invoke(c *closure, self value, args []value, pos token.Pos) []value {
	params := c.fn.Params()
	if len(args) != len(params) {
		f.refuse(pos, "use a function literal that calls it",
			"%s takes %d arguments, not %d", c.fn.Name, len(params), len(args))
	}
	f.checkHasBody(c.fn, pos)
	args = slices.Clone(args)
	for i, param := range params {
		args[i] = f.coerceInitial(args[i], c.fn.Shape(param.Type()), c.fn.Usage().Of(param), pos)
	}
	if results, ok := f.intrinsic(c.fn, args, pos); ok {
		return results
	}
	r, reenters := f.instantiate(c, self, args, pos)
	if r == nil {
		f.panicIf("", pos, fmt.Sprintf("recursion more than %d calls deep", recursionLimit(c.fn)))
		return f.zeros(c.fn.Shape(c.fn.Signature).Results, pos)
	}
	f.addCallee(r)
	if reenters && !slices.Contains(f.recursiveCalls, pos) {
		f.recursiveCalls = append(f.recursiveCalls, pos)
	}
	need := r.allocates
	if reenters && need != (demand{}) { // Adding up all the levels would give far more than any run needs.
		need = demand{unbounded: true}
	}
	return f.emitCall(r, source.Call{Name: c.fn.FullName(), Pos: f.position(pos)}, slices.Insert(args, 0, self), need, pos)
}

// emitCall emits a call of r, which needs this much of a heap, and returns its results.
func (f *function) emitCall(r *instance, named source.Call, args []value, need demand, pos token.Pos) []value {
	var passed []value
	if r.faults {
		passed = append(passed, value{code: "fault"})
	}
	var allocated *pointsto.Object
	if need != (demand{}) {
		var heap string
		heap, allocated = f.heapFor(site{pos: pos}, need)
		passed = append(passed, value{code: heap})
	}
	if r.readsLive {
		passed = append(passed, value{code: liveParam})
	}
	var holds shape.Contents
	var refs []pointsto.Refs
	for _, arg := range args {
		holds |= arg.typ.Holds
		refs = append(refs, f.refsOf(arg))
	}
	for _, arg := range args {
		if holds&shape.References != 0 && arg.typ.IsAggregate() && !arg.immutable {
			arg = f.snapshot(arg, pos) // It is passed by reference, and the callee could change the original.
		}
		if arg.typ.Size > 0 {
			passed = append(passed, arg)
		}
	}
	if f.fn == nil { // The functor's call of the operator is not in the source.
		named = source.Call{}
	}
	call := value{code: r.decl.Short + "(" + joinCode(passed) + ")", typ: resultType(r.results)}
	call.refs = f.graph.Apply(r.summary, named, refs, allocated)

	switch {
	case call.typ.Size == 0:
		f.emit("%s;", call.code)
		call = f.zero(call.typ, pos)
	case r.faults || f.aliased || len(r.results) > 1 || holds&(shape.References|shape.Spans) != 0:
		call = f.snapshot(call, pos)
	}
	if r.faults {
		f.emit("if (fault.site) %s", f.faultReturn())
	}
	if len(r.results) == 1 {
		return []value{call}
	}
	results := make([]value, len(r.results))
	for i := range results {
		results[i] = f.field(call, i, pos)
	}
	return results
}

// addCallee accounts for a call of r, except for its faults, which count once the check for them is emitted.
func (f *function) addCallee(r *instance) {
	f.deps = append(f.deps, r.decl)
	f.inlinedSize += r.inlinedSize
	f.instructions += r.instructions
	f.cost += min(r.cost, expensive)
	if r.writes {
		f.noteWrite(false)
	}
	f.longLoop = f.longLoop || r.longLoop
	f.multipliesFloats = f.multipliesFloats || r.multipliesFloats
	f.readsLive = f.readsLive || r.readsLive
	f.recursive = f.recursive || r.recursive
	f.calleeHeaps = max(f.calleeHeaps, r.heaps)
}

// resultType returns the type that a function returns in C++: that of its one result, or else a struct of them all.
func resultType(results []*shape.Type) *shape.Type {
	if len(results) == 1 {
		return results[0]
	}
	var fields []shape.Field
	for i, t := range results {
		fields = append(fields, shape.Field{Name: fmt.Sprint("result", i), Type: t})
	}
	return shape.StructOf(fields...)
}

// instanceKey identifies an instance. A kernel's stack must have a size that is known when it is compiled, so a
// recursive function has an instance for each level: the number of the calls so far that re-entered a function.
type instanceKey struct {
	function string
	level    int // What sharedLevel returns, if the function reaches no recursion.
}

// sharedLevel returns the level of the instances that reach no recursion. Those below a recursive call are inlined
// less, and so are kept apart.
func (s callStack) sharedLevel() int { return -1 - min(s.level, 1) }

// instantiate returns the instance of c for the types of these arguments, and compiles it on first use. It also reports
// whether the call re-enters a function. The instance is nil if that takes the recursion past its limit.
func (f *function) instantiate(c *closure, self value, args []value, pos token.Pos) (r *instance, reenters bool) {
	var callSite token.Pos
	if c.fn.Standard() {
		callSite = f.position(pos)
	}
	function := fmt.Sprint(c.fn.Key(), callSite, self.typ.Elem.Key, self.leadsToTable())
	for _, arg := range args {
		function += fmt.Sprint(arg.typ.Key, arg.leadsToTable())
	}
	if known := f.instances[instanceKey{function, f.sharedLevel()}]; known != nil {
		return known, false
	}
	key := instanceKey{function, f.level}
	reenters = slices.Contains(f.active, function)
	if reenters {
		key.level++
		f.recursive = true
	}
	switch known := f.instances[key]; {
	case known != nil || reenters && key.level > recursionLimit(c.fn):
		return known, reenters
	case len(f.active)-f.level >= maxCallDepth:
		f.refuse(pos, "use a loop, or fewer layers", "calls nested more than %d deep", maxCallDepth)
	}

	outer := f.callStack
	f.level = key.level
	f.active = append(f.active, function)
	if f.fn != nil {
		f.calls = append(f.calls, source.Call{Name: c.fn.FullName(), Pos: f.position(pos)})
	}
	if c.fn.From() == source.FromRegistration {
		f.library = ""
	} else if f.library == "" && !c.fn.Standard() {
		f.library = c.fn.FullName()
	}
	r = f.compile(c, callSite, self, args)
	f.callStack = outer
	if !r.recursive {
		key.level = f.sharedLevel()
	}
	f.instances[key] = r
	return r, reenters
}

// recursionLimit returns the deepest level at which fn may be re-entered.
func recursionLimit(fn *source.Function) int {
	statements, selfCalls := 0, 0
	for node := range ast.Preorder(fn.Body) {
		switch node := node.(type) {
		case ast.Stmt:
			statements++
		case *ast.CallExpr:
			if name := source.NameOf(node.Fun); name != nil && name.Name == fn.Name {
				selfCalls++
			}
		}
	}
	if statements > largeFunction || selfCalls > 1 {
		return maxLargeRecursion
	}
	return maxRecursion
}
