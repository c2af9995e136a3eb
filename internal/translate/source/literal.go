package source

import (
	"go/ast"
	"go/types"
	"slices"
)

// literal finds a function that the compiler named by number. That is a literal or, in generic code, a wrapper
// around a generic function or method used as a value. The number tells nothing reliable, so exactly one of the
// candidates on the line must have the signature.
func (s *search) literal() (Origin, error) {
	p, file, err := s.world.library.findFile(s.Position.Filename)
	if err != nil {
		return Origin{}, err
	}
	if p == nil {
		return s.refuse(RegisterAdvice, "this file is not part of a registered package")
	}
	if file.misplaced.IsValid() {
		return Origin{}, Refuse(file.misplaced, "use a declared function, or move the literal to another file",
			"a line directive hides where the literals of %s are", file.name)
	}
	u := s.world.check(p)
	var found []ast.Expr
	for _, candidate := range s.candidates(u, file.File) {
		if s.mayBe(u, candidate) && !slices.ContainsFunc(found, func(other ast.Expr) bool { return sameFunction(u, candidate, other) }) {
			found = append(found, candidate)
		}
	}
	switch len(found) {
	case 0:
		return s.refuse("use a declared function", "no function on this line has the operator's signature")
	case 1:
		return s.origin(u, found[0])
	}
	return s.refuse("put each on a line of its own", "%d functions on this line may be the operator", len(found))
}

// candidates returns the expressions on the line that may have been compiled to a numbered function.
func (s *search) candidates(u *Unit, file *ast.File) []ast.Expr {
	var candidates []ast.Expr
	line := s.Position.Line
	for _, decl := range file.Decls {
		generic := isGeneric(decl)
		ast.PreorderStack(decl, nil, func(node ast.Node, stack []ast.Node) bool {
			if !spans(node, line) {
				return false
			}
			switch node := node.(type) {
			case *ast.FuncLit:
				if !s.AtStart || Position(node.Pos()).Line == line {
					candidates = append(candidates, node)
				}
			case *ast.Ident, *ast.SelectorExpr:
				if expr := node.(ast.Expr); generic && isUsedAsValue(expr, stack) && mayNeedWrapper(u, expr) {
					candidates = append(candidates, expr)
				}
			}
			return true
		})
	}
	return candidates
}

func isGeneric(decl ast.Decl) bool {
	f, ok := decl.(*ast.FuncDecl)
	if !ok || f.Type.TypeParams != nil || f.Recv == nil {
		return ok && f.Type.TypeParams != nil
	}
	for node := range ast.Preorder(f.Recv) {
		switch node.(type) {
		case *ast.IndexExpr, *ast.IndexListExpr:
			return true
		}
	}
	return false
}

// isUsedAsValue reports whether expr, with any type arguments, stands where a func could be passed on.
func isUsedAsValue(expr ast.Expr, ancestors []ast.Node) bool {
	for _, parent := range slices.Backward(ancestors) {
		switch parent := parent.(type) {
		case *ast.ParenExpr:
			expr = parent
		case *ast.IndexExpr, *ast.IndexListExpr:
			if Uninstantiated(parent.(ast.Expr)) != Uninstantiated(expr) {
				return false
			}
			expr = parent.(ast.Expr)
		case *ast.CallExpr:
			return parent.Fun != expr
		case *ast.CompositeLit:
			return parent.Type != expr
		case *ast.KeyValueExpr:
			return parent.Value == expr
		case *ast.ValueSpec:
			return slices.Contains(parent.Values, expr)
		case *ast.AssignStmt:
			return slices.Contains(parent.Rhs, expr)
		case *ast.RangeStmt:
			return parent.X == expr
		case *ast.ReturnStmt, *ast.SendStmt:
			return true
		default:
			return false
		}
	}
	return false
}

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

// mayNeedWrapper reports whether expr is a generic function, a method, or something that did not resolve.
func mayNeedWrapper(u *Unit, expr ast.Expr) bool {
	switch object := u.Uses[NameOf(expr)].(type) {
	case *types.Func:
		return object.Signature().TypeParams().Len() > 0 || object.Signature().Recv() != nil
	case nil:
		return true
	}
	return false
}

// mayBe reports whether a candidate can have the signature.
func (s *search) mayBe(u *Unit, candidate ast.Expr) bool {
	t := u.TypeOf(candidate)
	if instance, ok := u.Instances[NameOf(candidate)]; ok {
		t = instance.Type
	}
	return s.fits(newEnv(u), t)
}

// sameFunction reports whether two candidates name one generic function. Its signature settles the rest.
func sameFunction(u *Unit, a, b ast.Expr) bool {
	object, ok := u.Uses[NameOf(a)].(*types.Func)
	return ok && object.Signature().Recv() == nil && object == u.Uses[NameOf(b)]
}

// origin returns what a candidate is.
func (s *search) origin(u *Unit, expr ast.Expr) (Origin, error) {
	env := newEnv(u)
	if literal, ok := ast.Unparen(expr).(*ast.FuncLit); ok {
		s.fits(env, u.TypeOf(literal))
		f, err := env.Literal(literal)
		return Origin{Function: f}, err
	}
	object, ok := u.Uses[NameOf(expr)].(*types.Func)
	if !ok {
		return s.refuse(RegisterAdvice, "%s is not in a registered package", types.ExprString(expr))
	}
	selector, _ := ast.Unparen(expr).(*ast.SelectorExpr)
	switch selection := u.Selections[selector]; {
	case selection == nil:
		f, err := s.world.function(object, expr.Pos())
		if err == nil && !s.fits(f.Env, f.Signature) {
			return s.refuse("use a function literal that calls it", "%s does not have the operator's signature", object.Name())
		}
		return Origin{Function: f}, err
	case selection.Kind() == types.MethodExpr:
		m, err := env.Selected(selector, s.want.Params[0])
		return Origin{Method: m}, err
	case types.IsInterface(object.Signature().Recv().Type()) || len(selection.Index()) > 1:
		return s.refuse("use a function literal that calls it", "a method value of an interface or a type parameter, or a promoted one in generic code")
	}
	return s.methodValue(object)
}
