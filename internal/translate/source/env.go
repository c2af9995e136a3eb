package source

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Env is a package together with the type arguments of one generic function or method in it.
type Env struct {
	*Unit
	bindings   map[*types.TypeParam]*shape.Type
	shapes     map[types.Type]*shape.Type // Memoizes Shape.
	open       []string                   // The IDs of the defined types that are being described.
	unified    map[unification]bool       // The defined types that unify has met, so that it ends on recursive ones.
	discovered []*shape.Type              // The run-time types that unify met opposite types that did not resolve.
}

func newEnv(u *Unit) *Env {
	return &Env{
		Unit: u, bindings: map[*types.TypeParam]*shape.Type{}, shapes: map[types.Type]*shape.Type{},
		unified: map[unification]bool{},
	}
}

var unresolved = shape.Unresolved("a value whose type comes from a package without source")

// Describe describes a type from any type checker.
func Describe(t types.Type) *shape.Type { return newEnv(&Unit{Program: newProgram(nil)}).Shape(t) }

// Shape describes t, with the type arguments in place of the type parameters. t may be nil, for an expression that did
// not resolve.
func (e *Env) Shape(t types.Type) *shape.Type {
	memo := e.shapes
	if named, ok := t.(*types.Named); ok && named.TypeArgs().Len() == 0 && isTopLevel(named.Obj()) {
		memo = e.Program.shapes // It cannot depend on a type argument.
	}
	if known := memo[t]; known != nil {
		return known
	}
	described := e.describe(types.Unalias(t))
	if described.IsPending() {
		return described.CompletedBy(func() *shape.Type { return e.Shape(t) })
	}
	memo[t] = described
	return described
}

func isTopLevel(object types.Object) bool {
	return object.Pkg() == nil || object.Parent() == object.Pkg().Scope()
}

func (e *Env) describe(t types.Type) *shape.Type {
	switch t := t.(type) {
	case *types.Basic:
		return basicShape(t)
	case *types.TypeParam:
		if bound := e.bindings[t]; bound != nil {
			return bound
		}
		return shape.Unresolved("the type parameter " + t.Obj().Name() + ", which does not follow from the operator's signature")
	case *types.Named:
		return e.describeNamed(t)
	case *types.Array:
		if t.Len() < 0 {
			return unresolved
		}
		return shape.ArrayOf(int(t.Len()), e.Shape(t.Elem()))
	case *types.Struct:
		var fields []shape.Field
		for field := range t.Fields() {
			fields = append(fields, shape.Field{Name: field.Name(), Type: e.Shape(field.Type()), Embedded: field.Embedded()})
		}
		return shape.StructOf(fields...)
	case *types.Pointer:
		return shape.PointerTo(e.Shape(t.Elem()))
	case *types.Slice:
		return shape.SliceOf(e.Shape(t.Elem()))
	case *types.Signature:
		return shape.FuncOf(e.describeAll(t.Params()), e.describeAll(t.Results()))
	case *types.Map:
		return shape.Unsupported("a map", 1)
	case *types.Chan:
		return shape.Unsupported("a channel", 1)
	case *types.Interface:
		return e.describeInterface(t)
	}
	return unresolved
}

func (e *Env) describeAll(tuple *types.Tuple) []*shape.Type {
	var all []*shape.Type
	for v := range tuple.Variables() {
		all = append(all, e.Shape(v.Type()))
	}
	return all
}

func (e *Env) describeInterface(t *types.Interface) *shape.Type {
	var names []string
	for method := range t.Methods() {
		names = append(names, method.Name())
	}
	if !isResolved(t) {
		return shape.InterfaceOf(append(names, shape.UnresolvedID), nil)
	}
	return shape.InterfaceOf(names, func() (methods []shape.Method) {
		for method := range t.Methods() {
			methods = append(methods, e.DescribeMethod(method))
		}
		return methods
	})
}

// isResolved reports whether all the interfaces that t embeds are known, and so all its methods are.
func isResolved(t *types.Interface) bool {
	return !anyOf(t.EmbeddedTypes(), func(embedded types.Type) bool {
		inner, ok := embedded.Underlying().(*types.Interface)
		return !ok || !isResolved(inner)
	})
}

// DescribeMethod describes a method of an interface.
func (e *Env) DescribeMethod(method *types.Func) shape.Method {
	described := shape.Method{Name: method.Name(), Signature: e.Shape(method.Type())}
	if !method.Exported() {
		described.Package = packagePath(method)
	}
	return described
}

func (e *Env) describeNamed(t *types.Named) *shape.Type {
	object := t.Obj()
	if stubbed := e.Program.stubbed[object]; stubbed != nil {
		return stubbed
	}
	name := shape.Name{Package: packagePath(object), Name: object.Name(), Scope: shape.Global}
	if pkg := object.Pkg(); pkg != nil {
		name.PackageName = pkg.Name()
	}
	for arg := range t.TypeArgs().Types() {
		name.Args = append(name.Args, e.Shape(arg))
	}
	if name.Args != nil {
		name.Suffix = "[" + shape.JoinIDs(name.Args) + "]"
	}
	if !isTopLevel(object) {
		name.Scope = shape.Local
		name.Suffix += fmt.Sprint("·", object.Pos())
	}
	switch {
	case name.Package == shape.DevicePackage && name.Name == "Span" && len(name.Args) == 1:
		return shape.SpanOf(name.Args[0]).Named(name)
	case slices.Contains(e.open, name.String()):
		return shape.Pending(name)
	case e.Program.dependsOnSubstitute(object, map[types.Object]bool{}):
		return shape.Unresolved("a " + name.PackageName + "." + name.Name + ", whose layout depends on the platform")
	}
	e.open = append(e.open, name.String())
	defer func() { e.open = e.open[:len(e.open)-1] }()
	return e.Shape(t.Underlying()).Named(name)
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
		return shape.GoString
	case t.Kind() == types.UnsafePointer:
		return shape.UnsafePointer
	default:
		return unresolved
	}
	return shape.Scalar(kind, int(hostSizes.Sizeof(t))).Named(shape.Name{Name: t.Name()})
}
