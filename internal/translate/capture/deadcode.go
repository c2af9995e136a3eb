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
// has them. The compiler drops code that a constant makes unreachable before it collects the captures.
// [source.Unit.InspectEvaluated] leaves out what it is known to drop, and no first use may be in what it might drop.
func checkOrder(fn *source.Function, variables []*types.Var) error {
	if len(variables) == 0 {
		return nil
	}
	droppable := mayBeDropped(fn, fn.Node)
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
		if droppable(node.Pos()) {
			refusal = source.Refuse(node.Pos(), "use it earlier in the literal, or "+BindAdvice,
				"the captured variable %s is first used in code that a constant condition or a jump may remove", v.Name())
		}
	})
	return refusal
}

// mayBeDropped returns a function that reports whether the compiler might drop the code at a position in root.
func mayBeDropped(fn *source.Function, root ast.Node) func(token.Pos) bool {
	var spans [][2]token.Pos
	ast.Inspect(root, func(node ast.Node) bool {
		if hasConstantCondition(fn, node) {
			spans = append(spans, [2]token.Pos{node.Pos(), node.End()})
		}
		list := source.Statements(node)
		if last := slices.IndexFunc(list, func(s ast.Stmt) bool { return mayTerminate(fn, s) }); last >= 0 {
			spans = append(spans, [2]token.Pos{list[last].End(), node.End()})
		}
		return true
	})
	return func(pos token.Pos) bool {
		return slices.ContainsFunc(spans, func(span [2]token.Pos) bool { return span[0] <= pos && pos < span[1] })
	}
}

// isPlain reports whether a condition is a constant, has no constant part, or joins such conditions with && and ||. It is
// known what the compiler makes of those.
func isPlain(fn *source.Function, e ast.Expr) bool {
	known, resolved := fn.Types[e]
	if e, ok := e.(*ast.BinaryExpr); ok && known.Value == nil && (e.Op == token.LAND || e.Op == token.LOR) {
		return isPlain(fn, e.X) && (fn.ShortCircuits(e) || isPlain(fn, e.Y))
	}
	return resolved && known.Value != nil && known.Value.Kind() == constant.Bool || !hasConstantPart(fn, e)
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

// hasConstantCondition reports whether node chooses what to run by a condition that is wholly or partly constant, other than
// the plain condition of an if statement.
func hasConstantCondition(fn *source.Function, node ast.Node) bool {
	switch node := node.(type) {
	case *ast.IfStmt:
		return !isPlain(fn, node.Cond)
	case *ast.ForStmt:
		return node.Cond != nil && hasConstantPart(fn, node.Cond)
	case *ast.BinaryExpr:
		return (node.Op == token.LAND || node.Op == token.LOR) && hasConstantPart(fn, node) && !isInCondition(fn, node)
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

// isInCondition reports whether e is the condition of an if statement, or is joined to the rest of that by && and ||.
func isInCondition(fn *source.Function, e ast.Expr) bool {
	switch parent := fn.Parent(e).(type) {
	case *ast.IfStmt:
		return true
	case *ast.BinaryExpr:
		return (parent.Op == token.LAND || parent.Op == token.LOR) && isInCondition(fn, parent)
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
		return ok && fn.Builtin(call) == "panic"
	case *ast.BlockStmt:
		return slices.ContainsFunc(s.List, func(s ast.Stmt) bool { return mayTerminate(fn, s) })
	case *ast.IfStmt:
		if value, decided := fn.Decided(s.Cond); decided && value {
			return mayTerminate(fn, s.Body)
		} else if decided {
			return mayTerminate(fn, s.Else)
		}
		if !isPlain(fn, s.Cond) {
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
