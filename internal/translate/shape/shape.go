// Package shape describes Go types in one form, whether they come from reflect or from go/types, and gives each its C++
// type. The C++ type depends only on structure, so types that Go can convert between are one type in C++.
//
// A description can also carry facts about one value, such as which function a func is, or that a pointer is not nil.
// Package lower compiles a function once for each combination of descriptions, so such facts hold inside it.
package shape

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"unsafe"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/module"
	"github.com/warpvec/warpvec/internal/translate/cxx"
)

// Kind is the outermost structure of a type, like reflect.Kind but without sizes.
type Kind int

// The kinds. Other is every type that a GPU cannot hold.
const (
	Other Kind = iota
	Bool
	Int
	Uint
	Float
	Complex
	Array
	Struct
	Span
	Pointer
	Slice
	Func
)

// Contents is a set of flags for what a type contains, at any depth.
type Contents int

// The contents that keep a value from being plain data.
const (
	Funcs      Contents = 1 << iota
	Spans               // device.Span.
	References          // Pointers and slices.
	Unknown             // A type whose size is not known.
)

const (
	// Word is the size of a pointer, and of an int.
	Word = int(unsafe.Sizeof(uintptr(0)))

	// MaxDepth is how many pointers, slices and funcs a description follows. It cuts off recursive types.
	MaxDepth = 5

	// DevicePackage declares Span.
	DevicePackage = module.Path + "/device"
)

// Type describes a Go type, and perhaps facts about one value of it. It is immutable.
type Type struct {
	Kind        Kind
	Name        Name
	Size, Align int
	Holds       Contents

	Elem            *Type // The element of an array, Span, pointer or slice; the part of a complex; a func's state.
	Len             int   // The length of an array.
	Fields          []Field
	Params, Results []*Type

	Callee   any  // Which function a func value is, or nil if that is not known: see WithCallee.
	NonNil   bool // Whether a pointer is known not to be nil.
	ReadOnly bool // Whether a pointer or slice refers to something that must not be written.

	Problem string    // The part that a GPU cannot hold, such as "a string", or "" if there is none.
	Decl    *cxx.Decl // The C++ type. It is nil if there is a Problem, or a func with no Callee.
	Key     string    // A hash that is equal for equal descriptions.
}

// Name is the name of a defined or predeclared type. It is zero for other types.
type Name struct {
	Package, Name string
	PackageName   string  // As in the package clause. Package is the import path.
	Args          []*Type // Type arguments, which reflection does not give.
	Scope         Scope
}

// Scope says where a type is declared.
type Scope int

// The scopes. Reflection gives UnknownScope, as it does not tell a package-level type from a local one of the same
// name.
const (
	UnknownScope Scope = iota
	Global
	Local
)

// Field is a field of a struct.
type Field struct {
	Name     string
	Type     *Type
	Embedded bool
	Offset   int    // Set by StructOf.
	Member   string // The name in C++, set by StructOf; empty if the size is zero.
}

// Types that the translator itself needs.
var (
	GoBool      = Scalar(Bool, 1).Named(Name{Name: "bool"})
	GoInt       = Scalar(Int, Word).Named(Name{Name: "int"})
	EmptyStruct = StructOf()
)

// finish sets the Key of a description, and the Decl of one that has a Problem or no size.
func finish(t Type) *Type {
	switch {
	case t.Problem != "":
		t.Decl = nil
	case t.Size == 0:
		t.Decl = cxx.Builtin("Empty")
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%d %d %d %q %q %d %p %t %t %q", t.Kind, t.Size, t.Len, t.Name.Package, t.Name.Name,
		t.Name.Scope, t.Callee, t.NonNil, t.ReadOnly, t.Problem)
	for _, group := range [][]*Type{t.Name.Args, t.Params, t.Results} {
		for _, part := range group {
			fmt.Fprint(hash, part.Key)
		}
		fmt.Fprint(hash, ";")
	}
	for _, field := range t.Fields {
		fmt.Fprint(hash, field.Name, field.Embedded, field.Type.Key)
	}
	if t.Elem != nil {
		fmt.Fprint(hash, t.Elem.Key)
	}
	t.Key = string(hash.Sum(nil))
	return &t
}

// Scalar returns the boolean or numeric type of a size in bytes.
func Scalar(kind Kind, size int) *Type {
	t := Type{Kind: kind, Size: size, Align: min(size, Word)}
	switch kind {
	case Bool:
		t.Decl = cxx.Builtin("bool")
	case Complex:
		t.Elem = Scalar(Float, size/2)
		t.Align = t.Elem.Align
		t.Decl = cxx.Apply("Complex", t.Elem.Decl)
	default:
		t.Decl = cxx.Builtin(map[Kind]string{Int: "int", Uint: "uint", Float: "float"}[kind] + strconv.Itoa(8*size))
	}
	return finish(t)
}

// Unsupported returns a type that a GPU cannot hold, with its size in words. what is a phrase such as "a map".
func Unsupported(what string, words int) *Type {
	return finish(Type{Problem: what, Size: words * Word, Align: Word})
}

// Unresolved returns a type of which nothing is known, not even its size. what is a phrase for a refusal.
func Unresolved(what string) *Type { return finish(Type{Problem: what, Align: 1, Holds: Unknown}) }

// fromTemplate finishes a type whose C++ is a template of the prelude, applied to t.Elem and any constants.
func fromTemplate(t Type, template string, constants ...string) *Type {
	t.Problem = t.Elem.Problem
	if t.Elem.Decl != nil {
		t.Decl = cxx.Apply(template, t.Elem.Decl, constants...)
	}
	return finish(t)
}

// ArrayOf returns [n]elem.
func ArrayOf(n int, elem *Type) *Type {
	t := Type{Kind: Array, Size: n * elem.Size, Align: elem.Align, Holds: elem.Holds, Elem: elem, Len: n}
	if n == 0 && elem.Holds&Unknown == 0 { // It holds nothing, even as [0]func().
		t.Holds = 0
		return finish(t)
	}
	return fromTemplate(t, "Array", strconv.Itoa(n))
}

// SpanOf returns device.Span[elem].
func SpanOf(elem *Type) *Type {
	if elem.Holds&^Unknown != 0 {
		elem = Unsupported("a Span of elements with pointers", 1)
	}
	size, align := unsafe.Sizeof(memory.Span{}), unsafe.Alignof(memory.Span{})
	return fromTemplate(Type{Kind: Span, Size: int(size), Align: int(align), Holds: Spans, Elem: elem}, "Span")
}

// PointerTo returns *elem.
func PointerTo(elem *Type) *Type {
	return fromTemplate(Type{Kind: Pointer, Size: Word, Align: Word, Holds: References | elem.Holds&Funcs, Elem: elem}, "Pointer")
}

// SliceOf returns []elem.
func SliceOf(elem *Type) *Type {
	if elem.Size == 0 && elem.Problem == "" {
		return Unsupported("a slice of elements of size zero", 3)
	}
	return fromTemplate(Type{Kind: Slice, Size: 3 * Word, Align: Word, Holds: References | elem.Holds&Funcs, Elem: elem}, "Slice")
}

// FuncOf returns a func type.
func FuncOf(params, results []*Type) *Type {
	return finish(Type{Kind: Func, Size: Word, Align: Word, Holds: Funcs, Params: params, Results: results})
}

// WithCallee narrows the func type t to the values of one function. callee is a pointer that identifies the function,
// and that only package lower looks into. Such a value needs no code pointer, so it has the layout of state, the struct
// of the values that it holds.
func (t *Type) WithCallee(callee any, state *Type) *Type {
	u := *t
	u.Callee = callee
	u.Elem = state
	u.Size, u.Align = state.Size, state.Align
	u.Holds = Funcs | state.Holds
	u.Decl, u.Problem = state.Decl, state.Problem
	return finish(u)
}

// Named returns t under another name.
func (t *Type) Named(name Name) *Type {
	u := *t
	u.Name = name
	return finish(u)
}

// Qualified returns the pointer or slice type t with these facts about one value of it.
func (t *Type) Qualified(nonNil, readOnly bool) *Type {
	u := *t
	u.NonNil, u.ReadOnly = nonNil, readOnly
	return finish(u)
}

// IsInteger reports whether t is a signed or unsigned integer.
func (t *Type) IsInteger() bool { return t.Kind == Int || t.Kind == Uint }

// IsAggregate reports whether t is made of other values, and so may be large.
func (t *Type) IsAggregate() bool {
	return t.Kind == Array || t.Kind == Struct || t.Kind == Func || t.Kind == Span
}

// Parts returns the types that t is made of.
func (t *Type) Parts() []*Type {
	parts := slices.Concat(t.Name.Args, t.Params, t.Results)
	for _, field := range t.Fields {
		parts = append(parts, field.Type)
	}
	if t.Elem != nil {
		parts = append(parts, t.Elem)
	}
	return parts
}

// AlignUp rounds offset up to a multiple of align.
func AlignUp(offset, align int) int { return (offset + align - 1) / align * align }
