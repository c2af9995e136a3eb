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
	changes    map[*types.Var][]Change
	unresolved map[string]bool // Identifiers that did not resolve, and that were assigned or addressed.
}

// Use is what happens to a variable after its declaration.
type Use struct {
	Assignments int  // The number of assignments to it or to a part of it.
	Addressed   bool // Whether its address may be taken.
	Captured    bool // Whether a function literal captures it.
}

// Change is a place where a variable, or a part of it, is assigned or has its address taken.
type Change struct {
	Node         ast.Node // The statement that assigns, or the expression that takes the address.
	TakesAddress bool
	IsCertain    bool // Whether the types that this depends on all resolved.
}

// ChangesOf returns the changes to v, in the order of the source.
func (u *Usage) ChangesOf(v *types.Var) []Change { return u.changes[v] }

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
	u := &Usage{decl, f.Unit, map[*types.Var]Use{}, map[*types.Var][]Change{}, map[string]bool{}}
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
	assigned := Change{Node: node, IsCertain: true}
	addressed := Change{Node: node, TakesAddress: true, IsCertain: true}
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
			addressed.IsCertain = u.isArray(node.X)
			u.note(node.X, addressed)
		}
	case *ast.SelectorExpr:
		if u.mayTakeAddress(node) {
			addressed.IsCertain = u.unit.Selections[node] != nil && !u.embedsPointer(node)
			u.note(node.X, addressed)
		}
	case *ast.Ident:
		if v, ok := u.unit.Uses[node].(*types.Var); ok && !v.IsField() {
			for _, ancestor := range ancestors {
				if literal, ok := ancestor.(*ast.FuncLit); ok && v.Pos() < literal.Pos() {
					use := u.uses[v]
					use.Captured = true
					u.uses[v] = use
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

// isReference reports whether expr is known to be a pointer, a slice, a map or a string, so that what is done to its
// elements or fields does not change expr itself.
func (u *Usage) isReference(expr ast.Expr) bool {
	t := u.unit.TypeOf(expr)
	if t == nil {
		return false
	}
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map:
		return true
	}
	return IsString(t)
}

// IsString reports whether t is a string type.
func IsString(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}

func (u *Usage) isArray(expr ast.Expr) bool {
	t := u.unit.TypeOf(expr)
	if t == nil {
		return false
	}
	_, is := t.Underlying().(*types.Array)
	return is
}

// embedsPointer reports whether selector reaches its field or method through an embedded pointer.
func (u *Usage) embedsPointer(selector *ast.SelectorExpr) bool {
	selection := u.unit.Selections[selector]
	t, path := selection.Recv(), selection.Index()
	for _, i := range path[:len(path)-1] {
		fields, ok := t.Underlying().(*types.Struct)
		if !ok {
			return true
		}
		t = fields.Field(i).Type()
	}
	_, isPointer := t.Underlying().(*types.Pointer)
	return isPointer
}

// note records a change to the variable that expr is, or may be part of.
func (u *Usage) note(expr ast.Expr, change Change) {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		if v, ok := u.unit.Uses[expr].(*types.Var); ok && u.unit.Defs[expr] == nil {
			use := u.uses[v]
			if change.TakesAddress {
				use.Addressed = true
			} else {
				use.Assignments++
			}
			u.uses[v] = use
			u.changes[v] = append(u.changes[v], change)
		} else if u.unit.ObjectOf(expr) == nil {
			u.unresolved[expr.Name] = true
		}
	case *ast.SelectorExpr:
		if !u.isReference(expr.X) {
			change.IsCertain = change.IsCertain && u.unit.Selections[expr] != nil && !u.embedsPointer(expr)
			u.note(expr.X, change)
		}
	case *ast.IndexExpr:
		if !u.isReference(expr.X) {
			change.IsCertain = change.IsCertain && u.isArray(expr.X)
			u.note(expr.X, change)
		}
	}
}
