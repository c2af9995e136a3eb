package global

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/source"
)

// core returns the underlying type of t or, for a type parameter such as S ~[]E, the one that all its arguments have.
// It returns nil for nil.
func core(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	constraint, ok := t.Underlying().(*types.Interface)
	if ok && constraint.NumEmbeddeds() == 1 {
		if union, ok := constraint.EmbeddedType(0).(*types.Union); ok && union.Len() == 1 {
			return union.Term(0).Type().Underlying()
		}
	}
	return t.Underlying()
}

func isPointer(t types.Type) bool {
	_, is := t.Underlying().(*types.Pointer)
	return is
}

func isString(env *source.Env, e ast.Expr) bool {
	t := env.TypeOf(e)
	return t != nil && source.IsString(t)
}

// mayRefer reports whether a value of type t may have a reference through which memory can be written.
func mayRefer(t types.Type) bool {
	variableMayRefer := func(v *types.Var) bool { return mayRefer(v.Type()) }
	switch t := core(t).(type) {
	case *types.Basic:
		return t.Kind() == types.Invalid || t.Kind() == types.UnsafePointer
	case *types.Signature: // What a func captures is followed by its variable.
		return false
	case *types.Array:
		return mayRefer(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), variableMayRefer)
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(t.Variables()), variableMayRefer)
	}
	return true
}
