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

// instance is a function compiled for one combination of argument types. Its C++ parameters are the Fault& if it can
// fault, the state of its func value, and the arguments, leaving out any of size zero.
type instance struct {
	effects
	decl        *cxx.Decl
	results     []*shape.Type
	inlinedSize int
}

// invoke returns the results of calling a closure, whose func value is self.
func (f *function) invoke(c *closure, self value, args []value, pos token.Pos) []value {
	params := c.fn.Params()
	if len(args) != len(params) {
		f.refuse(pos, "use a function literal that calls it",
			"%s takes %d arguments, not %d", c.fn.Name, len(params), len(args))
	}
	args = slices.Clone(args)
	for i, param := range params {
		args[i] = f.coerceInitial(args[i], c.fn.Shape(param.Type()), c.fn.Usage().Of(param), pos)
	}
	if results, ok := f.intrinsic(c.fn, args, pos); ok {
		return results
	}
	r := f.instantiate(c, self.typ, args, pos)
	f.addCallee(r)

	args = slices.DeleteFunc(slices.Insert(args, 0, self), func(arg value) bool { return arg.typ.Size == 0 })
	var holds shape.Contents
	for _, arg := range args {
		holds |= arg.typ.Holds
	}
	call := value{typ: resultType(r.results)}
	for i, arg := range args {
		if holds&shape.References != 0 && arg.typ.IsAggregate() && !arg.immutable {
			args[i] = f.snapshot(arg, pos) // It is passed by reference, and the callee could change the original.
		}
		call.targetScope = max(call.targetScope, arg.targetScope)
	}
	if r.faults {
		args = slices.Insert(args, 0, value{code: "fault"})
	}
	call.code = r.decl.Short + "(" + joinCode(args) + ")"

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
	f.cost += min(r.cost, expensive)
	f.writes = f.writes || r.writes
	f.longLoop = f.longLoop || r.longLoop
	f.multipliesFloats = f.multipliesFloats || r.multipliesFloats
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

// instantiate returns the instance of c for the types of these arguments, and compiles it on first use.
func (f *function) instantiate(c *closure, self *shape.Type, args []value, pos token.Pos) *instance {
	callee := f.newFunction(c.fn)
	if c.fn.Standard() {
		callee.callSite = f.position(pos)
	}
	key := fmt.Sprint(c.fn.Key(), callee.callSite, self.Elem.Key)
	for _, arg := range args {
		key += arg.typ.Key
	}
	r, seen := f.instances[key]
	switch {
	case r != nil:
		return r
	case seen:
		f.refuse(pos, "use a loop, with an array as its stack", "recursion in %s", c.fn.Name)
	case f.depth >= maxCallDepth:
		f.refuse(pos, "use a loop, or fewer layers", "recursion, or calls nested more than %d deep", maxCallDepth)
	case c.fn.Body == nil:
		f.refuse(pos, "write it in Go", "%s has no body", c.fn.Name)
	}
	f.instances[key] = nil
	f.depth++
	f.instances[key] = callee.compile(c, self, args)
	f.depth--
	return f.instances[key]
}

// compile emits the whole of f's function.
func (f *function) compile(c *closure, self *shape.Type, args []value) *instance {
	pos := f.fn.Node.Pos()
	if refusal := f.fn.CheckVersion(); refusal != nil {
		panic(refusal)
	}
	f.usage = f.fn.Usage()
	params := slices.Concat(f.declareCaptures(c, self), f.declareParams(args))
	f.declareResults()
	f.declareLabels()
	result := "void"
	if len(f.results) > 0 {
		result = f.typeName(resultType(f.results), pos)
	}
	f.statements(f.fn.Body.List)
	if refusal := f.fn.ErrorIn(f.fn.Node); refusal != nil {
		panic(refusal)
	}

	if f.faults {
		params = slices.Insert(params, 0, "Fault& fault")
	}
	inlining := "GO_INLINE"
	if f.inlinedSize > inlineLimit {
		inlining = "GO_OUTLINE"
		f.inlinedSize = 1 // Its callers grow only by a call.
	}
	body := f.lines
	f.lines = nil
	f.braces(fmt.Sprintf("%s %s %s(%s)", inlining, result, cxx.Self, strings.Join(params, ", ")), body)
	f.outermost = f.fn.Name
	return &instance{f.effects, cxx.Define(f.fn.Name, strings.Join(f.lines, "\n")+"\n", f.deps...), f.results, f.inlinedSize}
}

// declareCaptures makes the captured variables known, and returns the C++ parameter that holds them, if any.
func (f *function) declareCaptures(c *closure, self *shape.Type) []string {
	pos := f.fn.Node.Pos()
	for i, capture := range c.captures {
		f.vars[capture.Var] = f.heldValue(value{code: "captured", typ: self, immutable: true, readOnly: true}, i, capture.Mode, pos)
		f.aliased = f.aliased || capture.Type.Holds&shape.References != 0
	}
	if self.Size == 0 {
		return nil
	}
	return []string{fmt.Sprintf("const %s& captured", f.typeName(self, pos))}
}

// declareParams makes the parameters known, and returns their C++. An aggregate that never changes comes by reference.
func (f *function) declareParams(args []value) []string {
	var params []string
	for i, param := range f.fn.Params() {
		v := f.newVariable(param, args[i].typ)
		v.targetScope = 0 // It may point only to the caller's variables.
		f.vars[param] = v
		switch name := f.typeName(v.typ, param.Pos()); {
		case v.typ.Size == 0:
		case v.immutable && v.typ.IsAggregate():
			params = append(params, fmt.Sprintf("const %s& %s", name, v.code))
		default:
			params = append(params, name+" "+v.code)
		}
	}
	return params
}

func (f *function) declareResults() {
	for result := range f.fn.Signature.Results().Variables() {
		t := f.fn.Shape(result.Type())
		if t.Holds&shape.Funcs != 0 {
			f.refuse(result.Pos(), "make the func outside the operator, and capture or bind it",
				"a function that returns a func")
		}
		f.typeName(t, result.Pos())
		f.results = append(f.results, t)
		if result.Name() != "" {
			f.declare(result, f.zero(t, result.Pos()))
			v := f.vars[result]
			v.targetScope = 0
			f.vars[result] = v
			f.named = append(f.named, v)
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
