package source

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"
)

// Guessed returns the generic call that the type of v follows from, if the type checker inferred its type arguments
// from types that did not all resolve, and otherwise nil. The checker passes over what it does not know, so in
// F(unknown, 0) it may settle on int where the compiler did not, and report no error.
func (w *World) Guessed(v *types.Var) *ast.CallExpr {
	return (&inference{w, map[*types.Var]bool{}, map[types.Type]bool{}}).variable(v)
}

// inference is one search for a guess. It ends at the first, so what it has seen need not be looked at again.
type inference struct {
	world     *World
	variables map[*types.Var]bool
	types     map[types.Type]bool
}

func (in *inference) variable(v *types.Var) *ast.CallExpr {
	u := in.world.units[packagePath(v)]
	if u == nil || v.IsField() || in.variables[v] {
		return nil
	}
	in.variables[v] = true
	return in.first(u, u.inferredFrom(v)...)
}

// inferredFrom returns the expression that gives v its type, or none if its declaration states that.
func (u *Unit) inferredFrom(v *types.Var) (from []ast.Expr) {
	_, decl := u.enclosing(v.Pos())
	declares := func(name ast.Expr) bool { return name != nil && name.Pos() == v.Pos() }
	pick := func(i int, values []ast.Expr) {
		if i >= 0 && len(values) > 0 {
			from = []ast.Expr{values[min(i, len(values)-1)]}
		}
	}
	for node := range ast.Preorder(decl) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			pick(slices.IndexFunc(node.Lhs, declares), node.Rhs)
		case *ast.RangeStmt:
			pick(slices.IndexFunc([]ast.Expr{node.Key, node.Value}, declares), []ast.Expr{node.X})
		case *ast.ValueSpec:
			if node.Type == nil {
				pick(slices.IndexFunc(node.Names, func(name *ast.Ident) bool { return declares(name) }), node.Values)
			}
		}
	}
	return from
}

func (in *inference) first(u *Unit, exprs ...ast.Expr) *ast.CallExpr {
	for _, e := range exprs {
		if guess := in.expression(u, e); guess != nil {
			return guess
		}
	}
	return nil
}

func (in *inference) expression(u *Unit, e ast.Expr) *ast.CallExpr {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := u.Uses[e].(*types.Var); ok {
			return in.variable(v)
		}
	case *ast.SelectorExpr:
		return in.first(u, e.X, e.Sel)
	case *ast.IndexExpr:
		return in.first(u, e.X)
	case *ast.SliceExpr:
		return in.first(u, e.X)
	case *ast.StarExpr:
		return in.first(u, e.X)
	case *ast.UnaryExpr:
		return in.first(u, e.X)
	case *ast.BinaryExpr:
		return in.first(u, e.X, e.Y)
	case *ast.TypeAssertExpr:
		if e.Type == nil { // In a type switch.
			return in.first(u, e.X)
		}
	case *ast.CallExpr:
		return in.call(u, e)
	}
	return nil // Literals state their types.
}

func (in *inference) call(u *Unit, call *ast.CallExpr) *ast.CallExpr {
	switch callee := u.Uses[NameOf(call.Fun)].(type) {
	case *types.Builtin:
		if callee.Name() != "len" && callee.Name() != "cap" {
			return in.first(u, call.Args...)
		}
	case *types.Func:
		signature := callee.Signature()
		if signature.TypeParams().Len() <= statedTypeArguments(call) || hasFixedResults(signature) {
			break
		}
		if in.partial(signature.Params()) ||
			anyOf(signature.TypeParams().TypeParams(), func(p *types.TypeParam) bool { return in.partial(p) }) ||
			slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return in.partial(u.TypeOf(arg)) }) {
			return call
		}
		return in.first(u, call.Args...)
	}
	return in.first(u, call.Fun)
}

func statedTypeArguments(call *ast.CallExpr) int {
	switch fun := ast.Unparen(call.Fun).(type) {
	case *ast.IndexExpr:
		return 1
	case *ast.IndexListExpr:
		return len(fun.Indices)
	}
	return 0
}

// hasFixedResults reports whether the results plainly mention no type parameter, as with (int, error).
func hasFixedResults(signature *types.Signature) bool {
	return !anyOf(signature.Results().Variables(), func(result *types.Var) bool {
		switch t := types.Unalias(result.Type()).(type) {
		case *types.Basic:
			return false
		case *types.Named:
			return t.TypeArgs().Len() > 0
		}
		return true
	})
}

// partial reports whether a part of t that inference may look at did not resolve.
func (in *inference) partial(t types.Type) bool {
	if t = types.Unalias(t); t == nil || t == types.Typ[types.Invalid] {
		return true
	}
	if in.types[t] {
		return false
	}
	in.types[t] = true
	switch t := t.(type) {
	case *types.Named:
		return anyOf(t.TypeArgs().Types(), in.partial) || in.partialDefinition(t.Origin())
	case *types.TypeParam:
		return in.partial(t.Constraint())
	case *types.Union:
		return anyOf(t.Terms(), func(term *types.Term) bool { return in.partial(term.Type()) })
	case *types.Interface:
		return anyOf(t.EmbeddedTypes(), in.partial) ||
			anyOf(t.ExplicitMethods(), func(method *types.Func) bool { return in.partial(method.Type()) })
	case *types.Struct:
		return anyOf(t.Fields(), in.partialVariable)
	case *types.Tuple:
		return anyOf(t.Variables(), in.partialVariable)
	case *types.Signature:
		return in.partial(t.Params()) || in.partial(t.Results())
	case *types.Map:
		return in.partial(t.Key()) || in.partial(t.Elem())
	case interface{ Elem() types.Type }:
		return in.partial(t.Elem())
	}
	return false
}

func (in *inference) partialVariable(v *types.Var) bool { return in.partial(v.Type()) }

// partialDefinition is partial for what t is defined as. Vectors and executors have fields and methods of unknown
// types, which do not count: a defined struct matches by its name or by its methods, and the methods of an interface
// without type parameters cannot mention one.
func (in *inference) partialDefinition(t *types.Named) bool {
	switch definition := t.Underlying().(type) {
	case *types.Struct:
		return anyOf(definition.Fields(), func(f *types.Var) bool { return f.Embedded() && in.partial(f.Type()) })
	case *types.Interface:
		if t.TypeParams().Len() == 0 {
			return anyOf(definition.EmbeddedTypes(), in.partial)
		}
	}
	return in.partial(t.Underlying())
}

func anyOf[T any](all iter.Seq[T], is func(T) bool) bool {
	return slices.ContainsFunc(slices.Collect(all), is)
}
