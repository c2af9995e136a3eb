package source

import (
	"go/ast"
	"go/token"
	"go/types"
)

// FreeVariables returns the local variables that a literal uses but does not declare, in the order of their first
// use in code that is evaluated.
func (f *Function) FreeVariables() []*types.Var {
	var free []*types.Var
	seen := map[*types.Var]bool{}
	f.InspectEvaluated(f.Node, func(node ast.Node) {
		if v := f.FreeVariable(node); v != nil && !seen[v] {
			seen[v] = true
			free = append(free, v)
		}
	})
	return free
}

// FreeVariable returns the variable that node names, if f captures it, and otherwise nil.
func (f *Function) FreeVariable(node ast.Node) *types.Var {
	name, _ := node.(*ast.Ident)
	v, ok := f.Uses[name].(*types.Var)
	if !ok || v.IsField() || IsGlobal(v) || f.Node.Pos() <= v.Pos() && v.Pos() < f.Node.End() {
		return nil
	}
	return v
}

// IsGlobal reports whether v is a package variable.
func IsGlobal(v *types.Var) bool { return v.Kind() == types.PackageVar }

// InspectEvaluated visits root and the nodes below it in source order. It does not enter constant expressions or types,
// since they are not evaluated at run time, nor the code that the Go compiler is known to drop as unreachable.
func (u *Unit) InspectEvaluated(root ast.Node, visit func(ast.Node)) {
	dropped := map[ast.Node]bool{}
	ast.Inspect(root, func(node ast.Node) bool {
		if node == nil || dropped[node] {
			return false
		}
		visit(node)
		if s, ok := node.(*ast.IfStmt); ok {
			dropped[u.DeadBranch(s)] = true
			u.dropOperands(s.Cond, dropped)
		}
		list := Statements(node)
		for _, s := range list[len(u.Reachable(list)):] {
			dropped[s] = true
		}
		expr, _ := node.(ast.Expr)
		return u.Types[expr].Value == nil && !u.Types[expr].IsType()
	})
}

// dropOperands adds to dropped the operands of && and || that a condition never evaluates.
func (u *Unit) dropOperands(condition ast.Expr, dropped map[ast.Node]bool) {
	if e, ok := condition.(*ast.BinaryExpr); ok && (e.Op == token.LAND || e.Op == token.LOR) {
		dropped[e.Y] = u.ShortCircuits(e)
		u.dropOperands(e.X, dropped)
		u.dropOperands(e.Y, dropped)
	}
}
