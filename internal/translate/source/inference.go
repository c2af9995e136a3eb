package source

import (
	"errors"
	"go/ast"
	"go/types"
	"iter"
	"slices"
	"strings"
)

// Guessed returns a generic call from which v's type follows, if the type checker inferred that call's type arguments
// from types that did not all resolve. Otherwise it returns nil. The checker skips what it does not know, so in
// F(unknown, 0) it may infer int where the compiler inferred float32, and report no error.
func (prog *Program) Guessed(v *types.Var) *ast.CallExpr {
	return (&guessSearch{prog, map[*types.Var]bool{}, map[types.Type]bool{}}).variable(v)
}

// guessSearch is the state of one call of Guessed. The search stops at the first guess, so no variable or type needs a
// second visit.
type guessSearch struct {
	program   *Program
	variables map[*types.Var]bool
	types     map[types.Type]bool
}

func (s *guessSearch) variable(v *types.Var) *ast.CallExpr {
	u := s.program.units[packagePath(v)]
	if u == nil || v.IsField() || s.variables[v] {
		return nil
	}
	s.variables[v] = true
	return s.first(u, u.inferredFrom(v)...)
}

// inferredFrom returns the expression from which v's type is inferred, or none if its declaration states the type.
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

// first returns the first guess on which the type of any of exprs depends.
func (s *guessSearch) first(u *Unit, exprs ...ast.Expr) *ast.CallExpr {
	for _, e := range exprs {
		if guess := s.expression(u, e); guess != nil {
			return guess
		}
	}
	return nil
}

func (s *guessSearch) expression(u *Unit, e ast.Expr) *ast.CallExpr {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := u.Uses[e].(*types.Var); ok {
			return s.variable(v)
		}
	case *ast.SelectorExpr:
		return s.first(u, e.X, e.Sel)
	case *ast.IndexExpr:
		return s.first(u, e.X)
	case *ast.SliceExpr:
		return s.first(u, e.X)
	case *ast.StarExpr:
		return s.first(u, e.X)
	case *ast.UnaryExpr:
		return s.first(u, e.X)
	case *ast.BinaryExpr:
		return s.first(u, e.X, e.Y)
	case *ast.TypeAssertExpr:
		if e.Type == nil { // In a type switch.
			return s.first(u, e.X)
		}
	case *ast.CallExpr:
		return s.call(u, e)
	}
	return nil // Literals state their types.
}

func (s *guessSearch) call(u *Unit, call *ast.CallExpr) *ast.CallExpr {
	switch callee := u.Uses[NameOf(call.Fun)].(type) {
	case *types.Builtin:
		if callee.Name() != "len" && callee.Name() != "cap" {
			return s.first(u, call.Args...)
		}
	case *types.Func:
		signature := callee.Signature()
		if signature.TypeParams().Len() <= statedTypeArguments(call) || hasFixedResults(signature) {
			break
		}
		if s.incomplete(signature.Params()) ||
			anyOf(signature.TypeParams().TypeParams(), func(p *types.TypeParam) bool { return s.incomplete(p) }) ||
			slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return s.incomplete(u.TypeOf(arg)) }) {
			return call
		}
		return s.first(u, call.Args...)
	}
	return s.first(u, call.Fun)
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

// incomplete reports whether some part of t that type inference may look at did not resolve.
func (s *guessSearch) incomplete(t types.Type) bool {
	t = types.Unalias(t)
	if t == nil || t == types.Typ[types.Invalid] {
		return true
	}
	if s.types[t] {
		return false
	}
	s.types[t] = true
	switch t := t.(type) {
	case *types.Named:
		return anyOf(t.TypeArgs().Types(), s.incomplete) || s.incompleteDefinition(t.Origin())
	case *types.TypeParam:
		return s.incomplete(t.Constraint())
	case *types.Union:
		return anyOf(t.Terms(), func(term *types.Term) bool { return s.incomplete(term.Type()) })
	case *types.Interface:
		return anyOf(t.EmbeddedTypes(), s.incomplete) ||
			anyOf(t.ExplicitMethods(), func(method *types.Func) bool { return s.incomplete(method.Type()) })
	case *types.Struct:
		return anyOf(t.Fields(), s.incompleteVariable)
	case *types.Tuple:
		return anyOf(t.Variables(), s.incompleteVariable)
	case *types.Signature:
		return s.incomplete(t.Params()) || s.incomplete(t.Results())
	case *types.Map:
		return s.incomplete(t.Key()) || s.incomplete(t.Elem())
	case interface{ Elem() types.Type }:
		return s.incomplete(t.Elem())
	}
	return false
}

func (s *guessSearch) incompleteVariable(v *types.Var) bool { return s.incomplete(v.Type()) }

// incompleteDefinition is incomplete for the underlying type of t. Vectors and executors have fields and methods whose
// types do not resolve, and those must not count. Nor need they: inference matches a defined struct by its name or by
// its methods, and the methods of an interface without type parameters cannot mention one.
func (s *guessSearch) incompleteDefinition(t *types.Named) bool {
	switch definition := t.Underlying().(type) {
	case *types.Struct:
		return anyOf(definition.Fields(), func(f *types.Var) bool { return f.Embedded() && s.incomplete(f.Type()) })
	case *types.Interface:
		if t.TypeParams().Len() == 0 {
			return anyOf(definition.EmbeddedTypes(), s.incomplete)
		}
	}
	return s.incomplete(t.Underlying())
}

func anyOf[T any](all iter.Seq[T], is func(T) bool) bool {
	return slices.ContainsFunc(slices.Collect(all), is)
}

// MissingPackages returns a phrase that names the packages without source that the declaration of v uses, directly or
// through other variables, or "" if it finds none.
func (u *Unit) MissingPackages(v *types.Var) string {
	var missing []string
	seen := map[*types.Var]bool{v: true}
	for queue := []*types.Var{v}; len(queue) > 0; queue = queue[1:] {
		declaration := u.DeclarationOf(queue[0])
		for node := range ast.Preorder(declaration) {
			name, _ := node.(*ast.Ident)
			if other, ok := u.Uses[name].(*types.Var); ok && other.Pkg() == u.types && !other.IsField() && !seen[other] {
				seen[other] = true
				queue = append(queue, other)
			}
			if selector, ok := node.(*ast.SelectorExpr); ok && u.Uses[selector.Sel] == nil {
				missing = append(missing, u.ImportedBy(selector))
			}
		}
	}
	missing = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(missing))), func(path string) bool { return path == "" })
	if len(missing) == 0 {
		return ""
	}
	for _, importPath := range missing {
		if stale, ok := errors.AsType[*Refusal](u.Program.library.staleCopy(importPath)); ok {
			return " (" + importPath + ": " + stale.Construct + "; " + stale.Advice + ")"
		}
	}
	return " (" + strings.Join(missing, ", ") + ")"
}

// DeclarationOf returns the statement, specification or field that declares v, or just the operand of a range loop.
func (u *Unit) DeclarationOf(v *types.Var) ast.Node {
	_, decl := u.enclosing(v.Pos())
	for node := range ast.Preorder(decl) {
		if name, ok := node.(*ast.Ident); ok && name.Pos() == v.Pos() {
			if loop, ok := u.Parent(name).(*ast.RangeStmt); ok {
				return loop.X
			}
			return u.Parent(name)
		}
	}
	return decl
}
