package lower

import (
	"fmt"
	"go/token"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// HoldMode says how a field of a func value's state represents a captured or bound value.
type HoldMode int

// The modes.
const (
	HoldValue       HoldMode = iota // The field is a copy of the value.
	HoldPointee                     // The value is a pointer to host memory, and the field is a copy of what it points to.
	HoldText                        // The value is a string, and the field has the type that HeldText returns.
	HoldTextPointee                 // The value points to a string, and the field is as for HoldText.
	holdAddress                     // The field points to a variable. Only literals inside an operator use this.
)

// HeldText returns the type of the field that represents a string of type t: its length, and then room for its bytes.
// A first field, of size zero, remembers t.
func HeldText(t *shape.Type, room int) *shape.Type {
	return shape.StructOf(
		shape.Field{Name: "type", Type: shape.ArrayOf(0, t)},
		shape.Field{Name: "len", Type: shape.GoInt},
		shape.Field{Name: "bytes", Type: shape.ArrayOf(room, shape.GoByte)},
	)
}

// heldValue returns the captured or bound value that field i of callee's state represents.
func (f *function) heldValue(callee value, i int, mode HoldMode, pos token.Pos) value {
	callee.typ = callee.typ.Elem
	field := f.field(callee, i, pos)
	switch mode {
	case HoldPointee:
		pointer := f.addressOf(f.held(field, pos), pos)
		pointer.immutable = true
		return pointer
	case HoldText:
		return f.heldText(field, pos)
	case HoldTextPointee:
		return f.addressOf(f.held(f.heldText(field, pos), pos), pos)
	case holdAddress:
		return f.dereference(field, pos)
	}
	return field
}

// heldText returns the string that a field of the type HeldText represents.
func (f *function) heldText(field value, pos token.Pos) value {
	field = f.held(field, pos)
	bytes := f.field(field, 2, pos)
	text := reference(fmt.Sprintf("String{%s.at, %s}", bytes.code, f.field(field, 1, pos).code), field.typ.Fields[0].Type.Elem, field.in)
	text.immutable, text.uniform = true, field.uniform
	return text.withCapacity(bytes.typ.Len)
}

// HeldType returns the type of the field that represents a captured or bound value of type t, and how it does so. For a
// string it returns the string's type, since the field depends on the value's length.
func HeldType(t *shape.Type) (*shape.Type, HoldMode) {
	switch {
	case t.Kind == shape.String:
		return t, HoldText
	case t.Kind == shape.Pointer && t.Target().Kind == shape.String:
		return t.Target(), HoldTextPointee
	case t.Kind == shape.Pointer:
		return t.Target(), HoldPointee
	}
	return t, HoldValue
}

// CheckHeld refuses a type from HeldType that cannot be a kernel argument. what is a phrase that names the value. A
// struct may have any fields, and is refused only when the operator uses one that leads to the host's memory.
func CheckHeld(t *shape.Type, what string, pos token.Pos) error {
	switch {
	case t.Name.Package == shape.DevicePackage && t.Name.Name == "Vector":
		return source.Refuse(pos, "call its Span method outside the operator, and use that", "%s is a vector", what)
	case t.Kind == shape.Struct && t.Problem != "":
		return source.Refuse(pos, "use copies of only the fields that the operator needs, with a device.Span for a slice",
			"%s holds %s", what, t.Problem)
	case t.Problem != "":
		return source.Refuse(pos, valueAdvice, "%s is or holds %s", what, t.Problem)
	case t.Kind == shape.Interface:
		return source.Refuse(pos, "capture the concrete value", "%s is an interface", what)
	case t.Kind == shape.Slice || t.Kind == shape.Pointer:
		return source.Refuse(pos, "use an array, or copy it to a vector and use a device.Span", "%s is or holds a slice or a pointer", what)
	}
	return nil
}
