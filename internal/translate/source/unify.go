package source

import (
	"go/types"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// unification is a defined type of the source, and the ID of a run-time type.
type unification struct {
	t    *types.TypeName
	want string
}

// unify reports whether the source's type t may be the run-time type want, and binds the type parameters that this
// determines. A type that did not resolve unifies with anything. That is the safe side: too many candidates end in a
// refusal, but too few could end in the wrong function.
func (e *Env) unify(t types.Type, want *shape.Type) bool {
	want = want.Complete()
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
			return e.unifyAll(args.Len(), args.At, want.Name.Args)
		case args.Len() == 1 && want.Kind == shape.Span:
			return e.unify(args.At(0), want.Elem)
		case args.Len() == 0 && e.Program.lacksFields(t.Obj()):
			e.discovered = append(e.discovered, want)
			return true
		}
		current := unification{t.Obj(), want.ID}
		if e.unified[current] {
			return true
		}
		e.unified[current] = true
		defer delete(e.unified, current)
		return e.unifyUnderlying(t.Underlying(), want)
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return want.Kind == shape.Other
		}
		if t.Kind() != types.Invalid {
			return want.Name.Package == "" && basicShape(t).Name.Name == want.Name.Name
		}
	case nil:
	default:
		return want.Name.Name == "" && e.unifyUnderlying(t, want)
	}
	e.discovered = append(e.discovered, want)
	return true
}

// unifyUnderlying is unify for the underlying types, whatever their names.
func (e *Env) unifyUnderlying(t types.Type, want *shape.Type) bool {
	switch t := t.(type) {
	case *types.Basic:
		return t.Kind() == types.Invalid || basicShape(t).Decl == want.Decl
	case *types.Array:
		return want.Kind == shape.Array && (t.Len() < 0 || int(t.Len()) == want.Len) && e.unify(t.Elem(), want.Elem)
	case *types.Pointer:
		return want.Kind == shape.Pointer && e.unify(t.Elem(), want.Elem)
	case *types.Slice:
		return want.Kind == shape.Other || want.Kind == shape.Slice && e.unify(t.Elem(), want.Elem)
	case *types.Struct:
		var fields []*shape.Type
		for _, field := range want.Fields {
			fields = append(fields, field.Type)
		}
		return want.Kind == shape.Struct && e.unifyAll(t.NumFields(), func(i int) types.Type { return t.Field(i).Type() }, fields)
	case *types.Signature:
		return want.Kind == shape.Func && e.unifyTuple(t.Params(), want.Params) && e.unifyTuple(t.Results(), want.Results)
	case *types.Interface:
		return want.Kind == shape.Interface
	case nil:
		return true
	}
	return want.Kind == shape.Other
}

func (e *Env) unifyTuple(tuple *types.Tuple, want []*shape.Type) bool {
	return e.unifyAll(tuple.Len(), func(i int) types.Type { return tuple.At(i).Type() }, want)
}

func (e *Env) unifyAll(n int, at func(int) types.Type, want []*shape.Type) bool {
	matches := n == len(want)
	for i := 0; matches && i < n; i++ {
		matches = e.unify(at(i), want[i])
	}
	return matches
}
