package shape

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
)

// reflected is a type, and the number of pointers, slices and funcs that were followed to reach it.
type reflected struct {
	t     reflect.Type
	depth int
}

var described sync.Map // From reflected to *Type.

// Of describes t.
func Of(t reflect.Type) *Type { return of(t, 0) }

func of(t reflect.Type, depth int) *Type {
	if depth > MaxDepth {
		return TooDeep
	}
	if known, ok := described.Load(reflected{t, depth}); ok {
		return known.(*Type)
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	var result *Type
	if t.PkgPath() == DevicePackage && name == "Span" {
		// Reflection gives no type arguments, so a Span's first field is an empty array of pointers to its element.
		result = SpanOf(of(t.Field(0).Type.Elem().Elem(), depth))
	} else {
		result = underlying(t, depth)
	}
	if name != "" {
		clause, _, _ := strings.Cut(t.String(), ".")
		result = result.Named(Name{Package: t.PkgPath(), Name: name, PackageName: clause})
	}
	if result.Holds&Unknown == 0 && result.Size != int(t.Size()) {
		result = Unresolved(fmt.Sprintf("a %v, whose layout is not the usual one", t))
	}
	described.Store(reflected{t, depth}, result)
	return result
}

// TooDeep stands for any type that lies deeper than MaxDepth.
var TooDeep = Unresolved("a recursive type, or pointers nested too deeply")

func underlying(t reflect.Type, depth int) *Type {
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
	case kind == reflect.Array:
		return ArrayOf(t.Len(), of(t.Elem(), depth))
	case kind == reflect.Pointer:
		return PointerTo(of(t.Elem(), depth+1))
	case kind == reflect.Slice:
		return SliceOf(of(t.Elem(), depth+1))
	case kind == reflect.Struct:
		return reflectedStruct(t, depth)
	case kind == reflect.Func:
		var params, results []*Type
		for param := range t.Ins() {
			params = append(params, of(param, depth+1))
		}
		for result := range t.Outs() {
			results = append(results, of(result, depth+1))
		}
		return FuncOf(params, results)
	case kind == reflect.Interface:
		return Unsupported("an interface", size/Word)
	case kind == reflect.Chan:
		return Unsupported("a channel", size/Word)
	default:
		return Unsupported("a "+kind.String(), size/Word)
	}
}

func reflectedStruct(t reflect.Type, depth int) *Type {
	var fields []Field
	for field := range t.Fields() {
		fields = append(fields, Field{Name: field.Name, Type: of(field.Type, depth), Embedded: field.Anonymous})
	}
	result := StructOf(fields...)
	for i, field := range result.Fields {
		if result.Holds&Unknown == 0 && field.Offset != int(t.Field(i).Offset) {
			return Unresolved(fmt.Sprintf("a %v, whose layout is not the usual one", t))
		}
	}
	return result
}
