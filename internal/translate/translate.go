// Package translate turns Go functions and types into CUDA C++. It knows no algorithm.
//
// A func value is code and what it holds. Package source finds the code's source, package capture says where the
// held values are, and package lower compiles both to a C++ functor whose fields are those values. What is learnt is
// kept as a plan, so that later calls only copy the values.
//
// A functor is called as f(fault, args...), with a go::Fault&. Where Go would panic, it sets fault.site and returns
// a zero value. Everything here is safe for concurrent use.
package translate

import (
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/lower"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Decl is a C++ type and all that it depends on. The same CUDA has the same pointer, and in every process the same Name.
type Decl = cxx.Decl

// Numbered returns the Decl that has a number.
func Numbered(number int) *Decl { return cxx.Numbered(number) }

// Operator is a translated function.
type Operator struct {
	Decl     *Decl // The functor's type.
	CanFault bool  // False if no path can panic.

	// Total says that it is harmless to call it on any bytes: it cannot panic, holds no Span, and its loops are short.
	Total bool
}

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

func isPlain(t *shape.Type) bool { return t.Problem == "" && t.Holds == 0 }

// Translate returns the functor for the func f, and appends its bytes to state: a positive multiple of 8 of them.
// Once it has met f's code it only copies what f holds. An error wraps errs.Untranslatable.
func Translate(f any, state []byte) (Operator, []byte, error) {
	var room [maxInlineBases]pointer
	p, bases := find(f, needFunctor, room[:0])
	if p.err != nil {
		return Operator{}, state, p.err
	}
	total := !p.functor.CanFault && !p.functor.Roams && len(p.spans) == 0
	return Operator{p.functor.Decl, p.functor.CanFault, total}, p.appendState(state, bases), nil
}

// MayDifferByFusing reports whether the func f may round differently from its translation, because Go fuses
// multiply-adds in this program and f multiplies floats. Dividing counts, since Go may multiply by a reciprocal.
func MayDifferByFusing(f any) bool {
	var room [maxInlineBases]pointer
	p, _ := find(f, needFunctor, room[:0])
	return p.err == nil && p.functor.Scales && GoFuses()
}

// GoFuses reports whether this program was compiled to fuse multiply-adds, as on arm64 and with GOAMD64=v3.
func GoFuses() bool { return squarePlus(1+0x1p-30, -1-0x1p-29) != 0 }

//go:noinline
func squarePlus(x, y float64) float64 { return x*x + y }

// Source returns self-contained CUDA that declares decls, inside namespace go.
func Source(decls ...*Decl) string { return cxx.Source(decls...) }

// FaultError returns the error, which wraps errs.Panic, for a site that a kernel reported.
func FaultError(site uint32) error {
	if p, ok := lower.PanicAt(site); ok {
		return fmt.Errorf("%s:%d: %w: %s", p.File, p.Line, errs.Panic, p.Cause)
	}
	return fmt.Errorf("%w at the unknown site %#x", errs.Panic, site)
}
