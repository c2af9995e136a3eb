package source

import (
	"go/types"
	"runtime"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Env is a package together with the type arguments of one generic function or method in it.
type Env struct {
	*Unit
	bindings   map[*types.TypeParam]*shape.Type
	shapes     map[described]*shape.Type // Memoizes Shape.
	discovered []*shape.Type             // The run-time types that unify met opposite types that did not resolve.
}

type described struct {
	t     types.Type
	depth int
}

func newEnv(u *Unit) *Env {
	return &Env{Unit: u, bindings: map[*types.TypeParam]*shape.Type{}, shapes: map[described]*shape.Type{}}
}

var unresolved = shape.Unresolved("a value whose type comes from a package that is not registered")

// Describe describes a type from any type checker.
func Describe(t types.Type) *shape.Type { return newEnv(&Unit{Program: &Program{}}).Shape(t) }

// Shape describes t, with the type arguments in place of the type parameters. t may be nil, for an expression that did
// not resolve.
func (e *Env) Shape(t types.Type) *shape.Type { return e.shape(t, 0) }

func (e *Env) shape(t types.Type, depth int) *shape.Type {
	if depth > shape.MaxDepth {
		return shape.TooDeep
	}
	key := described{t, depth}
	if e.shapes[key] == nil {
		e.shapes[key] = e.describe(types.Unalias(t), depth)
	}
	return e.shapes[key]
}

func (e *Env) describe(t types.Type, depth int) *shape.Type {
	switch t := t.(type) {
	case *types.Basic:
		return basicShape(t)
	case *types.TypeParam:
		if bound := e.bindings[t]; bound != nil {
			return bound
		}
		return shape.Unresolved("the type parameter " + t.Obj().Name() + ", which does not follow from the operator's signature")
	case *types.Named:
		return e.describeNamed(t, depth)
	case *types.Array:
		if t.Len() < 0 {
			return unresolved
		}
		return shape.ArrayOf(int(t.Len()), e.shape(t.Elem(), depth))
	case *types.Struct:
		var fields []shape.Field
		for field := range t.Fields() {
			fields = append(fields, shape.Field{Name: field.Name(), Type: e.shape(field.Type(), depth), Embedded: field.Embedded()})
		}
		return shape.StructOf(fields...)
	case *types.Pointer:
		return shape.PointerTo(e.shape(t.Elem(), depth+1))
	case *types.Slice:
		return shape.SliceOf(e.shape(t.Elem(), depth+1))
	case *types.Signature:
		return shape.FuncOf(e.describeAll(t.Params(), depth+1), e.describeAll(t.Results(), depth+1))
	case *types.Map:
		return shape.Unsupported("a map", 1)
	case *types.Chan:
		return shape.Unsupported("a channel", 1)
	case *types.Interface:
		return shape.Unsupported("an interface", 2)
	}
	return unresolved
}

func (e *Env) describeAll(tuple *types.Tuple, depth int) []*shape.Type {
	var all []*shape.Type
	for v := range tuple.Variables() {
		all = append(all, e.shape(v.Type(), depth))
	}
	return all
}

func (e *Env) describeNamed(t *types.Named, depth int) *shape.Type {
	object := t.Obj()
	if stubbed := e.Program.stubbed[object]; stubbed != nil {
		return stubbed
	}
	name := shape.Name{Package: packagePath(object), Name: object.Name(), Scope: shape.Global}
	if pkg := object.Pkg(); pkg != nil {
		name.PackageName = pkg.Name()
		if object.Parent() != pkg.Scope() {
			name.Scope = shape.Local
		}
	}
	for arg := range t.TypeArgs().Types() {
		name.Args = append(name.Args, e.shape(arg, depth+1))
	}
	if name.Package == shape.DevicePackage && name.Name == "Span" && len(name.Args) == 1 {
		return shape.SpanOf(name.Args[0]).Named(name)
	}
	return e.shape(t.Underlying(), depth).Named(name)
}

func packagePath(object types.Object) string {
	if object.Pkg() == nil {
		return ""
	}
	return object.Pkg().Path()
}

func basicShape(t *types.Basic) *shape.Type {
	t = types.Typ[types.Default(t).(*types.Basic).Kind()] // This also turns byte and rune into uint8 and int32.
	var kind shape.Kind
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		kind = shape.Bool
	case info&types.IsUnsigned != 0:
		kind = shape.Uint
	case info&types.IsInteger != 0:
		kind = shape.Int
	case info&types.IsFloat != 0:
		kind = shape.Float
	case info&types.IsComplex != 0:
		kind = shape.Complex
	case info&types.IsString != 0:
		return shape.Unsupported("a string", 2).Named(shape.Name{Name: t.Name()})
	default:
		return unresolved
	}
	return shape.Scalar(kind, int(types.SizesFor("gc", runtime.GOARCH).Sizeof(t))).Named(shape.Name{Name: t.Name()})
}
