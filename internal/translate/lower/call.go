package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// callExpr returns the results of a call, a conversion or a built-in function.
func (f *frame) callExpr(call *ast.CallExpr) []value {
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
	if c, ok := callee.typ.Callee.(*closure); ok && c.fn.Path() == "cmp" && c.fn.Name == "Or" && len(args) > 0 && !call.Ellipsis.IsValid() {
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

func (f *frame) isMethod(selector *ast.SelectorExpr) bool {
	selection := f.fn.Selections[selector]
	return selection != nil && selection.Kind() != types.FieldVal
}

// intrinsic returns the results of a call of fn, if that is not translated from its source.
func (f *frame) intrinsic(fn *source.Function, args []value, pos token.Pos) ([]value, bool) {
	switch {
	case fn.Standard() && fn.Body == nil:
		return []value{f.inTurn(f.preludeCall(fn, args), pos)}, true
	case fn.Path() == shape.DevicePackage && slices.Contains(spanFunctions, fn.Name) && args[0].typ.Kind == shape.Span:
		return f.spanCall(fn.Name, args[0], args[1:], pos), true
	}
	return nil, false
}

// exactInSingle lists the functions of package math that have a float32 form in the prelude, and says of each
// whether its result from float32 arguments is itself a float32. That of Sqrt is not, but rounds to the same one.
var exactInSingle = map[string]bool{
	"Abs": true, "Ceil": true, "Copysign": true, "Floor": true, "Round": true, "RoundToEven": true, "Trunc": true, "Sqrt": false,
}

func (f *frame) preludeCall(fn *source.Function, args []value) value {
	pkg := path.Base(fn.Path())
	v := f.helper(pkg, pkg+"::"+fn.Name, fn.Shape(fn.Signature.Results().At(0).Type()), args...)
	if exact, ok := exactInSingle[fn.Name]; ok && !slices.ContainsFunc(args, func(arg value) bool { return !arg.singleExact }) {
		var singles []value
		for _, arg := range args {
			singles = append(singles, value{code: arg.single})
		}
		v.single, v.singleExact = f.helper(pkg, pkg+"::"+fn.Name, float32Type, singles...).code, exact
	}
	if pkg == "math" && fn.Name != "Abs" && !strings.HasSuffix(fn.Name, "bits") {
		f.cost += dear
	}
	if pkg == "bits" && v.typ.Kind == shape.Int {
		v.within = between(0, 8*args[0].typ.Size) // It counts bits.
	}
	return v
}

var spanFunctions = []string{"Len", "At", "Set", "AtomicAdd", "AtomicMin", "AtomicMax", "AtomicCompareAndSwap"}

// spanCall compiles a call of one of the spanFunctions.
func (f *frame) spanCall(name string, span value, args []value, pos token.Pos) []value {
	if !span.frozen {
		span = f.checked(span, pos)
	}
	length := value{code: span.operand() + ".len", typ: shape.GoInt, within: lengths}
	if name == "Len" {
		return []value{length}
	}
	index := f.inRange(args[0], length, pos)
	element := value{code: span.operand() + ".at[" + index.code + "]", typ: span.typ.Elem}
	f.writes = f.writes || name != "At"
	switch {
	case name == "At" && element.typ.Size == 0:
		return []value{f.zero(element.typ, pos)}
	case name == "At":
		return []value{f.snapshot(element, pos)}
	case name == "Set":
		f.store(element, args[1], pos)
		return nil
	}
	f.deps = append(f.deps, cxx.Header("order"))
	return []value{f.snapshot(f.helper("atomic", name, element.typ, slices.Concat([]value{{code: "&" + element.code}}, args[1:])...), pos)}
}
