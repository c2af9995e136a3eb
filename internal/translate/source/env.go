package source

import (
	"go/types"
	"runtime"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Env is a place in source, with the types that its type parameters stand for.
type Env struct {
	*Unit
	bindings map[*types.TypeParam]*shape.Type
	shapes   map[described]*shape.Type
	revealed []*shape.Type // What match met where the source's type did not resolve.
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
func Describe(t types.Type) *shape.Type { return newEnv(&Unit{World: &World{}}).Shape(t) }

// Shape describes t, which may be nil for an expression that did not resolve.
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
	if adopted := e.World.adopted[object]; adopted != nil {
		return adopted
	}
	name := shape.Name{Package: packagePath(object), Name: object.Name(), Scope: shape.Global}
	if pkg := object.Pkg(); pkg != nil {
		if name.Clause = pkg.Name(); object.Parent() != pkg.Scope() {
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
	t = types.Typ[types.Default(t).(*types.Basic).Kind()] // Also makes byte uint8.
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

// match reports whether t may be the type want, and binds the type parameters that this settles. What did not
// resolve matches anything: too many matches end in a refusal, too few could end in the wrong function.
func (e *Env) match(t types.Type, want *shape.Type) bool {
	if want.Kind == shape.Other && want.Holds&shape.Unknown != 0 {
		return true
	}
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		if bound := e.bindings[t]; bound != nil {
			return bound.Kind == want.Kind && bound.Name.Name == want.Name.Name
		}
		e.bindings[t] = want
		return true
	case *types.Named:
		if packagePath(t.Obj()) != want.Name.Package || t.Obj().Name() != want.Name.Name {
			return false
		}
		switch args := t.TypeArgs(); {
		case args.Len() > 0 && args.Len() == len(want.Name.Args):
			return e.matchAll(args.Len(), args.At, want.Name.Args)
		case args.Len() == 1 && want.Kind == shape.Span:
			return e.match(args.At(0), want.Elem)
		}
		return e.matchStructure(t.Underlying(), want)
	case *types.Basic:
		if t.Kind() != types.Invalid {
			return want.Name.Package == "" && basicShape(t).Name.Name == want.Name.Name
		}
	case nil:
	default:
		return want.Name.Name == "" && e.matchStructure(t, want)
	}
	e.revealed = append(e.revealed, want)
	return true
}

// matchStructure is match for the underlying types.
func (e *Env) matchStructure(t types.Type, want *shape.Type) bool {
	switch t := t.(type) {
	case *types.Basic:
		return t.Kind() == types.Invalid || basicShape(t).Decl == want.Decl
	case *types.Array:
		return want.Kind == shape.Array && (t.Len() < 0 || int(t.Len()) == want.Len) && e.match(t.Elem(), want.Elem)
	case *types.Pointer:
		return want.Kind == shape.Pointer && e.match(t.Elem(), want.Elem)
	case *types.Slice:
		return want.Kind == shape.Other || want.Kind == shape.Slice && e.match(t.Elem(), want.Elem)
	case *types.Struct:
		var fields []*shape.Type
		for _, field := range want.Fields {
			fields = append(fields, field.Type)
		}
		return want.Kind == shape.Struct && e.matchAll(t.NumFields(), func(i int) types.Type { return t.Field(i).Type() }, fields)
	case *types.Signature:
		return want.Kind == shape.Func && e.matchTuple(t.Params(), want.Params) && e.matchTuple(t.Results(), want.Results)
	case nil:
		return true
	}
	return want.Kind == shape.Other
}

func (e *Env) matchTuple(tuple *types.Tuple, want []*shape.Type) bool {
	return e.matchAll(tuple.Len(), func(i int) types.Type { return tuple.At(i).Type() }, want)
}

func (e *Env) matchAll(n int, at func(int) types.Type, want []*shape.Type) bool {
	matches := n == len(want)
	for i := 0; matches && i < n; i++ {
		matches = e.match(at(i), want[i])
	}
	return matches
}
