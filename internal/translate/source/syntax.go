package source

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Uninstantiated strips parentheses and type arguments, or indices.
func Uninstantiated(expr ast.Expr) ast.Expr {
	switch e := ast.Unparen(expr).(type) {
	case *ast.IndexExpr:
		return Uninstantiated(e.X)
	case *ast.IndexListExpr:
		return Uninstantiated(e.X)
	default:
		return e
	}
}

// NameOf returns the identifier that expr ends in: F in F, pkg.F, x.F and F[T]. It returns nil if there is none.
func NameOf(expr ast.Expr) *ast.Ident {
	switch e := Uninstantiated(expr).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	}
	return nil
}

// Statements returns the list of statements that node has, if it is a block or a case.
func Statements(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.List
	case *ast.CaseClause:
		return node.Body
	}
	return nil
}

// coversLine reports whether any part of node is on this line.
func coversLine(node ast.Node, line int) bool {
	return Position(node.Pos()).Line <= line && line <= Position(node.End()).Line
}

// Contains reports whether pos is within node.
func Contains(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }

// Builtin returns the name of the built-in function that call calls, or "". Those of package unsafe count.
func (u *Unit) Builtin(call *ast.CallExpr) string {
	if builtin, ok := u.Uses[NameOf(call.Fun)].(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}
