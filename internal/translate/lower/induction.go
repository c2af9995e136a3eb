package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"math/big"
)

// induction records what is known of i in the body of for i := a; i < b; i++, and of similar loops. It returns the range
// of i, or nil if the loop has another form.
func (f *function) induction(s *ast.ForStmt) *interval {
	init, _ := s.Init.(*ast.AssignStmt)
	test, _ := s.Cond.(*ast.BinaryExpr)
	stepped, direction, step := stepOf(s.Post)
	if init == nil || test == nil || stepped == nil || init.Tok != token.DEFINE || len(init.Lhs) != 1 {
		return nil
	}
	v, _ := f.fn.Defs[init.Lhs[0].(*ast.Ident)].(*types.Var)
	is := func(e ast.Expr) bool { name, _ := e.(*ast.Ident); return v != nil && f.fn.Uses[name] == v }
	counter, use := f.vars[v], f.usage.Of(v)
	if !is(test.X) || !is(stepped) || use.Assignments != 1 || use.Addressed || !counter.typ.IsInteger() {
		return nil
	}

	var first, end value
	stride := f.integer(1)
	f.collect(func() {
		first, end = f.expr(init.Rhs[0]), f.expr(test.Y)
		if step != nil {
			stride = f.expr(step)
		}
	})
	counter.term = f.counterTerm(counter, termOf(first), test.Op, termOf(end), direction, termOf(stride))
	counter.uniform = first.isUniform() && stride.isUniform()
	var span *interval
	if step == nil {
		span = unitStepRange(counter, first.bounds(), test.Op, end.bounds(), direction)
	}
	if span != nil && span.lo.Cmp(span.hi) <= 0 {
		counter.valueRange, counter.foldsWhenUnrolled = span, isShort(span)
	}
	f.vars[v] = counter
	return span
}

// stepOf takes apart a statement that adds to something or subtracts from it, and returns nothing for any other. The step
// is nil for ++ and --.
func stepOf(s ast.Stmt) (stepped ast.Expr, direction token.Token, step ast.Expr) {
	directions := map[token.Token]token.Token{
		token.INC: token.ADD, token.ADD_ASSIGN: token.ADD, token.DEC: token.SUB, token.SUB_ASSIGN: token.SUB,
	}
	switch s := s.(type) {
	case *ast.IncDecStmt:
		return s.X, directions[s.Tok], nil
	case *ast.AssignStmt:
		if direction, ok := directions[s.Tok]; ok {
			return s.Lhs[0], direction, s.Rhs[0]
		}
	}
	return nil, token.ILLEGAL, nil
}

// unitStepRange returns the range of a counter that moves by one while counter test end, or nil if it knows none.
func unitStepRange(counter value, first *interval, test token.Token, end *interval, direction token.Token) *interval {
	// With <= or >=, the bound must not be the type's limit, or the step after the last iteration would wrap.
	switch limits := typeRange(counter.typ); {
	case direction == token.ADD && test == token.LSS:
		return &interval{first.lo, predecessor(end.hi)}
	case direction == token.ADD && test == token.LEQ && end.hi.Cmp(limits.hi) < 0:
		return &interval{first.lo, end.hi}
	case direction == token.SUB && test == token.GTR:
		return &interval{new(big.Int).Add(end.lo, one), first.hi}
	case direction == token.SUB && test == token.GEQ && end.lo.Cmp(limits.lo) > 0:
		return &interval{end.lo, first.hi}
	}
	return nil
}
