package source

import (
	"go/ast"
	"go/token"
	"go/types"
)

// stateConvertedTypes rewrites x := float32(y) as var x float32 = float32(y), and likewise for the other basic types.
// The type checker would give x no type when y comes from an unknown package, a flag say, and then x could not be captured.
func stateConvertedTypes(file *ast.File) {
	for node := range ast.Preorder(file) {
		list := Statements(node)
		for i, statement := range list {
			define, ok := statement.(*ast.AssignStmt)
			if !ok || define.Tok != token.DEFINE || len(define.Lhs) != 1 {
				continue
			}
			name, ok := define.Lhs[0].(*ast.Ident)
			if t := convertedType(define.Rhs[0]); ok && t != nil {
				spec := &ast.ValueSpec{Names: []*ast.Ident{name}, Type: t, Values: define.Rhs}
				list[i] = &ast.DeclStmt{Decl: &ast.GenDecl{TokPos: name.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}}
			}
		}
	}
}

// convertedType returns a copy of T if e looks like T(x) for a basic type T. Should T be a function after all, the
// variable is left without a type, which is safe.
func convertedType(e ast.Expr) ast.Expr {
	if call, ok := e.(*ast.CallExpr); ok {
		if name, ok := call.Fun.(*ast.Ident); ok {
			if _, isType := types.Universe.Lookup(name.Name).(*types.TypeName); isType {
				return new(*name)
			}
		}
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
