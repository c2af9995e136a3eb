// Package translate turns Go functions and types into CUDA C++.
package translate

import (
	"reflect"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
)

// Decl is a C++ type and all that it depends on.
type Decl struct{ Name string }

// Operator is a translated function.
type Operator struct {
	Decl     *Decl
	CanFault bool
	Spans    []memory.SpanUse
}

// CheckElement reports whether t can be an element.
func CheckElement(t reflect.Type) error { return nil }

// Type returns the C++ type for t.
func Type(t reflect.Type) (*Decl, error) { return nil, errs.ElementType }

// Translate translates f.
func Translate(f any, state []byte) (Operator, []byte, error) {
	return Operator{}, state, errs.Untranslatable
}

// Spans returns the Spans that f holds.
func Spans(f any) []memory.SpanUse { return nil }

// Source returns the text of decls.
func Source(decls ...*Decl) string { return "" }

// FaultError describes a fault.
func FaultError(site uint32) error { return errs.Panic }
