package source

import (
	"go/ast"
	"go/token"
	"go/types"
)

// annotateTypes rewrites x := float32(y) as var x float32 = float32(y). It does likewise for the other basic types, for
// the types that the package declares, and for len and cap. Otherwise the type checker gives x no type when y comes
// from a package without source, as a command-line flag does, and then x cannot be captured.
func (p *parsedPackage) annotateTypes() {
	resultTypes := p.resultTypes()
	for _, file := range p.files {
		for node := range ast.Preorder(file.File) {
			list := Statements(node)
			for i, statement := range list {
				list[i] = annotated(statement, resultTypes)
			}
		}
	}
}

func annotated(statement ast.Stmt, resultTypes map[string]string) ast.Stmt {
	define, ok := statement.(*ast.AssignStmt)
	if !ok || define.Tok != token.DEFINE || len(define.Lhs) != 1 {
		return statement
	}
	name, isName := define.Lhs[0].(*ast.Ident)
	call, isCall := define.Rhs[0].(*ast.CallExpr)
	if !isName || !isCall {
		return statement
	}
	callee, ok := call.Fun.(*ast.Ident)
	if !ok || resultTypes[callee.Name] == "" {
		return statement
	}
	t := &ast.Ident{NamePos: callee.Pos(), Name: resultTypes[callee.Name]}
	spec := &ast.ValueSpec{Names: []*ast.Ident{name}, Type: t, Values: define.Rhs}
	return &ast.DeclStmt{Decl: &ast.GenDecl{TokPos: name.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}}
}

// resultTypes maps each name f for which the type of f(x) does not depend on x to the name of that type. If a local
// declaration shadows a type's name, the rewritten variable merely fails to resolve, which is safe. Shadowing len, cap
// or int could give it the wrong type, so len and cap are left out if the package declares such a name anywhere.
func (p *parsedPackage) resultTypes() map[string]string {
	resultTypes := map[string]string{}
	for _, name := range types.Universe.Names() {
		if _, isType := types.Universe.Lookup(name).(*types.TypeName); isType {
			resultTypes[name] = name
		}
	}
	declared := map[string]bool{}
	for _, file := range p.files {
		ast.PreorderStack(file.File, nil, func(node ast.Node, ancestors []ast.Node) bool {
			if spec, ok := node.(*ast.TypeSpec); ok && len(ancestors) == 2 { // It is at the top level.
				resultTypes[spec.Name.Name] = spec.Name.Name
			}
			for _, name := range mayDeclare(node) {
				declared[name] = true
			}
			return true
		})
	}
	for _, builtin := range []string{"len", "cap"} {
		if !declared[builtin] && !declared["int"] {
			resultTypes[builtin] = "int"
		}
	}
	return resultTypes
}

// mayDeclare returns the names that node declares, and perhaps others.
func mayDeclare(node ast.Node) []string {
	switch node := node.(type) {
	case *ast.FuncDecl:
		names := namesIn(node.Name)
		if node.Recv != nil { // A receiver declares its type parameters.
			for part := range ast.Preorder(node.Recv) {
				if name, ok := part.(*ast.Ident); ok {
					names = append(names, name.Name)
				}
			}
		}
		return names
	case *ast.TypeSpec:
		return namesIn(node.Name)
	case *ast.ValueSpec:
		return namesIn(node.Names...)
	case *ast.Field:
		return namesIn(node.Names...)
	case *ast.AssignStmt:
		return namesIn(node.Lhs...)
	case *ast.RangeStmt:
		return namesIn(node.Key, node.Value)
	}
	return nil
}

func namesIn[E ast.Expr](exprs ...E) (names []string) {
	for _, e := range exprs {
		if name, ok := ast.Expr(e).(*ast.Ident); ok {
			names = append(names, name.Name)
		}
	}
	return names
}
