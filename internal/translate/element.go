package translate

import (
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// CheckElement returns an error that wraps errs.ElementType if t holds pointers, as a string does, and so cannot be stored.
func CheckElement(t reflect.Type) error {
	if isPlain(shape.Of(t)) {
		return nil
	}
	if _, err := Type(t); err != nil {
		return err
	}
	what := t.String()
	if path, _ := offendingField(t, isPlain); path != "" {
		what = fmt.Sprintf("field %s of %v", path[1:], t)
	}
	return fmt.Errorf("%w: %s holds a pointer, so a string can be read from a range but not stored; "+
		"keep strings in a column with strvec.Collect, or turn them into numbers with strvec.Encode", errs.ElementType, what)
}

// Type returns the C++ type of the element type t, which may hold strings. It has Go's size and offsets, and T{} is Go's
// zero value.
func Type(t reflect.Type) (*Decl, error) {
	if described := shape.Of(t); described.IsPlainButForStrings() {
		return described.Decl, nil
	}
	if path, field := offendingField(t, (*shape.Type).IsPlainButForStrings); path != "" {
		return nil, fmt.Errorf("%w: field %s of %v is a %v, which holds a pointer; use an array or an index", errs.ElementType, path[1:], t, field)
	}
	return nil, fmt.Errorf("%w: %v holds a pointer; use numbers, booleans, and arrays and structs of these", errs.ElementType, t)
}

// offendingField returns the path, as in ".a.b", and the type of the first field of t that is not allowed.
func offendingField(t reflect.Type, isAllowed func(*shape.Type) bool) (string, reflect.Type) {
	switch shape.Of(t).Kind {
	case shape.Array:
		return offendingField(t.Elem(), isAllowed)
	case shape.Struct:
		for field := range t.Fields() {
			if !isAllowed(shape.Of(field.Type)) {
				rest, culprit := offendingField(field.Type, isAllowed)
				return "." + field.Name + rest, culprit
			}
		}
	}
	return "", t
}

// isPlain reports whether t can be an element: it is made of numbers and booleans alone.
func isPlain(t *shape.Type) bool { return t.Problem == "" && t.Holds == 0 }
