// Package shape describes Go types in one form, whether they are known from reflection or from source, and gives
// each its C++ type. That depends only on structure, so types that Go can convert between are one type in C++.
package shape

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"unsafe"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/module"
	"github.com/warpvec/warpvec/internal/translate/cxx"
)

// Kind is a class of types.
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

// Contents is a set of things that a type holds, at any depth.
type Contents int

// The contents that need care.
const (
	Funcs      Contents = 1 << iota
	Spans               // device.Span.
	References          // Pointers and slices.
	Unknown             // A type whose size is not known.
)

const (
	// Word is the size of a pointer, and of an int.
	Word = int(unsafe.Sizeof(uintptr(0)))

	// MaxDepth is how many pointers, slices and funcs a description follows. It ends recursive types.
	MaxDepth = 5

	// DevicePackage declares Span.
	DevicePackage = module.Path + "/device"
)

// Type is a Go type, and perhaps something more that is known about one value of it. It is immutable.
type Type struct {
	Kind        Kind
	Name        Name
	Size, Align int
	Holds       Contents

	Elem            *Type // Of an array, span, pointer or slice. Of a func with a Callee, the state that it holds.
	Len             int
	Fields          []Field
	Params, Results []*Type

	Callee   any  // Which function a func value is; nil if that is not known.
	NonNil   bool // Of a pointer.
	ReadOnly bool // Whether a pointer or slice refers to something that must not be written.

	Problem string    // What a GPU cannot hold, such as "a string"; empty if there is nothing.
	Decl    *cxx.Decl // Nil if there is a Problem, or a func with no Callee.
	Key     string    // Equal for equal descriptions.
}

// Name is the name of a defined or predeclared type. It is zero for other types.
type Name struct {
	Package, Name string
	Clause        string  // The name of the package.
	Args          []*Type // Type arguments, which reflection does not give.
	Scope         Scope
}

// Scope says where a type is declared.
type Scope int

// Reflection does not tell a package's type from a function's of the same name.
const (
	Either Scope = iota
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
	GoBool  = Scalar(Bool, 1).Named(Name{Name: "bool"})
	GoInt   = Scalar(Int, Word).Named(Name{Name: "int"})
	Nothing = StructOf()
)

// finish completes a description.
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
		t.Align, t.Decl = t.Elem.Align, cxx.Apply("Complex", t.Elem.Decl)
	default:
		t.Decl = cxx.Builtin(map[Kind]string{Int: "int", Uint: "uint", Float: "float"}[kind] + strconv.Itoa(8*size))
	}
	return finish(t)
}

// Unsupported returns a type of so many words that a GPU cannot hold; what is a phrase such as "a map".
func Unsupported(what string, words int) *Type {
	return finish(Type{Problem: what, Size: words * Word, Align: Word})
}

// Unresolved returns a type of which nothing is known, for the reason that what gives.
func Unresolved(what string) *Type { return finish(Type{Problem: what, Align: 1, Holds: Unknown}) }

// around completes a type that is an instance of a template of the prelude.
func around(t Type, template string, constants ...string) *Type {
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
	return around(t, "Array", strconv.Itoa(n))
}

// SpanOf returns device.Span[elem].
func SpanOf(elem *Type) *Type {
	if elem.Holds&^Unknown != 0 {
		elem = Unsupported("a Span of elements with pointers", 1)
	}
	size, align := unsafe.Sizeof(memory.Span{}), unsafe.Alignof(memory.Span{})
	return around(Type{Kind: Span, Size: int(size), Align: int(align), Holds: Spans, Elem: elem}, "Span")
}

// PointerTo returns *elem.
func PointerTo(elem *Type) *Type {
	return around(Type{Kind: Pointer, Size: Word, Align: Word, Holds: References | elem.Holds&Funcs, Elem: elem}, "Pointer")
}

// SliceOf returns []elem.
func SliceOf(elem *Type) *Type {
	if elem.Size == 0 && elem.Problem == "" {
		return Unsupported("a slice of elements of size zero", 3)
	}
	return around(Type{Kind: Slice, Size: 3 * Word, Align: Word, Holds: References | elem.Holds&Funcs, Elem: elem}, "Slice")
}

// FuncOf returns a func type.
func FuncOf(params, results []*Type) *Type {
	return finish(Type{Kind: Func, Size: Word, Align: Word, Holds: Funcs, Params: params, Results: results})
}

// Calling returns the type of those values of the func type t that are callee, a pointer. Which function they are
// is then known without looking at them, so all that they hold is their state.
func (t *Type) Calling(callee any, state *Type) *Type {
	u := *t
	u.Callee, u.Elem, u.Size, u.Align = callee, state, state.Size, state.Align
	u.Holds, u.Decl, u.Problem = Funcs|state.Holds, state.Decl, state.Problem
	return finish(u)
}

// Named returns t under another name.
func (t *Type) Named(name Name) *Type {
	u := *t
	u.Name = name
	return finish(u)
}

// Qualified returns the pointer or slice type t with what is known about one value.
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
	parts := append(append(append([]*Type(nil), t.Name.Args...), t.Params...), t.Results...)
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
