package lower

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// On a GPU it costs less to compute a little too much than to branch, above all in a sort's comparator, and the C++
// compiler seldom sees that. So code that is cheap and has no effect runs whatever its condition. Costs are in nodes
// of the syntax tree.
const (
	cheapOperand = 64  // The most for the right side of && or ||.
	cheapReturns = 192 // The most for a chain of conditional returns.
	dear         = 1000
)

// costing returns the cost of the code that write compiles. That is dear or more if it can fault or has an effect.
func (f *frame) costing(write func()) int {
	before := f.cost
	write()
	if f.aliased {
		return dear
	}
	return f.cost - before
}

// returnWithoutBranches emits list as one return if it only chooses between cheap results, and reports whether it did.
func (f *frame) returnWithoutBranches(list []ast.Stmt) bool {
	if len(f.results) != 1 || f.results[0].Kind > shape.Complex || len(f.labels) > 0 || !isChoice(list[0]) || !f.onlyReturns(list, cheapReturns/2) {
		return false
	}
	nodes, weight, cost := f.nodes, f.weight, f.cost
	var result value
	var lines []string
	if f.costing(func() { lines = f.aside(func() { result = f.returned(list) }) }) > cheapReturns {
		f.nodes, f.weight, f.cost = nodes, weight, cost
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

// onlyReturns reports whether list has at most limit statements, all of them declarations, choices and returns, and
// whether each branch of a choice ends in a return, as does the list.
func (f *frame) onlyReturns(list []ast.Stmt, limit int) bool {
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
		for _, clause := range clausesOf(s) {
			bodies, exhaustive = append(bodies, clause.Body), exhaustive || clause.List == nil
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
func (f *frame) isDefinition(s ast.Stmt) bool {
	assignment, ok := s.(*ast.AssignStmt)
	_, isDeclaration := s.(*ast.DeclStmt)
	return isDeclaration || ok && assignment.Tok == token.DEFINE &&
		!slices.ContainsFunc(assignment.Lhs, func(name ast.Expr) bool { return f.fn.Uses[name.(*ast.Ident)] != nil })
}

// returned returns the result of a list that onlyReturns accepts.
func (f *frame) returned(list []ast.Stmt) value {
	defer f.enter(list[0])()
	switch s := list[0].(type) {
	case *ast.ReturnStmt:
		return f.coerce(f.exprs(s.Results)[0], f.results[0], s.Pos())
	case *ast.BlockStmt:
		return f.returned(s.List)
	case *ast.IfStmt:
		f.statement(s.Init, "")
		return selection(f.expr(s.Cond), f.returned(s.Body.List), f.returned(otherwiseOf(s, list[1:])))
	case *ast.SwitchStmt:
		tag, rest := f.switchHead(s), list[1:]
		var conditions, results []value
		for _, clause := range clausesOf(s) {
			if clause.List == nil {
				rest = clause.Body
			} else {
				conditions, results = append(conditions, f.matchesAny(tag, clause.List)), append(results, f.returned(clause.Body))
			}
		}
		result := f.returned(rest)
		for i, condition := range slices.Backward(conditions) {
			result = selection(condition, results[i], result)
		}
		return result
	}
	f.statement(list[0], "")
	return f.returned(list[1:])
}

func selection(condition, yes, no value) value {
	return value{code: "choose(" + joinCode([]value{condition, yes, no}) + ")", typ: yes.typ}
}

// eager returns x && y or x || y with both evaluated.
func eager(op token.Token, x, y value) value {
	name := "both"
	if op == token.LOR {
		name = "either"
	}
	return value{code: name + "(" + joinCode([]value{x, y}) + ")", typ: shape.GoBool}
}

// firstNonZero returns cmp.Or(args...), which comparators use, without the slice and the loop.
func (f *frame) firstNonZero(args []value, t *shape.Type, pos token.Pos) value {
	result := f.zero(t, pos)
	for _, arg := range slices.Backward(args) {
		reach := max(result.reach, arg.reach)
		arg = f.snapshot(f.coerce(arg, t, pos), pos)
		result = selection(f.equality(token.NEQ, arg, f.zero(t, pos), pos), arg, result)
		result.reach = reach
	}
	return result
}
