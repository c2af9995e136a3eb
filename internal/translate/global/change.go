package global

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/source"
)

// findChange returns a position at which the variable v, or memory that it refers to, may be changed by any code of the
// program. It returns token.NoPos if there is none. levels is how many references lead from v to the furthest such
// memory.
//
// It follows each reference to that memory through variables, calls and results. Wherever it loses track of one, it
// reports a change.
func findChange(v *source.Variable, levels int) token.Pos {
	t := tracer{home: v.Unit, followed: map[followed]bool{}, functions: map[types.Object]*flow{}}
	t.variable(v.Env, v.Object, reach{within: true, levels: levels})
	return t.change
}

// reach is how an expression is related to the memory in question.
type reach struct {
	within bool // Whether it is a place in that memory.
	levels int  // The most references that lead from its value to that memory, or 0 if none does.
}

// maxLevels bounds the levels of a reach, which grow with each & in a loop.
const maxLevels = 8

type followed struct {
	*types.Var
	reach
}

// flow is what is known of a function through whose results a reference may pass.
type flow struct {
	calls    []call // The calls that may get one.
	returned int    // The levels of those that it returns.
}

type call struct {
	env *source.Env
	*ast.CallExpr
}

type tracer struct {
	home      *source.Unit // The variable's package.
	followed  map[followed]bool
	functions map[types.Object]*flow
	change    token.Pos
}

func (t *tracer) changedAt(node ast.Node) {
	if !t.change.IsValid() {
		t.change = node.Pos()
	}
}

// variable follows each use of a variable of env's package.
func (t *tracer) variable(env *source.Env, v *types.Var, r reach) {
	if t.followed[followed{v, r}] {
		return
	}
	t.followed[followed{v, r}] = true
	if name := env.Unresolved(v.Name()); name != nil && (source.IsGlobal(v) || v.Parent() != nil && v.Parent().Contains(name.Pos())) {
		t.changedAt(name)
	}
	for _, name := range env.UsesOf(v) {
		t.expression(env, name, r)
	}
}

// expression follows e into the node around it.
func (t *tracer) expression(env *source.Env, e ast.Expr, r reach) {
	if r.levels > maxLevels {
		t.changedAt(e)
	}
	if t.change.IsValid() {
		return
	}
	switch parent := env.Parent(e).(type) {
	case *ast.ParenExpr:
		t.expression(env, parent, r)
	case *ast.StarExpr:
		t.expression(env, parent, r.target())
	case *ast.IndexExpr:
		if parent.X == e && !isString(env, e) {
			t.expression(env, parent, r.element(env, e))
		}
	case *ast.SliceExpr:
		if _, isArray := core(env.TypeOf(e)).(*types.Array); parent.X == e && isArray {
			t.expression(env, parent, r.address())
		} else if parent.X == e {
			t.expression(env, parent, reach{levels: r.levels})
		}
	case *ast.UnaryExpr:
		if parent.Op == token.AND {
			t.expression(env, parent, r.address())
		}
	case *ast.SelectorExpr:
		t.selector(env, parent, r)
	default:
		if isAssigned(e, parent) {
			if r.within {
				t.changedAt(e)
			}
		} else if r.levels > 0 && mayRefer(env.TypeOf(e)) {
			t.value(env, e, r.levels)
		}
	}
}

func (r reach) address() reach {
	if !r.within && r.levels == 0 {
		return r
	}
	return reach{levels: r.levels + 1}
}

func (r reach) target() reach { return reach{within: r.levels > 0, levels: max(r.levels-1, 0)} }

// element returns the reach of an element of e.
func (r reach) element(env *source.Env, e ast.Expr) reach {
	switch core(env.TypeOf(e)).(type) {
	case *types.Array:
		return r
	case *types.Slice, *types.Pointer:
		return r.target()
	}
	return reach{within: true, levels: r.levels}
}

func isAssigned(e ast.Expr, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, e)
	case *ast.RangeStmt:
		return parent.X != e
	case *ast.IncDecStmt:
		return true
	}
	return false
}

// selector follows the operand of e into a field, or into the receiver of a method.
func (t *tracer) selector(env *source.Env, e *ast.SelectorExpr, r reach) {
	selection := env.Selections[e]
	if selection == nil {
		t.changedAt(e)
		return
	}
	// An embedded pointer is followed implicitly, like an operand that is a pointer.
	operand, path := selection.Recv(), selection.Index()
	method, isMethod := selection.Obj().(*types.Func)
	if isMethod {
		path = path[:len(path)-1]
	}
	for _, i := range path {
		if pointer, ok := operand.Underlying().(*types.Pointer); ok {
			operand, r = pointer.Elem(), r.target()
		}
		operand = operand.Underlying().(*types.Struct).Field(i).Type()
	}
	if !isMethod {
		t.expression(env, e, r)
		return
	}
	receiver := method.Signature().Recv().Type()
	switch wants, is := isPointer(receiver), isPointer(operand); {
	case wants && !is:
		r = r.address()
	case is && !wants:
		r = r.target()
	}
	if r.levels == 0 || !mayRefer(receiver) {
		return
	}
	if called, ok := env.Parent(e).(*ast.CallExpr); ok && called.Fun == e {
		t.enter(call{env, called}, 0, r.levels)
	} else {
		t.changedAt(e)
	}
}

// value follows the value of e, which has references to the memory, to wherever it is copied.
func (t *tracer) value(env *source.Env, e ast.Expr, levels int) {
	switch parent := env.Parent(e).(type) {
	case *ast.BinaryExpr, *ast.ExprStmt, *ast.CaseClause, *ast.SwitchStmt:
	case *ast.AssignStmt:
		t.assign(env, targetsOf(e, parent.Lhs, parent.Rhs), levels)
	case *ast.ValueSpec:
		var names []ast.Expr
		for _, name := range parent.Names {
			names = append(names, name)
		}
		t.assign(env, targetsOf(e, names, parent.Values), levels)
	case *ast.RangeStmt:
		if parent.Value != nil {
			t.assign(env, []ast.Expr{parent.Value}, reach{levels: levels}.element(env, e).levels)
		}
	case *ast.KeyValueExpr:
		t.value(env, parent, levels)
	case *ast.CompositeLit:
		switch core(env.TypeOf(parent)).(type) {
		case *types.Array, *types.Struct:
			t.expression(env, parent, reach{levels: levels})
		default:
			t.expression(env, parent, reach{levels: levels + 1})
		}
	case *ast.CallExpr:
		t.argument(call{env, parent}, slices.Index(parent.Args, e), levels)
	case *ast.ReturnStmt:
		t.leave(env, e, levels)
	default:
		t.changedAt(e)
	}
}

// targetsOf returns the targets that get the value of e, which are several if it is a call with several results.
func targetsOf(e ast.Expr, targets, values []ast.Expr) []ast.Expr {
	if len(targets) != len(values) {
		return targets
	}
	return targets[slices.Index(values, e):][:1]
}

// assign follows references into variables. Anywhere else they could reach any code.
func (t *tracer) assign(env *source.Env, targets []ast.Expr, levels int) {
	for _, target := range targets {
		name, _ := target.(*ast.Ident)
		v, _ := env.ObjectOf(name).(*types.Var)
		switch {
		case levels == 0 || name != nil && name.Name == "_" || !mayRefer(env.TypeOf(target)):
		case v == nil || v.Pkg() == nil || v.Pkg().Path() != env.Path() || source.IsGlobal(v) && !env.Program.Variable(v).IsPrivate():
			t.changedAt(target)
		default:
			if v.Kind() == types.ResultVar {
				t.leave(env, target, levels)
			}
			t.variable(env, v, reach{levels: levels})
		}
	}
}

// argument follows references into a call, a conversion or a built-in function, of which they are in argument i.
func (t *tracer) argument(c call, i, levels int) {
	builtin := c.env.Builtin(c.CallExpr)
	selector, _ := ast.Unparen(c.Fun).(*ast.SelectorExpr)
	switch selection := c.env.Selections[selector]; {
	case i < 0:
		t.changedAt(c)
	case c.env.Types[c.Fun].IsType():
		t.expression(c.env, c.CallExpr, reach{levels: levels})
	case builtin == "len" || builtin == "cap":
	case (builtin == "copy" || builtin == "append" && c.Ellipsis.IsValid()) && i == 1 && levels == 1: // Its elements are only read.
	case selection != nil && selection.Kind() == types.MethodVal:
		t.enter(c, i+1, levels)
	default:
		t.enter(c, i, levels)
	}
}

// enter follows references into a parameter of the function that is called, where the receiver is the first.
func (t *tracer) enter(c call, param, levels int) {
	name := source.NameOf(c.Fun)
	object, isFunc := c.env.Uses[name].(*types.Func)
	if !isFunc {
		t.changedAt(c)
		return
	}
	fn, err := c.env.Declared(name)
	if err != nil || fn.Body == nil || fn.Standard() {
		t.changedAt(c)
		return
	}
	params := fn.Params()
	last := len(params) - 1
	if fn.Signature.Variadic() && param >= last && !c.Ellipsis.IsValid() {
		levels++
	}
	t.addCall(t.flowOf(object), c)
	if _, several := c.env.TypeOf(slices.Concat(c.Args, []ast.Expr{c.Fun})[0]).(*types.Tuple); several {
		t.changedAt(c)
	}
	t.variable(fn.Env, params[min(param, last)], reach{levels: levels})
}

func (t *tracer) flowOf(function *types.Func) *flow {
	if t.functions[function.Origin()] == nil {
		t.functions[function.Origin()] = &flow{}
	}
	return t.functions[function.Origin()]
}

func (t *tracer) addCall(f *flow, c call) {
	if !slices.ContainsFunc(f.calls, func(known call) bool { return known.CallExpr == c.CallExpr }) {
		f.calls = append(f.calls, c)
		t.expression(c.env, c.CallExpr, reach{levels: f.returned})
	}
}

// leave follows references out of the function that node is in, to the calls that may get them.
func (t *tracer) leave(env *source.Env, node ast.Node, levels int) {
	outer := node
	for env.Parent(outer) != nil {
		outer = env.Parent(outer)
		if _, isLiteral := outer.(*ast.FuncLit); isLiteral {
			t.changedAt(node)
			return
		}
	}
	function := env.Defs[outer.(*ast.FuncDecl).Name].(*types.Func)
	f := t.flowOf(function)
	if levels > f.returned {
		f.returned = levels
		for _, c := range f.calls {
			t.expression(c.env, c.CallExpr, reach{levels: levels})
		}
	}
	if env.Unit == t.home || len(f.calls) == 0 {
		t.leaveToAll(env, function, node)
	}
}

// leaveToAll is the part of leave for a function that may have the references without being given them.
func (t *tracer) leaveToAll(env *source.Env, function *types.Func, node ast.Node) {
	if function.Exported() || env.Unresolved(function.Name()) != nil || env.MayBeAbstract(function) {
		t.changedAt(node)
	}
	for _, name := range env.UsesOf(function) {
		var callee ast.Node = name
		for isPartOfCallee(env.Parent(callee)) {
			callee = env.Parent(callee)
		}
		if called, ok := env.Parent(callee).(*ast.CallExpr); ok && called.Fun == callee {
			t.addCall(t.flowOf(function), call{env, called})
		} else {
			t.changedAt(name)
		}
	}
}

func isPartOfCallee(node ast.Node) bool {
	switch node.(type) {
	case *ast.SelectorExpr, *ast.IndexExpr, *ast.IndexListExpr, *ast.ParenExpr:
		return true
	}
	return false
}
