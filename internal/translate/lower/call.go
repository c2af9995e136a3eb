package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/source"
)

// callExpr returns the results of a call, a conversion or a built-in function.
func (f *function) callExpr(call *ast.CallExpr) []value {
	fun := ast.Unparen(call.Fun)
	switch operand := f.throughUnsafe(call); {
	case operand != nil:
		return []value{f.castPointer(f.expr(operand), f.typeOf(fun), call.Pos())}
	case f.fn.Types[fun].IsType():
		return []value{f.convert(f.expr(call.Args[0]), f.typeOf(fun), call.Pos())}
	case f.fn.Builtin(call) != "":
		return f.builtin(f.fn.Builtin(call), call)
	case f.fn.Calls(call, "fmt.Errorf"):
		return []value{f.errorf(call)}
	}

	var callee value
	var receiver []value
	if selector, ok := fun.(*ast.SelectorExpr); ok && f.isMethod(selector) {
		callee, receiver = f.selectMethod(selector)
	} else {
		callee = f.expr(fun)
	}
	if c, ok := callee.typ.Callee.(*closure); ok {
		f.checkHasBody(c.fn, call.Lparen) // This is the likelier cause if an argument would be refused too.
	}
	args := f.exprs(call.Args)
	if isCmpOr(callee) && len(args) > 0 && !call.Ellipsis.IsValid() {
		return []value{f.firstNonZero(args, callee.typ.Results[0], call.Pos())}
	}
	if signature, ok := f.fn.TypeOf(fun).Underlying().(*types.Signature); ok && signature.Variadic() && !call.Ellipsis.IsValid() {
		last := len(callee.typ.Params) - 1
		rest := f.zero(callee.typ.Params[last], call.Pos())
		if len(args) > last {
			rest = f.sliceOf(rest.typ, args[last:], call.Pos())
		}
		args = append(args[:last], rest)
	}
	return f.call(callee, slices.Concat(receiver, args), call.Lparen)
}

// checkHasBody refuses a call of a function that neither Go source nor the prelude defines.
func (f *function) checkHasBody(fn *source.Function, pos token.Pos) {
	if fn.Body == nil && !fn.Standard() {
		why, advice := fn.ExplainBodyless()
		f.refuse(pos, advice, "%s: %s", fn.FullName(), why)
	}
}

// errorf returns the result of a call of fmt.Errorf. It evaluates the arguments, but keeps only the one that is wrapped.
func (f *function) errorf(call *ast.CallExpr) value {
	t, pos := f.typeOf(call), call.Pos()
	args := f.exprs(call.Args)
	wrapped := f.zero(t, pos)
	if i := must(f.fn.Wrapped(call)); i > 0 {
		wrapped = args[i]
		if wrapped.typ != nil && !source.IsError(f.fn.TypeOf(call.Args[i])) {
			f.refuse(pos, "use %v", "%%w with an argument that is not known to be an error")
		}
	}
	formatted := f.structOf(f.fn.Program.LookupType("fmt", "formatted"), []value{wrapped}, pos)
	return f.coerce(f.addressOf(f.allocate(formatted, pos), pos), t, pos)
}

func isCmpOr(callee value) bool {
	c, ok := callee.typ.Callee.(*closure)
	return ok && c.fn.Path() == "cmp" && c.fn.Name == "Or"
}

func (f *function) isMethod(selector *ast.SelectorExpr) bool {
	selection := f.fn.Selections[selector]
	return selection != nil && selection.Kind() != types.FieldVal
}
