// Package dataflow decides whether a function only reads a Span that it is given. Calls that only read a vector need
// not wait for one another, and do not taint it when they fail.
//
// The analysis follows the Span from a variable through expressions, assignments, calls and results. It is
// flow-insensitive, and it is conservative: wherever it loses track of the Span, it reports a write.
package dataflow

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// path says where a Span lies in a value, as a list of struct field indices. Indexing an array or a slice and following
// a pointer add nothing to it. A path into a function's results starts with the index of the result.
type path = []int

// Summary describes a function to its callers. It reports whether the function is known only to read the Span at a path
// in one of its parameters.
type Summary = func(param int, at path) bool

// OnlyReads reports whether fn is known to do nothing but read the Span at a path in the variable v,
// whether directly or through other variables and the functions that it calls. held has the summaries of the funcs that
// fn captures.
func OnlyReads(fn *source.Function, v *types.Var, at path, held map[*types.Var]Summary) bool {
	callees := map[*types.Var]callee{}
	for variable, onlyReads := range held {
		callees[variable] = func(param int, at path, _ []callee) ([]path, bool) { return nil, onlyReads(param, at) }
	}
	budget := maxSteps
	t := tracer{fn: fn, callees: callees, budget: &budget}
	return t.variable(v, at) && t.returned == nil
}

// Beyond either of these limits the Span is taken to be written. They also make the analysis of a recursive function
// end.
const (
	maxSteps = 100_000
	maxDepth = 64
)

// callee analyses one function for a Span that is passed at a path in one parameter. args has an entry for each
// argument, which is of use if the argument is a known func. It returns the paths in the results that may hold the
// Span, and whether the function only reads it.
type callee func(param int, at path, args []callee) (returned []path, onlyReads bool)

// tracer follows a Span through one function. Each of its methods that returns a bool reports whether the Span is only
// read.
type tracer struct {
	fn      *source.Function
	callees map[*types.Var]callee // The func variables whose function is known.
	budget  *int                  // The steps that are left, shared with the tracers of callees.
	depth   int                   // How many calls lead here.

	followed map[*types.Var][]path // What has been visited, so that a cycle of assignments ends.
	returned []path                // Where the function's results may hold the Span.
}

// variable follows each use of a variable that holds the Span.
func (t *tracer) variable(v *types.Var, at path) bool {
	if slices.ContainsFunc(t.followed[v], func(seen path) bool { return slices.Equal(seen, at) }) {
		return true
	}
	if t.fn.Body == nil || len(at) > maxDepth {
		return false
	}
	if t.followed == nil {
		t.followed = map[*types.Var][]path{}
	}
	t.followed[v] = append(t.followed[v], at)
	only := true
	ast.PreorderStack(t.fn.Body, nil, func(node ast.Node, ancestors []ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && only && t.fn.Uses[name] == v {
			only = t.value(name, at, ancestors)
		}
		return only
	})
	return only
}

// value follows the Span from the expression e, which holds it, into the node around e.
func (t *tracer) value(e ast.Expr, at path, ancestors []ast.Node) bool {
	*t.budget--
	if *t.budget < 0 {
		return false
	}
	outer := ancestors[:len(ancestors)-1]
	switch parent := ancestors[len(outer)].(type) {
	case *ast.ParenExpr, *ast.StarExpr, *ast.SliceExpr:
		return t.value(parent.(ast.Expr), at, outer)
	case *ast.UnaryExpr:
		return parent.Op == token.AND && t.value(parent, at, outer)
	case *ast.IndexExpr:
		return parent.X == e && t.value(parent, at, outer)
	case *ast.SelectorExpr:
		return t.selector(parent, at, outer)
	case *ast.CallExpr:
		return t.argument(parent, slices.Index(parent.Args, e), at, outer)
	case *ast.KeyValueExpr:
		return parent.Value == e && t.element(parent, at, outer)
	case *ast.CompositeLit:
		return t.element(e, at, ancestors)
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, e) || t.assigned(parent.Lhs[slices.Index(parent.Rhs, e)], at)
	case *ast.ValueSpec:
		return t.assigned(parent.Names[slices.Index(parent.Values, e)], at)
	case *ast.RangeStmt:
		return parent.X != e || parent.Value == nil || t.assigned(parent.Value, at)
	case *ast.ReturnStmt:
		t.returned = append(t.returned, slices.Concat(path{slices.Index(parent.Results, e)}, at))
		return !slices.ContainsFunc(outer, isLiteral)
	case *ast.BinaryExpr, *ast.ExprStmt:
		return true
	}
	return false
}

// selector follows the Span through e, whose operand holds it.
func (t *tracer) selector(e *ast.SelectorExpr, at path, ancestors []ast.Node) bool {
	selection := t.fn.Selections[e]
	if selection == nil {
		return false
	}
	fields := selection.Index()
	_, isMethod := selection.Obj().(*types.Func)
	if isMethod {
		fields = fields[:len(fields)-1]
	}
	switch shared := min(len(fields), len(at)); {
	case !slices.Equal(fields[:shared], at[:shared]): // It selects another field.
		return true
	case len(fields) > len(at): // It selects a field of the Span itself, which package device does in order to write.
		return false
	}
	at = at[len(fields):]
	if !isMethod {
		return t.value(e, at, ancestors)
	}
	follow := t.declared(e.Sel)
	if call, ok := ancestors[len(ancestors)-1].(*ast.CallExpr); ok && call.Fun == e {
		return t.call(call, follow, 0, at, ancestors[:len(ancestors)-1])
	}
	returned, onlyReads := follow(0, at, nil)
	return onlyReads && returned == nil
}

// argument follows the Span into a call, a conversion or a built-in function, of which it is in argument i.
func (t *tracer) argument(call *ast.CallExpr, i int, at path, ancestors []ast.Node) bool {
	builtin, _ := t.fn.Uses[source.NameOf(call.Fun)].(*types.Builtin)
	switch {
	case i < 0:
		return false
	case t.fn.Types[call.Fun].IsType():
		return t.value(call, at, ancestors)
	case builtin != nil:
		return builtin.Name() == "len" || builtin.Name() == "cap"
	case t.hasReceiver(call):
		return t.call(call, t.declared(source.NameOf(call.Fun)), i+1, at, ancestors)
	}
	return t.call(call, t.resolve(call.Fun), i, at, ancestors)
}

func (t *tracer) hasReceiver(call *ast.CallExpr) bool {
	selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	selection := t.fn.Selections[selector]
	return selection != nil && selection.Kind() == types.MethodVal
}

// call follows the Span into a parameter of the function that is called, and out through its results.
func (t *tracer) call(call *ast.CallExpr, follow callee, param int, at path, ancestors []ast.Node) bool {
	var args []callee
	if t.hasReceiver(call) {
		args = append(args, unknownCallee)
	}
	for _, arg := range call.Args {
		args = append(args, t.resolve(arg))
	}
	returned, only := follow(param, at, args)
	_, several := t.fn.TypeOf(call).(*types.Tuple)
	assignment, _ := ancestors[len(ancestors)-1].(*ast.AssignStmt)
	for _, result := range returned {
		if several {
			only = only && assignment != nil && t.assigned(assignment.Lhs[result[0]], result[1:])
		} else {
			only = only && t.value(call, result[1:], ancestors)
		}
	}
	return only
}

// element follows the Span into the composite literal that is the innermost of the ancestors.
func (t *tracer) element(e ast.Expr, at path, ancestors []ast.Node) bool {
	outer := ancestors[:len(ancestors)-1]
	literal := ancestors[len(outer)].(*ast.CompositeLit)
	switch whole := t.underlying(literal).(type) {
	case *types.Array, *types.Slice:
		return t.value(literal, at, outer)
	case *types.Struct:
		field := slices.Index(literal.Elts, e)
		if pair, keyed := e.(*ast.KeyValueExpr); keyed {
			key := source.NameOf(pair.Key).Name
			field = slices.IndexFunc(slices.Collect(whole.Fields()), func(f *types.Var) bool { return f.Name() == key })
		}
		return field >= 0 && t.value(literal, slices.Concat(path{field}, at), outer)
	}
	return false
}

// assigned follows the Span into a variable of the function, or into a part of one. If it is stored through a pointer
// or a slice it could reach any variable, which counts as a write.
func (t *tracer) assigned(target ast.Expr, at path) bool {
	switch target := ast.Unparen(target).(type) {
	case *ast.Ident:
		v, _ := t.fn.ObjectOf(target).(*types.Var)
		if target.Name == "_" {
			return true
		}
		if v == nil || v.Pos() < t.fn.Node.Pos() || v.Pos() >= t.fn.Node.End() {
			return false
		}
		if v.Kind() == types.ResultVar {
			result := slices.Index(slices.Collect(t.fn.Signature.Results().Variables()), v)
			if result < 0 { // It belongs to an inner literal.
				return false
			}
			t.returned = append(t.returned, slices.Concat(path{result}, at))
		}
		return t.variable(v, at)
	case *ast.SelectorExpr:
		selection := t.fn.Selections[target]
		return selection != nil && !selection.Indirect() && t.assigned(target.X, slices.Concat(selection.Index(), at))
	case *ast.IndexExpr:
		_, isArray := t.underlying(target.X).(*types.Array)
		return isArray && t.assigned(target.X, at)
	}
	return false
}

func (t *tracer) underlying(e ast.Expr) types.Type {
	if known := t.fn.TypeOf(e); known != nil {
		return known.Underlying()
	}
	return nil
}

func unknownCallee(int, path, []callee) ([]path, bool) { return nil, false }

// resolve returns the analysis of the function that e denotes, or unknownCallee if the source does not show which.
func (t *tracer) resolve(e ast.Expr) callee {
	if literal, ok := ast.Unparen(e).(*ast.FuncLit); ok {
		return t.enter(t.fn.Literal(literal))
	}
	name := source.NameOf(e)
	switch object := t.fn.Uses[name].(type) {
	case *types.Func:
		if object.Signature().Recv() == nil {
			return t.declared(name)
		}
	case *types.Var:
		if ast.Unparen(e) != name || t.fn.Usage().Of(object).Changes() {
			break
		}
		if known := t.callees[object]; known != nil {
			return known
		}
		if literal := t.definition(object); literal != nil {
			return t.resolve(literal)
		}
	}
	return unknownCallee
}

// definition returns the literal in v := func…, or nil if v is declared in another way.
func (t *tracer) definition(v *types.Var) *ast.FuncLit {
	for node := range ast.Preorder(t.fn.Usage().Decl) {
		if s, ok := node.(*ast.AssignStmt); ok && len(s.Lhs) == 1 && t.fn.Defs[source.NameOf(s.Lhs[0])] == v {
			literal, _ := s.Rhs[0].(*ast.FuncLit)
			return literal
		}
	}
	return nil
}

const spanMethod = "(" + shape.DevicePackage + ".Span[T])."

// declared returns the analysis of a declared function. The module's own that only read are known by name.
func (t *tracer) declared(name *ast.Ident) callee {
	switch t.fn.Uses[name].(*types.Func).Origin().FullName() {
	case spanMethod + "At", spanMethod + "Len", shape.DevicePackage + ".AtomicLoad", shape.TextPackage + ".Of":
		return func(int, path, []callee) ([]path, bool) { return nil, true }
	case spanMethod + "Slice":
		return func(int, path, []callee) ([]path, bool) { return []path{{0}}, true }
	}
	return t.enter(t.fn.Declared(name))
}

// enter returns the analysis of fn, or unknownCallee if err says that fn was not found.
func (t *tracer) enter(fn *source.Function, err error) callee {
	if err != nil || t.depth == maxDepth {
		return unknownCallee
	}
	return func(param int, at path, args []callee) ([]path, bool) {
		params := fn.Params()
		inner := tracer{fn: fn, callees: maps.Clone(t.callees), budget: t.budget, depth: t.depth + 1}
		for i, p := range params {
			inner.callees[p] = unknownCallee
			if i < len(args) {
				inner.callees[p] = args[i]
			}
		}
		only := inner.variable(params[min(param, len(params)-1)], at) // The last may be variadic.
		return inner.returned, only
	}
}

func isLiteral(node ast.Node) bool {
	_, is := node.(*ast.FuncLit)
	return is
}
