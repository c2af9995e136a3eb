package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"path/filepath"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/warpvec/warpvec/internal/translate/source"
)

// symbol returns the Symbol that the running program would find for e, if e is a literal, a function or a method.
func (c *checker) symbol(e ast.Expr) (source.Symbol, bool) {
	if literal, ok := ast.Unparen(e).(*ast.FuncLit); ok {
		position := c.Fset.Position(literal.Pos())
		position.Filename = filepath.ToSlash(position.Filename)
		return source.Symbol{Package: c.Pkg.Path(), Name: "_.func1", Position: position, AtStart: true}, true
	}
	function, ok := c.TypesInfo.Uses[source.NameOf(e)].(*types.Func)
	if !ok || function.Pkg() == nil {
		return source.Symbol{}, false
	}
	s := source.Symbol{Package: function.Pkg().Path(), Name: function.Name(), Position: token.Position{Filename: source.Generated}}
	selector, _ := ast.Unparen(e).(*ast.SelectorExpr)
	selection := c.TypesInfo.Selections[selector]
	if selection == nil {
		return s, true
	}
	receiver := selection.Recv()
	if selection.Kind() == types.MethodVal {
		receiver = function.Signature().Recv().Type()
		s.Name += "-fm" // The compiler's suffix for a method value.
	}
	pointer, byPointer := types.Unalias(receiver).(*types.Pointer)
	if byPointer {
		receiver = pointer.Elem()
	}
	named, ok := types.Unalias(receiver).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return s, false
	}
	prefix := named.Obj().Name()
	if byPointer {
		prefix = "(*" + prefix + ")"
	}
	s.Package, s.Name = named.Obj().Pkg().Path(), prefix+"."+s.Name
	return s, true
}

// definitions returns the expressions in this package from which e may get its value: those assigned to it if it is a
// variable, those returned if it is a call, and the operand if it is a conversion.
func (c *checker) definitions(e ast.Expr) []ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := c.TypesInfo.Uses[e].(*types.Var); ok {
			return c.assignedTo(v)
		}
	case *ast.CallExpr:
		if c.TypesInfo.Types[e.Fun].IsType() {
			return e.Args
		}
		if callee := typeutil.StaticCallee(c.TypesInfo, e); callee != nil {
			return c.returnedBy(callee.Origin())
		}
	}
	return nil
}

func (c *checker) assignedTo(v *types.Var) []ast.Expr {
	var found []ast.Expr
	add := func(target ast.Expr, i, targets int, values []ast.Expr) {
		if name, ok := target.(*ast.Ident); ok && c.TypesInfo.ObjectOf(name) == v && len(values) == targets {
			found = append(found, values[i])
		}
	}
	for node := range c.declarationOf(v) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for i, target := range node.Lhs {
				add(target, i, len(node.Lhs), node.Rhs)
			}
		case *ast.ValueSpec:
			for i, name := range node.Names {
				add(name, i, len(node.Names), node.Values)
			}
		}
	}
	return found
}

func (c *checker) returnedBy(function *types.Func) []ast.Expr {
	var found []ast.Expr
	literalEnd := token.NoPos // Returns before this position belong to a literal inside the function.
	for node := range c.declarationOf(function) {
		switch node := node.(type) {
		case *ast.FuncLit:
			literalEnd = max(literalEnd, node.End())
		case *ast.ReturnStmt:
			if node.Pos() >= literalEnd {
				found = append(found, node.Results...)
			}
		}
	}
	return found
}

// declarationOf yields the nodes of the top-level declaration in this package that declares object, or holds it.
func (c *checker) declarationOf(object types.Object) iter.Seq[ast.Node] {
	for _, file := range c.Files {
		for _, decl := range file.Decls {
			if decl.Pos() <= object.Pos() && object.Pos() < decl.End() {
				return ast.Preorder(decl)
			}
		}
	}
	return func(func(ast.Node) bool) {}
}

// captured returns the identifiers in literal that refer to local variables declared outside it.
func (c *checker) captured(literal *ast.FuncLit) []*ast.Ident {
	var names []*ast.Ident
	for node := range ast.Preorder(literal) {
		name, _ := node.(*ast.Ident)
		if v, ok := c.TypesInfo.Uses[name].(*types.Var); ok && v.Kind() == types.LocalVar && v.Pos() < literal.Pos() {
			names = append(names, name)
		}
	}
	return names
}
