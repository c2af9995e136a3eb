package source

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Usage says which variables one top-level declaration assigns, takes the address of, and captures. Where types did not
// resolve, it assumes the worst.
type Usage struct {
	Decl ast.Decl

	unit       *Unit
	uses       map[*types.Var]Use
	unresolved map[string]bool // Identifiers that did not resolve, and that were assigned or addressed.
}

// Use is what happens to a variable after its declaration.
type Use struct {
	Assignments int  // The number of assignments to it or to a part of it.
	Addressed   bool // Whether its address may be taken.
	Captured    bool // Whether a function literal captures it.
}

// Changes reports whether the variable may ever have a second value.
func (u Use) Changes() bool { return u.Assignments > 0 || u.Addressed }

// Usage returns the Usage of the top-level declaration that is f or contains it.
func (f *Function) Usage() *Usage {
	_, decl := f.enclosing(f.Node.Pos())
	if f.usage[decl] == nil {
		f.usage[decl] = f.usageWithin(decl, decl)
	}
	return f.usage[decl]
}

// Assigns reports whether f itself assigns to v or to a part of it.
func (f *Function) Assigns(v *types.Var) bool {
	return f.usageWithin(f.Usage().Decl, f.Node).Of(v).Assignments > 0
}

func (f *Function) usageWithin(decl ast.Decl, part ast.Node) *Usage {
	u := &Usage{decl, f.Unit, map[*types.Var]Use{}, map[string]bool{}}
	ast.PreorderStack(part, nil, u.visit)
	return u
}

// Of returns what happens to v.
func (u *Usage) Of(v *types.Var) Use {
	use := u.uses[v]
	use.Addressed = use.Addressed || u.unresolved[v.Name()]
	return use
}

func (u *Usage) visit(node ast.Node, ancestors []ast.Node) bool {
	assigned := func(use *Use) { use.Assignments++ }
	addressed := func(use *Use) { use.Addressed = true }
	switch node := node.(type) {
	case *ast.AssignStmt:
		for _, target := range node.Lhs {
			u.note(target, assigned)
		}
	case *ast.IncDecStmt:
		u.note(node.X, assigned)
	case *ast.RangeStmt:
		if node.Tok == token.ASSIGN {
			u.note(node.Key, assigned)
			u.note(node.Value, assigned)
		}
	case *ast.UnaryExpr:
		if node.Op == token.AND {
			u.note(node.X, addressed)
		}
	case *ast.SliceExpr:
		if !u.isReference(node.X) {
			u.note(node.X, addressed)
		}
	case *ast.SelectorExpr:
		if u.mayTakeAddress(node) {
			u.note(node.X, addressed)
		}
	case *ast.Ident:
		if v, ok := u.unit.Uses[node].(*types.Var); ok && !v.IsField() {
			for _, ancestor := range ancestors {
				if literal, ok := ancestor.(*ast.FuncLit); ok && v.Pos() < literal.Pos() {
					u.note(node, func(use *Use) { use.Captured = true })
				}
			}
		}
	}
	return true
}

// mayTakeAddress reports whether selector may be a method whose receiver is the address of its operand.
func (u *Usage) mayTakeAddress(selector *ast.SelectorExpr) bool {
	selection := u.unit.Selections[selector]
	if u.isReference(selector.X) || selection == nil {
		return !u.isReference(selector.X)
	}
	method, ok := selection.Obj().(*types.Func)
	if !ok {
		return false
	}
	_, byPointer := types.Unalias(method.Signature().Recv().Type()).(*types.Pointer)
	return byPointer
}

// isReference reports whether expr is known to be a pointer, a slice or a map, so that changing its elements or fields
// does not change expr itself.
func (u *Usage) isReference(expr ast.Expr) bool {
	t := u.unit.TypeOf(expr)
	if t == nil {
		return false
	}
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map:
		return true
	}
	return false
}

// note applies change to the variable that expr is, or is part of.
func (u *Usage) note(expr ast.Expr, change func(*Use)) {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		if v, ok := u.unit.Uses[expr].(*types.Var); ok && u.unit.Defs[expr] == nil {
			use := u.uses[v]
			change(&use)
			u.uses[v] = use
		} else if u.unit.ObjectOf(expr) == nil {
			u.unresolved[expr.Name] = true
		}
	case *ast.SelectorExpr:
		if !u.isReference(expr.X) {
			u.note(expr.X, change)
		}
	case *ast.IndexExpr:
		if !u.isReference(expr.X) {
			u.note(expr.X, change)
		}
	}
}
