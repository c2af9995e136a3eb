package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// The Callee of a func value's type is a pointer to one of these.
type (
	// closure is a declared function or a literal. Its state has a field for each capture.
	closure struct {
		fn       *source.Function
		captures []Capture
	}

	// method is a method expression. Its first argument is the receiver, or a value that embeds the receiver.
	method struct{ *source.Method }

	// partial is a partial application: a bound operator or a method value. Its state is a func and a value, and it
	// calls the func with the value as an extra first argument.
	partial struct{ mode HoldMode }

	// opaque is a func that vet cannot identify, and assumes to be translatable. The byte makes its pointers distinct.
	opaque struct{ _ byte }
)

// HoldMode says how a field of a func value's state represents a captured or bound value.
type HoldMode int

// The modes.
const (
	HoldValue   HoldMode = iota // The field is a copy of the value.
	HoldPointee                 // The value is a pointer to host memory, and the field is a copy of what it points to.
	holdAddress                 // The field points to a variable. Only literals inside an operator use this.
)

// Capture is a variable that a literal captures.
type Capture struct {
	Var  *types.Var
	Type *shape.Type // The type of the field in the state.
	Mode HoldMode
}

// Closure returns the type of the func values that call fn. Their state is a struct of the captures.
func Closure(signature *shape.Type, fn *source.Function, captures ...Capture) *shape.Type {
	var fields []shape.Field
	for _, capture := range captures {
		fields = append(fields, shape.Field{Name: capture.Var.Name(), Type: capture.Type})
	}
	return signature.WithCallee(&closure{fn, captures}, shape.StructOf(fields...))
}

// Method returns the type of a method expression.
func Method(signature *shape.Type, m *source.Method) *shape.Type {
	return signature.WithCallee(&method{m}, shape.EmptyStruct)
}

// Partial returns the type of a bound operator or a method value, which calls the func rest with first as its first
// argument. Its state is a struct of rest and first.
func Partial(signature, first *shape.Type, mode HoldMode, rest *shape.Type) *shape.Type {
	state := shape.StructOf(shape.Field{Name: "func", Type: rest}, shape.Field{Name: "bound", Type: first})
	return signature.WithCallee(&partial{mode}, state)
}

// Opaque returns a stand-in for a func value that only the running program knows. It is for checking, not running.
func Opaque(signature *shape.Type) *shape.Type {
	return signature.WithCallee(&opaque{}, shape.EmptyStruct)
}

// heldValue returns the captured or bound value that field i of callee's state represents.
func (f *function) heldValue(callee value, i int, mode HoldMode, pos token.Pos) value {
	callee.typ = callee.typ.Elem
	field := f.field(callee, i, pos)
	switch mode {
	case HoldPointee:
		field.readOnly = true
		return f.addressOf(field, pos)
	case holdAddress:
		return f.dereference(field, pos)
	}
	return field
}

// funcValue returns the value of type t whose state has these fields.
func (f *function) funcValue(t *shape.Type, pos token.Pos, fields ...value) value {
	v := f.structOf(t.Elem, fields, pos)
	v.typ = t
	return v
}

// copyLimit is the size in bytes up to which a literal inside an operator captures an unchanging variable by value.
const copyLimit = 64

// funcLiteral returns the func value for a literal inside an operator.
func (f *function) funcLiteral(literal *ast.FuncLit) value {
	fn := must(f.fn.Literal(literal))
	var captures []Capture
	var fields []value
	for _, v := range fn.FreeVariables() {
		field := f.variable(v, literal.Pos())
		mode := HoldValue
		if f.usage.Of(v).Changes() || field.typ.Size > copyLimit {
			field = f.addressOf(field, literal.Pos())
			mode = holdAddress
		}
		captures = append(captures, Capture{v, field.typ, mode})
		fields = append(fields, field)
	}
	return f.funcValue(Closure(f.typeOf(literal), fn, captures...), literal.Pos(), fields...)
}

// selectMethod returns the method that selector names, as a func that takes the receiver first. For x.M it also returns
// the receiver, and for T.M it returns none.
func (f *function) selectMethod(selector *ast.SelectorExpr) (callee value, receiver []value) {
	static := f.typeOf(selector.X)
	if static.Kind == shape.Other {
		f.typeName(static, selector.Pos())
	}
	m := must(f.fn.Selected(selector, static))
	if f.fn.Selections[selector].Kind() == types.MethodExpr {
		return f.funcValue(Method(f.typeOf(selector), m), selector.Pos()), nil
	}
	operand := f.expr(selector.X)
	operand.typ = operand.typ.Named(static.Name)
	operand = f.receiver(m, operand, selector.Sel.Pos())
	fn := must(m.On(operand.typ, selector.Sel.Pos()))
	return f.funcValue(Closure(f.typeOf(selector), fn), selector.Pos()), []value{operand}
}

// receiver returns the receiver of m, given the operand v of the selector. It selects embedded fields, and takes an
// address or dereferences as Go does implicitly.
func (f *function) receiver(m *source.Method, v value, pos token.Pos) value {
	v = f.selectPath(v, m.Path, pos)
	switch isPointer := v.typ.Kind == shape.Pointer; {
	case m.ByPointer() && !isPointer:
		return f.addressOf(v, pos)
	case !m.ByPointer() && isPointer:
		return f.dereference(v, pos)
	}
	return v
}

// methodValue returns a method expression, or a method with its receiver bound.
func (f *function) methodValue(selector *ast.SelectorExpr) value {
	callee, receiver := f.selectMethod(selector)
	if receiver == nil {
		return callee
	}
	return f.funcValue(Partial(f.typeOf(selector), receiver[0].typ, HoldValue, callee.typ), selector.Pos(), callee, receiver[0])
}

// call returns the results of calling a func value.
func (f *function) call(callee value, args []value, pos token.Pos) []value {
	switch c := callee.typ.Callee.(type) {
	case *closure:
		return f.invoke(c, callee, args, pos)
	case *method:
		receiver := f.receiver(c.Method, args[0], pos)
		plain := f.funcValue(Closure(callee.typ, must(c.On(receiver.typ, pos))), pos)
		return f.call(plain, slices.Concat([]value{receiver}, args[1:]), pos)
	case *partial:
		first := f.heldValue(callee, 1, c.mode, pos)
		return f.call(f.heldValue(callee, 0, HoldValue, pos), slices.Concat([]value{first}, args), pos)
	case *opaque:
		var results []value
		for _, t := range callee.typ.Results {
			results = append(results, f.zero(t, pos))
		}
		return results
	}
	f.refuse(pos, funcAdvice, "a call of a func value that is not always the same function")
	return nil
}

// HeldType returns the type of the field that represents a captured or bound value of type t, and how it does so.
func HeldType(t *shape.Type) (*shape.Type, HoldMode) {
	if t.Kind == shape.Pointer {
		return t.Elem, HoldPointee
	}
	return t, HoldValue
}

// CheckHeld refuses a type from HeldType that cannot be a kernel argument. what is a phrase that names the value.
func CheckHeld(t *shape.Type, what string, pos token.Pos) error {
	const fieldsAdvice = "use copies of only the fields that the operator needs, with a device.Span for a slice"
	switch {
	case t.Name.Package == shape.DevicePackage && t.Name.Name == "Vector":
		return source.Refuse(pos, "call its Span method outside the operator, and use that", "%s is a vector", what)
	case t.Kind == shape.Struct && t.Holds&shape.References != 0:
		return source.Refuse(pos, fieldsAdvice, "%s holds a slice or a pointer", what)
	case t.Kind == shape.Struct && t.Problem != "":
		return source.Refuse(pos, fieldsAdvice, "%s holds %s", what, t.Problem)
	case t.Holds&shape.References != 0:
		return source.Refuse(pos, "use an array, or copy it to a vector and use a device.Span",
			"%s is or holds a slice or a pointer", what)
	case t.Problem != "":
		return source.Refuse(pos, valueAdvice, "%s is or holds %s", what, t.Problem)
	}
	return nil
}
