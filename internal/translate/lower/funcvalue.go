package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// The Callee of a func value's type is one of these.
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
	partial struct {
		mode  HoldMode
		first *shape.Type
	}

	// opaque is a func that vet cannot identify, and assumes to be translatable.
	opaque struct{}

	// absent is a nil func in a struct that the operator holds.
	absent struct{}

	// refused is a func in such a struct that cannot be translated, which matters only if it is called.
	refused struct{ err error }
)

func (c *closure) Key() string {
	key := c.fn.Key()
	for _, capture := range c.captures {
		key += fmt.Sprint(capture.Mode, capture.Type.Key)
	}
	return key
}

func (p *partial) Key() string { return fmt.Sprint(p.mode, p.first.Key) }
func (opaque) Key() string     { return "opaque" }
func (absent) Key() string     { return "absent" }
func (r refused) Key() string  { return r.err.Error() }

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
	return signature.WithCallee(&partial{mode, first}, state)
}

// Opaque returns a stand-in for a func value that only the running program knows. It is for checking, not running.
func Opaque(signature *shape.Type) *shape.Type {
	return signature.WithCallee(opaque{}, shape.EmptyStruct)
}

// Absent returns the type of a nil func.
func Absent(signature *shape.Type) *shape.Type {
	return signature.WithCallee(absent{}, shape.EmptyStruct)
}

// Refused returns the type of a func whose every call is refused with err.
func Refused(signature *shape.Type, err error) *shape.Type {
	return signature.WithCallee(refused{err}, shape.EmptyStruct)
}

// funcValue returns the value of type t whose state has these fields.
func (f *function) funcValue(t *shape.Type, pos token.Pos, fields ...value) value {
	v := f.structOf(t.Elem, fields, pos)
	v.typ = t
	v.uniform = slices.ContainsFunc(fields, value.leadsToTable)
	return v
}

// funcLiteral returns the func value for a literal inside an operator.
func (f *function) funcLiteral(literal *ast.FuncLit) value {
	fn := must(f.fn.Literal(literal))
	f.skipped = append(f.skipped, literal) // It is checked when it is called.
	var captures []Capture
	var fields []value
	for _, v := range fn.FreeVariables() {
		field := f.variable(v, literal.Pos())
		mode := HoldValue
		if f.usage.Of(v).Changes() && !field.immutable || field.typ.Size > copyLimit {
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
	if m.IsAbstract() {
		operand = f.selectPath(operand, m.Path, selector.Sel.Pos())
		return f.funcValue(Method(f.typeOf(selector), m.Direct()), selector.Pos()), []value{operand}
	}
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
	if receiver[0].typ.Kind == shape.Interface {
		f.panicIf(f.compareWithNil(token.EQL, receiver[0], selector.Pos()).code, selector.Pos(), nilDereference)
	}
	return f.funcValue(Partial(f.typeOf(selector), receiver[0].typ, HoldValue, callee.typ), selector.Pos(), callee, receiver[0])
}

// call returns the results of calling a func value.
func (f *function) call(callee value, args []value, pos token.Pos) []value {
	switch c := callee.typ.Callee.(type) {
	case *closure:
		return f.invoke(c, callee, args, pos)
	case *method:
		if c.IsAbstract() {
			return f.callAbstract(f.selectPath(args[0], c.Path, pos), c.Method, callee.typ, args[1:], pos)
		}
		receiver := f.receiver(c.Method, args[0], pos)
		plain := f.funcValue(Closure(callee.typ, must(c.On(receiver.typ, pos))), pos)
		return f.call(plain, slices.Concat([]value{receiver}, args[1:]), pos)
	case *partial:
		first := f.heldValue(callee, 1, c.mode, pos)
		return f.call(f.heldValue(callee, 0, HoldValue, pos), slices.Concat([]value{first}, args), pos)
	case opaque:
		return f.zeros(callee.typ.Results, pos)
	case absent:
		f.panicIf("", pos, nilDereference)
		return f.zeros(callee.typ.Results, pos)
	case refused:
		f.library = "" // The func is the user's, whoever calls it.
		panic(c.err)
	}
	return f.callDynamic(callee, args, pos)
}
