package shape

import (
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/cxx"
)

var void = cxx.Builtin("void")

// reference finishes a type whose values refer to other memory.
func reference(t Type) *Type {
	t.Align = Word
	t.Holds |= References
	t.References = []*cxx.Decl{t.Decl}
	for _, part := range t.Parts() {
		t.Holds |= part.Holds & Recursive
	}
	return finish(t)
}

// PointerTo returns *elem.
func PointerTo(elem *Type) *Type {
	return reference(Type{Kind: Pointer, Size: Word, Elem: elem, ID: "*" + elem.ID, Decl: cxx.Apply("Pointer", targetDecl(elem))})
}

// SliceOf returns []elem.
func SliceOf(elem *Type) *Type {
	if elem.Size == 0 && elem.Problem == "" {
		return Unsupported("a slice of elements of size zero", 3)
	}
	return reference(Type{Kind: Slice, Size: 3 * Word, Elem: elem, ID: "[]" + elem.ID, Decl: cxx.Apply("Slice", targetDecl(elem))})
}

// targetDecl returns the C++ type through which a pointer or a slice refers to an elem.
func targetDecl(elem *Type) *cxx.Decl {
	if elem.Holds&(Recursive|Unknown) != 0 {
		return void // A declaration is named after its text, so it cannot mention itself.
	}
	return elem.Decl
}

// Target returns what the pointer or slice t refers to.
func (t *Type) Target() *Type { return t.Elem.Complete() }

// IsErased reports whether the pointer or slice t refers to void in C++, and so needs a cast to be followed.
func (t *Type) IsErased() bool { return targetDecl(t.Elem) == void }

// FuncOf returns a func type.
func FuncOf(params, results []*Type) *Type {
	return reference(Type{
		Kind: Func, Size: Word, Holds: Funcs, Params: params, Results: results,
		ID: "func(" + JoinIDs(params) + ")(" + JoinIDs(results) + ")", Decl: cxx.Builtin("Func"),
	})
}

// JoinIDs returns the IDs of types, with commas between them.
func JoinIDs(types []*Type) string {
	var ids []string
	for _, t := range types {
		ids = append(ids, t.ID)
	}
	return strings.Join(ids, ",")
}

// WithCallee narrows the func type t to the values of one function. Such a value needs no code pointer, so it has the
// layout of state, the struct of the values that it holds.
func (t *Type) WithCallee(callee Callee, state *Type) *Type {
	u := *t
	u.Callee = callee
	u.Elem = state
	u.Size, u.Align = state.Size, state.Align
	u.Holds = Funcs | state.Holds
	u.Decl, u.Problem, u.References = state.Decl, state.Problem, state.References
	return finish(u)
}

// InterfaceOf returns an interface type. Its methods are described only on request, since they may mention it.
func InterfaceOf(names []string, methods func() []Method) *Type {
	id := "interface{" + strings.Join(slices.Sorted(slices.Values(names)), ";") + "}"
	return reference(Type{Kind: Interface, Size: 2 * Word, Methods: methods, ID: id, Decl: cxx.Builtin("Interface")})
}

// FitsInterface reports whether an interface holds a value of type t in its own word, and not by address.
func (t *Type) FitsInterface() bool {
	return t.Kind == Pointer || t.Size <= Word && t.Holds == 0
}

// Pending returns the stand-in for a defined type that is met within its own description. Go allows that only behind a
// reference, whose layout does not depend on it.
func Pending(name Name) *Type {
	return finish(Type{Name: name, Problem: "a recursive type", Align: 1, Holds: Unknown | Recursive | pending})
}

// IsPending reports whether t is a stand-in, or an array or struct that has one.
func (t *Type) IsPending() bool { return t.Holds&pending != 0 }

// CompletedBy returns the pending type t with a function that describes it again, for use once the description that
// met it is finished.
func (t *Type) CompletedBy(describe func() *Type) *Type {
	u := *t
	u.complete = describe
	return &u
}

// Complete returns the real description of a type that may be pending.
func (t *Type) Complete() *Type {
	if t.IsPending() {
		return t.complete()
	}
	return t
}

// IsPlainButForStrings reports whether t is made of numbers, booleans and strings alone, as an element that is only read
// may be.
func (t *Type) IsPlainButForStrings() bool {
	switch {
	case t.Problem != "":
		return false
	case t.Holds == 0:
		return true
	case t.Kind == Array:
		return t.Elem.IsPlainButForStrings()
	case t.Kind == Struct:
		return !slices.ContainsFunc(t.Fields, func(field Field) bool { return !field.Type.IsPlainButForStrings() })
	}
	return t.Kind == String
}
