package translate

import (
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// CheckElement returns an error that wraps errs.ElementType if t holds pointers.
func CheckElement(t reflect.Type) error {
	_, err := Type(t)
	return err
}

// Type returns the C++ type of the element type t. It has Go's size and offsets, and T{} is Go's zero value.
func Type(t reflect.Type) (*Decl, error) {
	if described := shape.Of(t); isPlain(described) {
		return described.Decl, nil
	}
	if path, field := offendingField(t); path != "" {
		return nil, fmt.Errorf("%w: field %s of %v is a %v, which holds a pointer; use an array or an index", errs.ElementType, path[1:], t, field)
	}
	return nil, fmt.Errorf("%w: %v holds a pointer; use numbers, booleans, and arrays and structs of these", errs.ElementType, t)
}

// offendingField returns the path, as in ".a.b", and the type of the first field of t that an element cannot have.
func offendingField(t reflect.Type) (string, reflect.Type) {
	switch shape.Of(t).Kind {
	case shape.Array:
		return offendingField(t.Elem())
	case shape.Struct:
		for field := range t.Fields() {
			if !isPlain(shape.Of(field.Type)) {
				rest, culprit := offendingField(field.Type)
				return "." + field.Name + rest, culprit
			}
		}
	}
	return "", t
}

// isPlain reports whether t can be an element: it is made of numbers and booleans alone.
func isPlain(t *shape.Type) bool { return t.Problem == "" && t.Holds == 0 }
