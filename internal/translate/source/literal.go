package source

import (
	"go/ast"
	"go/types"
	"slices"
)

// literal finds a function whose symbol is numbered, as F.func1 is. That is a literal or, in generic code, a wrapper
// around a generic function or method that is used as a value. Inlining changes the numbers, so the search goes by
// line, and exactly one candidate on the line must have the signature.
func (s *search) literal() (Origin, error) {
	p, file, err := s.program.library.findFile(s.Position.Filename)
	if err != nil {
		return Origin{}, err
	}
	if p == nil {
		return s.refuse(RegisterAdvice+"; otherwise write a literal of your own", "this file is not part of a registered package")
	}
	if file.lineDirective.IsValid() {
		return Origin{}, Refuse(file.lineDirective, "use a declared function, or move the literal to another file",
			"a line directive hides where the literals of %s are", file.name)
	}
	u := s.program.check(p)
	var found []ast.Expr
	for _, candidate := range s.candidates(u, file.File) {
		if s.mayMatch(u, candidate) && !slices.ContainsFunc(found, func(other ast.Expr) bool { return sameFunction(u, candidate, other) }) {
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
			if !coversLine(node, line) {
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

// isGeneric reports whether decl is a generic function, or a method of a generic type.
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

// isUsedAsValue reports whether expr, with any type arguments after it, is in a position where a func would be passed
// on rather than called.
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

// mayMatch reports whether a candidate can have the signature that is sought.
func (s *search) mayMatch(u *Unit, candidate ast.Expr) bool {
	t := u.TypeOf(candidate)
	if instance, ok := u.Instances[NameOf(candidate)]; ok {
		t = instance.Type
	}
	return s.hasSignature(newEnv(u), t)
}

// sameFunction reports whether two candidates name the same generic function. They then count as one, since the
// signature determines the type arguments.
func sameFunction(u *Unit, a, b ast.Expr) bool {
	object, ok := u.Uses[NameOf(a)].(*types.Func)
	return ok && object.Signature().Recv() == nil && object == u.Uses[NameOf(b)]
}

// origin returns the Origin of the one candidate that is left.
func (s *search) origin(u *Unit, expr ast.Expr) (Origin, error) {
	env := newEnv(u)
	if literal, ok := ast.Unparen(expr).(*ast.FuncLit); ok {
		s.hasSignature(env, u.TypeOf(literal)) // It is known to match. This binds the type parameters.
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
		f, err := s.program.function(object, expr.Pos())
		if err == nil && !s.hasSignature(f.Env, f.Signature) {
			return s.refuse("use a function literal that calls it", "%s does not have the operator's signature", object.Name())
		}
		return Origin{Function: f}, err
	case selection.Kind() == types.MethodExpr:
		m, err := env.Selected(selector, s.want.Params[0])
		return Origin{Method: m}, err
	case types.IsInterface(object.Signature().Recv().Type()) || len(selection.Index()) > 1:
		return s.refuse("use a function literal that calls it",
			"a method value of an interface or a type parameter, or a promoted one in generic code")
	}
	return s.methodValue(object)
}
