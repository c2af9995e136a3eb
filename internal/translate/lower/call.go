package lower

import (
	"go/ast"
	"go/types"
	"slices"
)

// callExpr returns the results of a call, a conversion or a built-in function.
func (f *function) callExpr(call *ast.CallExpr) []value {
	fun := ast.Unparen(call.Fun)
	if f.fn.Types[fun].IsType() {
		return []value{f.convert(f.expr(call.Args[0]), f.typeOf(fun), call.Pos())}
	}
	if name, ok := fun.(*ast.Ident); ok {
		if builtin, ok := f.fn.Uses[name].(*types.Builtin); ok {
			return f.builtin(builtin.Name(), call)
		}
	}

	var callee value
	var receiver []value
	if selector, ok := fun.(*ast.SelectorExpr); ok && f.isMethod(selector) {
		callee, receiver = f.selectMethod(selector)
	} else {
		callee = f.expr(fun)
	}
	args := f.exprs(call.Args)
	if isCmpOr(callee) && len(args) > 0 && !call.Ellipsis.IsValid() {
		return []value{f.firstNonZero(args, callee.typ.Results[0], call.Pos())}
	}
	if signature, ok := f.fn.TypeOf(fun).Underlying().(*types.Signature); ok && signature.Variadic() && !call.Ellipsis.IsValid() {
		last := len(callee.typ.Params) - 1
		rest := f.zero(callee.typ.Params[last], call.Pos())
		if len(args) > last {
			rest = f.sliceOf(callee.typ.Params[last], args[last:], call.Pos())
		}
		args = append(args[:last], rest)
	}
	return f.call(callee, slices.Concat(receiver, args), call.Lparen)
}

func isCmpOr(callee value) bool {
	c, ok := callee.typ.Callee.(*closure)
	return ok && c.fn.Path() == "cmp" && c.fn.Name == "Or"
}

func (f *function) isMethod(selector *ast.SelectorExpr) bool {
	selection := f.fn.Selections[selector]
	return selection != nil && selection.Kind() != types.FieldVal
}
