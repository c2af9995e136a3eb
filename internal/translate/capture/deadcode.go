package capture

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/source"
)

// checkOrder refuses a literal in which the compiler might see the captured variables in another order than the source
// has them. The compiler drops code that a constant makes unreachable before it collects the captures, and how much it
// drops is not specified. So no variable's first use may be in such code.
func checkOrder(fn *source.Function, variables []*types.Var) error {
	if len(variables) == 0 {
		return nil
	}
	var droppable [][2]token.Pos // The start and end of each piece of code that may be dropped.
	for node := range ast.Preorder(fn.Node) {
		if hasConstantCondition(fn, node) {
			droppable = append(droppable, [2]token.Pos{node.Pos(), node.End()})
		}
		list := source.Statements(node)
		if last := slices.IndexFunc(list, func(s ast.Stmt) bool { return mayTerminate(fn, s) }); last >= 0 {
			droppable = append(droppable, [2]token.Pos{list[last].End(), node.End()})
		}
	}
	var refusal error
	seen := map[*types.Var]bool{}
	fn.InspectEvaluated(fn.Node, func(node ast.Node) {
		v := fn.FreeVariable(node)
		if name, ok := node.(*ast.Ident); ok && refusal == nil && v == nil && fn.ObjectOf(name) == nil && mayNameVariable(fn, name) {
			refusal = source.Refuse(name.Pos(), BindAdvice, "%s does not resolve, and may be a captured variable", name.Name)
		}
		if v == nil || seen[v] || refusal != nil {
			return
		}
		seen[v] = true
		if slices.ContainsFunc(droppable, func(span [2]token.Pos) bool { return span[0] <= node.Pos() && node.Pos() < span[1] }) {
			refusal = source.Refuse(node.Pos(), "use it earlier in the literal, or "+BindAdvice,
				"the captured variable %s is first used in code that a constant condition or a jump may remove", v.Name())
		}
	})
	return refusal
}

// mayNameVariable reports whether name, which did not resolve, is also the name of a variable declared before the
// literal.
func mayNameVariable(fn *source.Function, name *ast.Ident) bool {
	for node := range ast.Preorder(fn.Usage().Decl) {
		if other, ok := node.(*ast.Ident); ok && other.Name == name.Name && other.Pos() < fn.Node.Pos() {
			if v, ok := fn.Defs[other].(*types.Var); ok && !v.IsField() && name.Name != "_" {
				return true
			}
		}
	}
	return false
}

// hasConstantCondition reports whether node chooses what to run by a condition that is wholly or partly constant.
func hasConstantCondition(fn *source.Function, node ast.Node) bool {
	switch node := node.(type) {
	case *ast.IfStmt:
		return hasConstantPart(fn, node.Cond)
	case *ast.ForStmt:
		return node.Cond != nil && hasConstantPart(fn, node.Cond)
	case *ast.BinaryExpr:
		return (node.Op == token.LAND || node.Op == token.LOR) && hasConstantPart(fn, node)
	case *ast.SwitchStmt:
		if node.Tag != nil {
			return fn.Types[node.Tag].Value != nil
		}
		return slices.ContainsFunc(node.Body.List, func(clause ast.Stmt) bool {
			return slices.ContainsFunc(clause.(*ast.CaseClause).List, func(e ast.Expr) bool { return hasConstantPart(fn, e) })
		})
	}
	return false
}

// mayTerminate reports whether the compiler might conclude that nothing after s runs.
func mayTerminate(fn *source.Function, s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	case *ast.LabeledStmt:
		return mayTerminate(fn, s.Stmt)
	case *ast.ExprStmt:
		call, ok := ast.Unparen(s.X).(*ast.CallExpr)
		return ok && fn.Uses[source.NameOf(call.Fun)] == types.Universe.Lookup("panic")
	case *ast.BlockStmt:
		return slices.ContainsFunc(s.List, func(s ast.Stmt) bool { return mayTerminate(fn, s) })
	case *ast.IfStmt:
		if c := fn.Types[s.Cond].Value; c != nil && c.Kind() == constant.Bool && !constant.BoolVal(c) {
			return mayTerminate(fn, s.Else)
		}
		if hasConstantPart(fn, s.Cond) {
			return mayTerminate(fn, s.Body) || mayTerminate(fn, s.Else)
		}
		return mayTerminate(fn, s.Body) && mayTerminate(fn, s.Else)
	}
	return false
}

// hasConstantPart reports whether the condition e is a constant, or has one as an operand of !, && or ||. An expression
// that did not resolve might be one.
func hasConstantPart(fn *source.Function, e ast.Expr) bool {
	if known, resolved := fn.Types[e]; !resolved || known.Value != nil {
		return true
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return hasConstantPart(fn, e.X)
	case *ast.UnaryExpr:
		return e.Op == token.NOT && hasConstantPart(fn, e.X)
	case *ast.BinaryExpr:
		return (e.Op == token.LAND || e.Op == token.LOR) && (hasConstantPart(fn, e.X) || hasConstantPart(fn, e.Y))
	}
	return false
}
