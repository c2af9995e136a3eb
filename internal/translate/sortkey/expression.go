package sortkey

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"

	"github.com/warpvec/warpvec/internal/translate/formula"
	"github.com/warpvec/warpvec/internal/translate/global"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

func (f *frame) typeOf(e ast.Expr) *shape.Type { return f.fn.Shape(f.fn.TypeOf(e)) }

// exprs returns the values of a list, which may be one call with several results.
func (f *frame) exprs(list []ast.Expr) (values []value) {
	for _, e := range list {
		call, isCall := ast.Unparen(e).(*ast.CallExpr)
		if _, several := f.fn.TypeOf(e).(*types.Tuple); several && isCall {
			return f.call(call)
		}
		values = append(values, f.expr(e))
	}
	return values
}

func (f *frame) expr(e ast.Expr) value {
	f.step()
	t := f.typeOf(e)
	if known := f.fn.Types[e].Value; known != nil {
		return constantOf(known, t)
	}
	v := f.evaluate(e)
	require(t.Kind != shape.Interface)
	if isScalar(t) {
		v.typ = t
	}
	return v
}

func constantOf(c constant.Value, t *shape.Type) value {
	switch scalar := scalarType(t); {
	case scalar == formula.Bool && constant.BoolVal(c):
		return value{typ: t, term: formula.True}
	case scalar == formula.Bool:
		return value{typ: t, term: formula.False}
	case scalar == formula.Float32:
		x, _ := constant.Float32Val(constant.ToFloat(c))
		return value{typ: t, term: formula.Float(scalar, float64(x))}
	case scalar == formula.Float64:
		x, _ := constant.Float64Val(constant.ToFloat(c))
		return value{typ: t, term: formula.Float(scalar, x)}
	default:
		bits, _ := constant.Uint64Val(constant.BinaryOp(constant.ToInt(c), token.AND, constant.MakeUint64(1<<64-1)))
		return value{typ: t, term: formula.Integer(scalar, bits)}
	}
}

func (f *frame) evaluate(e ast.Expr) value {
	if name := source.NameOf(e); name != nil {
		if object, ok := f.fn.Uses[name].(*types.Func); ok && object.Signature().Recv() == nil {
			return f.closure(must(f.fn.Declared(name)), nil)
		}
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.expr(e.X)
	case *ast.Ident:
		return f.variable(e)
	case *ast.FuncLit:
		literal := must(f.fn.Literal(e))
		for _, v := range literal.FreeVariables() {
			f.fixed[v] = true
		}
		return f.closure(literal, maps.Clone(f.vars))
	case *ast.CompositeLit:
		return f.literal(e)
	case *ast.SelectorExpr:
		return f.selector(e)
	case *ast.IndexExpr:
		return f.element(f.expr(e.X).dereferenced(), f.expr(e.Index), f.reached)
	case *ast.StarExpr:
		return f.expr(e.X).dereferenced()
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			f.fix(e.X)
			return pointerTo(f.expr(e.X))
		}
		return unary(e.Op, f.expr(e.X))
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return f.logical(e)
		}
		return f.binary(e.Op, f.expr(e.X), f.expr(e.Y), f.reached)
	case *ast.CallExpr:
		return f.call(e)[0]
	}
	panic(unreadable{})
}

func (f *frame) closure(fn *source.Function, captured variables) value {
	return value{typ: fn.Shape(fn.Signature), call: func(reached formula.Term, args []value) []value {
		return f.invoke(fn, captured, reached, args)
	}}
}

// fix forbids any later assignment to the variable of which an expression is a part.
func (f *frame) fix(e ast.Expr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		f.fix(e.X)
	case *ast.IndexExpr:
		f.fix(e.X)
	case *ast.Ident:
		if v, ok := f.fn.Uses[e].(*types.Var); ok {
			f.fixed[v] = true
		}
	}
}

// variable returns the value of a local or captured variable, or of a package variable that never changes.
func (f *frame) variable(name *ast.Ident) value {
	object, ok := f.fn.Uses[name].(*types.Var)
	require(ok)
	if !source.IsGlobal(object) {
		v, ok := f.vars[object]
		require(ok)
		return v
	}
	v, globals := f.fn.Program.Variable(object), global.NewReader(0)
	found := must(globals.Read(v, name.Pos()))
	require(found.Data != nil && len(found.Data.Links) == 0 && len(globals.Snapshot) == 0)
	return f.load(whole(formula.Memory{Table: string(found.Data.Bytes)}), v.Shape(object.Type()))
}

func (f *frame) literal(e *ast.CompositeLit) value {
	t := f.typeOf(e)
	given := map[int]value{}
	next := 0
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			next, element = f.indexOf(pair.Key, t), pair.Value
		}
		given[next] = f.expr(element)
		next++
	}
	return f.compound(t, func(i int) value {
		if part, ok := given[i]; ok {
			return part
		}
		part, _ := layoutOf(t, i)
		return f.zero(part)
	})
}

// indexOf returns the field or the element that a key in a literal of type t names.
func (f *frame) indexOf(key ast.Expr, t *shape.Type) int {
	for i, field := range t.Fields {
		if field.Name == key.(*ast.Ident).Name {
			return i
		}
	}
	require(t.Kind == shape.Array)
	return int(f.expr(key).number().Node().Value)
}

func (f *frame) selector(e *ast.SelectorExpr) value {
	selection := f.fn.Selections[e]
	switch {
	case selection == nil: // It is a qualified identifier.
		return f.variable(e.Sel)
	case selection.Kind() == types.FieldVal:
		return f.follow(f.expr(e.X), selection.Index())
	}
	static := f.typeOf(e.X)
	m := must(f.fn.Selected(e, static))
	var receiver []value
	if selection.Kind() == types.MethodVal {
		receiver = []value{f.expr(e.X)}
		receiver[0].typ = receiver[0].typ.Named(static.Name)
	}
	if m.ByPointer() {
		f.fix(e.X)
	}
	return value{typ: f.typeOf(e), call: func(reached formula.Term, args []value) []value {
		return f.callMethod(m, reached, append(receiver, args...))
	}}
}

func (f *frame) logical(e *ast.BinaryExpr) value {
	x := f.settle(f.expr(e.X).number())
	op, goesOn := formula.And, x
	if e.Op == token.LOR {
		op, goesOn = formula.Or, formula.Not(x)
	}
	if goesOn == formula.False {
		return boolean(x)
	}
	defer func(reached formula.Term) { f.reached = reached }(f.reached)
	f.narrow(goesOn)
	return boolean(formula.Binary(op, x, f.expr(e.Y).number()))
}

// call returns the results of a call, a conversion or a built-in function.
func (f *frame) call(e *ast.CallExpr) []value {
	require(!e.Ellipsis.IsValid())
	switch {
	case f.fn.Types[e.Fun].IsType():
		return []value{f.convert(f.expr(e.Args[0]), f.typeOf(e.Fun), f.reached)}
	case f.fn.Builtin(e) != "":
		return []value{f.builtin(f.fn.Builtin(e), f.exprs(e.Args))}
	}
	return f.expr(e.Fun).call(f.reached, f.exprs(e.Args))
}
