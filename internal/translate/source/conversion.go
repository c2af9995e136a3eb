package source

import (
	"go/ast"
	"go/token"
	"go/types"
)

// stateEvidentTypes rewrites x := float32(y) as var x float32 = float32(y), and likewise for the other basic types,
// for those that the package declares, and for len and cap. The type checker would give x no type when y comes from
// an unknown package, a flag say, and then x could not be captured.
func (p *parsedPackage) stateEvidentTypes() {
	evident := p.evidentTypes()
	for _, file := range p.files {
		for node := range ast.Preorder(file.File) {
			list := Statements(node)
			for i, statement := range list {
				list[i] = withEvidentType(statement, evident)
			}
		}
	}
}

func withEvidentType(statement ast.Stmt, evident map[string]string) ast.Stmt {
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
	if !ok || evident[callee.Name] == "" {
		return statement
	}
	t := &ast.Ident{NamePos: callee.Pos(), Name: evident[callee.Name]}
	spec := &ast.ValueSpec{Names: []*ast.Ident{name}, Type: t, Values: define.Rhs}
	return &ast.DeclStmt{Decl: &ast.GenDecl{TokPos: name.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}}
}

// evidentTypes maps each name f to the name of the type of f(x), where that is the same for any x. Should a function
// hide a type, the variable is left without a type, which is safe. Hiding len, cap or int would not be.
func (p *parsedPackage) evidentTypes() map[string]string {
	evident := map[string]string{}
	for _, name := range types.Universe.Names() {
		if _, isType := types.Universe.Lookup(name).(*types.TypeName); isType {
			evident[name] = name
		}
	}
	declared := map[string]bool{}
	for _, file := range p.files {
		ast.PreorderStack(file.File, nil, func(node ast.Node, ancestors []ast.Node) bool {
			if spec, ok := node.(*ast.TypeSpec); ok && len(ancestors) == 2 { // The file and the declaration.
				evident[spec.Name.Name] = spec.Name.Name
			}
			for _, name := range mayDeclare(node) {
				declared[name] = true
			}
			return true
		})
	}
	for _, builtin := range []string{"len", "cap"} {
		if !declared[builtin] && !declared["int"] {
			evident[builtin] = "int"
		}
	}
	return evident
}

// mayDeclare returns at least the names that node declares.
func mayDeclare(node ast.Node) []string {
	switch node := node.(type) {
	case *ast.FuncDecl:
		names := namesIn(node.Name)
		if node.Recv != nil { // It declares its type parameters.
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
