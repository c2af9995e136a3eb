// Package shape describes Go types in one form, whether they come from reflect or from go/types, and gives each its C++
// type. The C++ type depends only on structure, so types that Go can convert between are one type in C++.
//
// A description can also carry facts about one value, such as which function a func is, or that a pointer is not nil.
// Package lower compiles a function once for each combination of descriptions, so such facts hold inside it.
//
// Descriptions are trees. Where a recursive type refers to itself, they have a stand-in: see [Pending].
package shape

import (
	"cmp"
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
	String
	Interface
)

// Contents is a set of flags for what a type contains, at any depth.
type Contents int

// The contents that keep a value from being plain data.
const (
	Funcs      Contents = 1 << iota
	Spans               // device.Span.
	References          // Pointers, slices, strings, interfaces, and funcs that have no Callee.
	Opaque              // A map, a channel or the like, whose size is all that is known.
	Unknown             // A type whose size is not known.
	Recursive           // A type that refers to itself. This flag alone also passes through references.
	pending             // The stand-in that Pending returns.
)

const (
	// Word is the size of a pointer, and of an int.
	Word = int(unsafe.Sizeof(uintptr(0)))

	// DevicePackage declares Span.
	DevicePackage = module.Path + "/device"

	// TextPackage has one function, which reads a Span as a string.
	TextPackage = module.Path + "/internal/text"
)

// Type describes a Go type, and perhaps facts about one value of it. It is immutable.
type Type struct {
	Kind        Kind
	Name        Name
	Size, Align int
	Holds       Contents

	// Elem is the element of an array or Span, the part of a complex, or a func's state. For a pointer or a slice, use
	// Target.
	Elem            *Type
	Len             int // The length of an array.
	Fields          []Field
	Params, Results []*Type
	Methods         func() []Method // Those of an interface. It is nil if they are not known.

	Callee   Callee // Which function a func value is, or nil if that is not known: see WithCallee.
	NonNil   bool   // Whether a pointer is known not to be nil.
	ReadOnly bool   // Whether a pointer or slice is known to refer to something that never changes.

	Problem string    // Why an operator cannot use such a value, as in "a map", or "" if it can.
	Decl    *cxx.Decl // The C++ type. It is nil if the size is not known.

	ID         string      // The type as Go would spell it with import paths. Identical types have the same ID.
	Key        string      // A hash that is equal for equal descriptions.
	Callees    string      // The keys of all the Callees in it, or "" if it has none.
	References []*cxx.Decl // The C++ types of the references in it, each once.

	unnamedID string       // The ID that it has without its name.
	complete  func() *Type // Set in a type that holds a stand-in: see Pending.
}

// Callee identifies a function. Package lower makes and describes them.
type Callee interface{ Key() string }

// Method is a method of an interface.
type Method struct {
	Package, Name string // Package is "" for an exported name.
	Signature     *Type
}

// Name is the name of a defined or predeclared type. It is zero for other types.
type Name struct {
	Package, Name string
	PackageName   string  // As in the package clause. Package is the import path.
	Args          []*Type // Type arguments, which reflection does not give.
	Suffix        string  // What tells it from other types of this name: its type arguments, or where it is declared.
	Scope         Scope
}

// String returns the ID of the type that has this name.
func (n Name) String() string {
	if n.Package == "" {
		return n.Name
	}
	return n.Package + "." + n.Name + n.Suffix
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
	GoByte      = Scalar(Uint, 1).Named(Name{Name: "uint8"})
	GoRune      = Scalar(Int, 4).Named(Name{Name: "int32"})
	GoString    = reference(Type{Kind: String, Size: 2 * Word, Decl: cxx.Builtin("String")}).Named(Name{Name: "string"})
	EmptyStruct = StructOf()
)

// finish sets the fields that follow from the others.
func finish(t Type) *Type {
	switch {
	case t.Holds&Unknown != 0:
		t.Decl = nil
	case t.Size == 0:
		t.Decl = cxx.Builtin("Empty")
	}
	t.unnamedID = cmp.Or(t.unnamedID, t.ID)
	t.ID = cmp.Or(t.Name.String(), t.unnamedID)
	t.Callees = ""
	if t.Callee != nil {
		t.Callees = t.Callee.Key()
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%d %d %q %d %q %t %t %q", t.Kind, t.Size, t.ID, t.Name.Scope, t.Callees, t.NonNil, t.ReadOnly, t.Problem)
	for i, part := range t.Parts() {
		fmt.Fprint(hash, part.Key)
		if part.Callees != "" && (part == t.Elem || t.Kind == Struct) {
			t.Callees += fmt.Sprintf("(%d %s)", i-len(t.Name.Args), part.Callees)
		}
	}
	if len(t.Callees) > sha256.Size { // Nested funcs would make it grow exponentially.
		sum := sha256.Sum256([]byte(t.Callees))
		t.Callees = string(sum[:])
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
	t.ID = t.Decl.Short
	return finish(t)
}

// Unsupported returns a type that an operator cannot use, with its size in words. what is a phrase such as "a map". An
// operator can still use the other fields of a struct that has one.
func Unsupported(what string, words int) *Type {
	decl := cxx.Builtin(fmt.Sprintf("Opaque<%d>", words))
	return finish(Type{Problem: what, Size: words * Word, Align: Word, Holds: Opaque, Decl: decl, ID: what})
}

// Unresolved returns a type of which nothing is known, not even its size. what is a phrase for a refusal.
func Unresolved(what string) *Type {
	return finish(Type{Problem: what, Align: 1, Holds: Unknown, ID: UnresolvedID})
}

// UnresolvedID stands for an Unresolved type in an ID.
const UnresolvedID = "?"

// ArrayOf returns [n]elem.
func ArrayOf(n int, elem *Type) *Type {
	t := Type{Kind: Array, Size: n * elem.Size, Align: elem.Align, Elem: elem, Len: n, ID: fmt.Sprintf("[%d]%s", n, elem.ID)}
	if n == 0 && elem.Holds&Unknown == 0 { // It holds nothing, even as [0]func().
		return finish(t)
	}
	t.Holds, t.Problem, t.References = elem.Holds, elem.Problem, elem.References
	if elem.Decl != nil {
		t.Decl = cxx.Apply("Array", elem.Decl, strconv.Itoa(n))
	}
	return finish(t)
}

// SpanOf returns device.Span[elem].
func SpanOf(elem *Type) *Type {
	size, align := unsafe.Sizeof(memory.Span{}), unsafe.Alignof(memory.Span{})
	t := Type{Kind: Span, Size: int(size), Align: int(align), Holds: Spans, Elem: elem, Problem: elem.Problem}
	if elem.Holds&^Unknown != 0 {
		t.Problem = "a Span of elements with pointers"
	}
	t.Decl = cxx.Apply("Span", cmp.Or(elem.Decl, void))
	return finish(t)
}

// Named returns t under another name.
func (t *Type) Named(name Name) *Type {
	u := *t
	u.Name = name
	return finish(u)
}

// Qualified returns the pointer or slice type t with these facts about one value of it.
func (t *Type) Qualified(nonNil, readOnly bool) *Type {
	if t.NonNil == nonNil && t.ReadOnly == readOnly {
		return t
	}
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
