package lower

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/pointsto"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// omitted stands for a field or element that a literal leaves zero. It is written out even at the end of a list, where
// C++ does not require it, because in a nested literal NVRTC 13.0 leaves the missing parts uninitialised.
var omitted = value{code: "{}"}

func (f *function) composite(e *ast.CompositeLit) value {
	t := f.typeOf(e)
	if t.Kind == shape.Pointer { // It is an element of another literal, with its &T elided.
		return f.addressOf(f.allocate(f.compositeOf(t.Target(), e), e.Pos()), e.Pos())
	}
	return f.compositeOf(t, e)
}

func (f *function) compositeOf(t *shape.Type, e *ast.CompositeLit) value {
	f.typeName(t, e.Pos())
	parts := slices.Repeat([]value{omitted}, len(t.Fields))
	next := 0
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			next = f.keyIndex(t, pair.Key)
			element = pair.Value
		}
		for len(parts) <= next {
			parts = append(parts, omitted)
		}
		parts[next] = f.expr(element)
		next++
	}
	switch t.Kind {
	case shape.Struct:
		return f.structOf(f.withCallees(t, parts, e.Pos()), parts, e.Pos())
	case shape.Array:
		return f.arrayOf(t, parts, e.Pos())
	case shape.Slice:
		return f.sliceOf(t, parts, e.Pos())
	}
	return f.zero(t, e.Pos())
}

// keyIndex returns the index of the field or element that a key in a literal of type t names.
func (f *function) keyIndex(t *shape.Type, key ast.Expr) int {
	if t.Kind == shape.Struct {
		name := key.(*ast.Ident).Name
		i := slices.IndexFunc(t.Fields, func(field shape.Field) bool { return field.Name == name })
		if i < 0 {
			f.refuse(key.Pos(), "set it in a literal of the embedded struct", "the promoted field %s as a key", name)
		}
		return i
	}
	index, _ := constant.Int64Val(f.expr(key).constant)
	if index > maxValueSize {
		f.refuse(key.Pos(), "keep it in a vector and use a device.Span", "a literal of more than %d elements", maxValueSize)
	}
	return int(index)
}

// withCallees returns the struct type t, with each field that holds funcs narrowed to the type of its value in parts.
func (f *function) withCallees(t *shape.Type, parts []value, pos token.Pos) *shape.Type {
	if t.Holds&shape.Funcs == 0 || f.dynamicFields {
		return t
	}
	fields := slices.Clone(t.Fields)
	for i, field := range fields {
		if t := parts[i].typ; t != nil && t.Callees != "" && field.Type.Holds&shape.Funcs != 0 {
			fields[i].Type = f.coerceInitial(parts[i], field.Type, source.Use{}, pos).typ
		}
	}
	return shape.StructOf(fields...).Named(t.Name)
}

// initializer returns the C++ that initialises a field or element of type t with part. It notes in whole what part may
// point to.
func (f *function) initializer(whole *value, part value, t *shape.Type, pos token.Pos) string {
	if part.code == omitted.code {
		return part.code
	}
	part = f.coerce(part, t, pos)
	whole.refs = pointsto.Merge(whole.refs, f.refsOf(part))
	return part.code
}

func (f *function) structOf(t *shape.Type, fields []value, pos token.Pos) value {
	v := value{typ: t}
	var members []string
	for _, member := range t.Members() {
		if member.Padding > 0 {
			members = append(members, omitted.code)
		} else {
			members = append(members, f.initializer(&v, fields[member.Field], t.Fields[member.Field].Type, pos))
		}
	}
	v.code = fmt.Sprintf("%s{%s}", f.typeName(t, pos), strings.Join(members, ", "))
	return v
}

func (f *function) arrayOf(t *shape.Type, elements []value, pos token.Pos) value {
	v := f.zero(t, pos)
	if len(elements) == 0 || t.Size == 0 {
		return v
	}
	codes := slices.Repeat([]string{omitted.code}, t.Len)
	for i, element := range elements {
		codes[i] = f.initializer(&v, element, t.Elem, pos)
	}
	v.code = fmt.Sprintf("%s{{%s}}", t.Decl.Short, strings.Join(codes, ", "))
	return v
}

// sliceOf returns a slice of a new array of the elements.
func (f *function) sliceOf(t *shape.Type, elements []value, pos token.Pos) value {
	name := f.typeName(t, pos)
	array := f.allocate(f.arrayOf(shape.ArrayOf(max(len(elements), 1), t.Target()), elements, pos), pos)
	code := fmt.Sprintf("%s{%s, %d, %[3]d}", name, f.firstElement(array), len(elements))
	return reference(code, t, array.in).withCapacity(len(elements))
}
