package lower

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/pointsto"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// This file does if-conversion: it replaces branches by computing both sides and selecting one. On a GPU a little
// wasted work costs less than a branch, above all in a sort's comparator, and the C++ compiler seldom sees that. Only
// code that is cheap and has no effects is converted. Costs are counted in syntax nodes.
const (
	cheapOperand = 64   // The most for the right side of && or ||.
	cheapReturns = 192  // The most for a chain of conditional returns.
	expensive    = 1000 // The cost of anything that must stay behind its condition.
)

// costOf calls write, and returns the cost of the code that it compiles. That is at least expensive if the code can
// fault or has an effect.
func (f *function) costOf(write func()) int {
	before := f.cost
	write()
	if f.aliased {
		return expensive
	}
	return f.cost - before
}

// returnWithoutBranches emits list as a single return, if all that it does is choose between cheap scalar results. It
// reports whether it did.
func (f *function) returnWithoutBranches(list []ast.Stmt) bool {
	if len(f.results) != 1 || f.results[0].Kind > shape.Complex || len(f.labels) > 0 ||
		!isChoice(list[0]) || !f.onlyReturns(list, cheapReturns/2) {
		return false
	}
	nodes, ownNodes, inlinedSize, effects := f.nodes, f.ownNodes, f.inlinedSize, f.effects
	var result value
	var lines []string
	converted := f.costOf(func() { lines = f.collect(func() { result = f.selectResult(list) }) })
	if converted > cheapReturns {
		f.nodes, f.ownNodes, f.inlinedSize, f.effects = nodes, ownNodes, inlinedSize, effects // The caller compiles it again, with branches.
		return false
	}
	f.lines = append(f.lines, lines...)
	f.emit("return %s;", result.code)
	return true
}

func isChoice(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.IfStmt, *ast.SwitchStmt:
		return true
	}
	return false
}

// onlyReturns reports whether list consists of declarations, ifs, switches and returns, and every path through it ends
// in a return. It gives up after about limit statements.
func (f *function) onlyReturns(list []ast.Stmt, limit int) bool {
	if len(list) == 0 || len(list) > limit {
		return false
	}
	branchesReturn := func(init ast.Stmt, branches [][]ast.Stmt, exhaustive bool) bool {
		return (init == nil || f.isDefinition(init)) && (exhaustive || f.onlyReturns(list[1:], limit-1)) &&
			!slices.ContainsFunc(branches, func(branch []ast.Stmt) bool { return !f.onlyReturns(branch, limit/2) })
	}
	switch s := list[0].(type) {
	case *ast.ReturnStmt:
		return len(s.Results) == 1
	case *ast.BlockStmt:
		return f.onlyReturns(s.List, limit)
	case *ast.IfStmt:
		return branchesReturn(s.Init, [][]ast.Stmt{s.Body.List}, true) && f.onlyReturns(otherwiseOf(s, list[1:]), limit-1)
	case *ast.SwitchStmt:
		var bodies [][]ast.Stmt
		exhaustive := false
		for _, clause := range clausesOf(s.Body) {
			bodies = append(bodies, clause.Body)
			exhaustive = exhaustive || clause.List == nil
		}
		return branchesReturn(s.Init, bodies, exhaustive)
	}
	return f.isDefinition(list[0]) && f.onlyReturns(list[1:], limit-1)
}

// otherwiseOf returns what runs if the condition of s is false, given the statements after s.
func otherwiseOf(s *ast.IfStmt, rest []ast.Stmt) []ast.Stmt {
	if s.Else == nil {
		return rest
	}
	return slices.Concat([]ast.Stmt{s.Else}, rest)
}

// isDefinition reports whether s declares variables and assigns to none.
func (f *function) isDefinition(s ast.Stmt) bool {
	assignment, ok := s.(*ast.AssignStmt)
	_, isDeclaration := s.(*ast.DeclStmt)
	return isDeclaration || ok && assignment.Tok == token.DEFINE &&
		!slices.ContainsFunc(assignment.Lhs, func(name ast.Expr) bool { return f.fn.Uses[name.(*ast.Ident)] != nil })
}

// selectResult returns, as one expression, the result of a list of statements that onlyReturns accepts.
func (f *function) selectResult(list []ast.Stmt) value {
	defer f.enter(list[0])()
	switch s := list[0].(type) {
	case *ast.ReturnStmt:
		return f.coerce(f.exprs(s.Results)[0], f.results[0], s.Pos())
	case *ast.BlockStmt:
		return f.selectResult(s.List)
	case *ast.IfStmt:
		f.statement(s.Init, "")
		if value, decided := f.fn.Decided(s.Cond); decided {
			return f.selectDecided(s, value, list[1:])
		}
		return selectValue(f.expr(s.Cond), f.selectResult(s.Body.List), f.selectResult(otherwiseOf(s, list[1:])))
	case *ast.SwitchStmt:
		tag := f.switchHead(s)
		rest := list[1:]
		var conditions, results []value
		for _, clause := range clausesOf(s.Body) {
			if clause.List == nil {
				rest = clause.Body
			} else {
				conditions = append(conditions, f.matchesAny(tag, clause.List))
				results = append(results, f.selectResult(clause.Body))
			}
		}
		result := f.selectResult(rest)
		for i, condition := range slices.Backward(conditions) {
			result = selectValue(condition, results[i], result)
		}
		return result
	}
	f.statement(list[0], "")
	return f.selectResult(list[1:])
}

// selectDecided is selectResult for an if whose condition is known to be taken, and the statements after it.
func (f *function) selectDecided(s *ast.IfStmt, taken bool, rest []ast.Stmt) value {
	f.expr(s.Cond)
	if !taken {
		f.skip(s.Body)
		return f.selectResult(otherwiseOf(s, rest))
	}
	f.skip(otherwiseOf(s, rest)...)
	return f.selectResult(s.Body.List)
}

// selectValue returns condition ? yes : no, with all three evaluated.
func selectValue(condition, yes, no value) value {
	return value{code: "choose(" + joinCode([]value{condition, yes, no}) + ")", typ: yes.typ}
}

// eagerLogical returns x && y or x || y, with both operands evaluated.
func eagerLogical(op token.Token, x, y value) value {
	name := "both"
	if op == token.LOR {
		name = "either"
	}
	return value{code: name + "(" + joinCode([]value{x, y}) + ")", typ: shape.GoBool}
}

// firstNonZero returns cmp.Or(args...), which comparators use, without the slice and the loop.
func (f *function) firstNonZero(args []value, t *shape.Type, pos token.Pos) value {
	result := f.zero(t, pos)
	for _, arg := range slices.Backward(args) {
		arg = f.snapshot(f.coerce(arg, t, pos), pos)
		refs := pointsto.Merge(result.refs, f.refsOf(arg))
		result = selectValue(f.equality(token.NEQ, arg, f.zero(t, pos), pos), arg, result)
		result.refs = refs
	}
	return result
}
