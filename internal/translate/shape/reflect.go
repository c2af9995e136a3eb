package shape

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

var described sync.Map // From reflect.Type to *Type.

// Of describes t.
func Of(t reflect.Type) *Type { return of(t, nil) }

// of describes t, which is a part of the defined types in open.
func of(t reflect.Type, open []reflect.Type) *Type {
	if known, ok := described.Load(t); ok {
		return known.(*Type)
	}
	var result *Type
	switch name := nameOf(t); {
	case name.Name == "":
		result = underlying(t, open)
	case slices.Contains(open, t):
		result = Pending(name)
	case name.Package == DevicePackage && name.Name == "Span":
		// Reflection gives no type arguments, so a Span's first field is an empty array of pointers to its element.
		result = SpanOf(of(t.Field(0).Type.Elem().Elem(), append(open, t))).Named(name)
	default:
		result = underlying(t, append(open, t)).Named(name)
	}
	if result.IsPending() {
		return result.CompletedBy(func() *Type { return Of(t) })
	}
	if result.Holds&Unknown == 0 && result.Size != int(t.Size()) {
		result = unusual(t)
	}
	described.Store(t, result)
	return result
}

func unusual(t reflect.Type) *Type {
	return Unresolved(fmt.Sprintf("a %v, whose layout is not the usual one", t))
}

func nameOf(t reflect.Type) Name {
	name, _, _ := strings.Cut(t.Name(), "[")
	if name == "" {
		return Name{}
	}
	clause, _, _ := strings.Cut(t.String(), ".")
	return Name{Package: t.PkgPath(), Name: name, PackageName: clause, Suffix: t.Name()[len(name):]}
}

func underlying(t reflect.Type, open []reflect.Type) *Type {
	switch kind, size := t.Kind(), int(t.Size()); {
	case kind == reflect.Bool:
		return Scalar(Bool, size)
	case kind >= reflect.Int && kind <= reflect.Int64:
		return Scalar(Int, size)
	case kind >= reflect.Uint && kind <= reflect.Uintptr:
		return Scalar(Uint, size)
	case kind == reflect.Float32 || kind == reflect.Float64:
		return Scalar(Float, size)
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		return Scalar(Complex, size)
	case kind == reflect.String:
		return GoString
	case kind == reflect.Array:
		return ArrayOf(t.Len(), of(t.Elem(), open))
	case kind == reflect.Pointer:
		return PointerTo(of(t.Elem(), open))
	case kind == reflect.Slice:
		return SliceOf(of(t.Elem(), open))
	case kind == reflect.Struct:
		return reflectedStruct(t, open)
	case kind == reflect.Func:
		var params, results []*Type
		for param := range t.Ins() {
			params = append(params, of(param, open))
		}
		for result := range t.Outs() {
			results = append(results, of(result, open))
		}
		return FuncOf(params, results)
	case kind == reflect.Interface:
		return reflectedInterface(t)
	case kind == reflect.Chan:
		return Unsupported("a channel", 1)
	case kind == reflect.Map:
		return Unsupported("a map", 1)
	}
	return UnsafePointer
}

// UnsafePointer describes unsafe.Pointer.
var UnsafePointer = Unsupported("an unsafe.Pointer", 1)

func reflectedStruct(t reflect.Type, open []reflect.Type) *Type {
	var fields []Field
	for field := range t.Fields() {
		fields = append(fields, Field{Name: field.Name, Type: of(field.Type, open), Embedded: field.Anonymous})
	}
	result := StructOf(fields...)
	for i, field := range result.Fields {
		if result.Holds&Unknown == 0 && field.Offset != int(t.Field(i).Offset) {
			return unusual(t)
		}
	}
	return result
}

// reflectedInterface leaves the methods out. Listing them would make the linker keep every exported method of the
// whole program.
func reflectedInterface(t reflect.Type) *Type {
	if t.NumMethod() == 0 {
		return InterfaceOf(nil, func() []Method { return nil })
	}
	return InterfaceOf([]string{t.String()}, nil)
}
