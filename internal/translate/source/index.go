package source

import (
	"go/ast"
	"go/types"
)

// index answers the questions about a package that would otherwise need a walk over all its files.
type index struct {
	parents    map[ast.Node]ast.Node
	uses       map[types.Object][]*ast.Ident
	unresolved map[string]*ast.Ident // For each name, an identifier that refers to nothing that is known.
}

func (u *Unit) indexed() *index {
	if u.index != nil {
		return u.index
	}
	x := &index{map[ast.Node]ast.Node{}, map[types.Object][]*ast.Ident{}, map[string]*ast.Ident{}}
	for _, file := range u.parsed.files {
		for _, decl := range file.Decls {
			ast.PreorderStack(decl, nil, func(node ast.Node, ancestors []ast.Node) bool {
				if len(ancestors) > 0 {
					x.parents[node] = ancestors[len(ancestors)-1]
				}
				if name, ok := node.(*ast.Ident); ok {
					x.add(u, name)
				}
				return true
			})
		}
	}
	u.index = x
	return x
}

func (x *index) add(u *Unit, name *ast.Ident) {
	if object := u.Uses[name]; object != nil {
		x.uses[origin(object)] = append(x.uses[origin(object)], name)
		return
	}
	_, declares := u.Defs[name]
	selector, _ := x.parents[name].(*ast.SelectorExpr)
	pair, _ := x.parents[name].(*ast.KeyValueExpr)
	if !declares && (selector == nil || selector.Sel != name) && (pair == nil || pair.Key != name) {
		x.unresolved[name.Name] = name
	}
}

// origin returns the declared method for a method of an instance of a generic type, and any other object as it is.
func origin(object types.Object) types.Object {
	if function, ok := object.(*types.Func); ok {
		return function.Origin()
	}
	return object
}

// Parent returns the node that directly holds node, or nil for a top-level declaration.
func (u *Unit) Parent(node ast.Node) ast.Node { return u.indexed().parents[node] }

// UsesOf returns the identifiers in the package that refer to object, in order.
func (u *Unit) UsesOf(object types.Object) []*ast.Ident { return u.indexed().uses[origin(object)] }

// Unresolved returns an identifier with this name that the type checker could not resolve, or nil if there is none.
// Selected names and the keys of literals do not count.
func (u *Unit) Unresolved(name string) *ast.Ident { return u.indexed().unresolved[name] }

// MayBeAbstract reports whether the package may call an unexported method through an interface or a type parameter.
func (u *Unit) MayBeAbstract(method *types.Func) bool {
	if method.Signature().Recv() == nil {
		return false
	}
	for object := range u.indexed().uses {
		other, ok := object.(*types.Func)
		if ok && other.Name() == method.Name() && other.Signature().Recv() != nil && types.IsInterface(other.Signature().Recv().Type()) {
			return true
		}
	}
	return false
}
