package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
)

// switchStatement emits a chain of ifs, since Go's cases need not be constants. The C++ compiler makes a jump table
// where it can. With a fallthrough, the chain only picks the number of a clause, and the bodies follow in order.
func (f *function) switchStatement(s *ast.SwitchStmt, label string) {
	clauses := clausesOf(s.Body)
	f.breakable(&branchTarget{label: label}, func() {
		f.scoped(func() {
			tag := f.switchHead(s)
			matches := func(clause *ast.CaseClause) value { return f.matchesAny(tag, clause.List) }
			if !slices.ContainsFunc(clauses, fallsThrough) {
				f.ifChain(clauses, matches, func(i int) { f.statements(clauses[i].Body) })
				return
			}
			chosen := f.names.Fresh("clause")
			f.emit("int32 %s = -1;", chosen)
			f.ifChain(clauses, matches, func(i int) { f.emit("%s = %d;", chosen, i) })
			for i, clause := range clauses {
				f.block(fmt.Sprintf("if (%s == %d)", chosen, i), func() {
					if fallsThrough(clause) {
						f.emit("%s++;", chosen)
					}
					f.statements(clause.Body)
				})
			}
		})
	})
}

func clausesOf(body *ast.BlockStmt) []*ast.CaseClause {
	var clauses []*ast.CaseClause
	for _, clause := range body.List {
		clauses = append(clauses, clause.(*ast.CaseClause))
	}
	return clauses
}

// switchHead emits the initial statement, and returns the tag if there is one.
func (f *function) switchHead(s *ast.SwitchStmt) *value {
	f.statement(s.Init, "")
	if s.Tag == nil {
		return nil
	}
	return new(f.snapshot(f.expr(s.Tag), s.Pos()))
}

func fallsThrough(clause *ast.CaseClause) bool {
	for _, s := range slices.Backward(clause.Body) {
		for labeled, ok := s.(*ast.LabeledStmt); ok; labeled, ok = s.(*ast.LabeledStmt) {
			s = labeled.Stmt
		}
		if _, empty := s.(*ast.EmptyStmt); !empty {
			branch, ok := s.(*ast.BranchStmt)
			return ok && branch.Tok == token.FALLTHROUGH
		}
	}
	return false
}

// ifChain emits the tests of the clauses in order, with the default last. take(i) emits what happens if clause i is
// chosen.
func (f *function) ifChain(clauses []*ast.CaseClause, matches func(*ast.CaseClause) value, take func(i int)) {
	var order []int
	for i, clause := range clauses {
		if clause.List != nil {
			order = append(order, i)
		}
	}
	fallback := slices.IndexFunc(clauses, func(clause *ast.CaseClause) bool { return clause.List == nil })
	if len(order) == 0 {
		if fallback >= 0 {
			f.block("", func() { take(fallback) })
		}
		return
	}
	var chain func(keyword string, condition value)
	chain = func(keyword string, condition value) {
		current := order[0]
		f.block(keyword+" ("+condition.condition()+")", func() { take(current) })
		order = order[1:]
		if len(order) > 0 {
			f.elseIf(func() value { return matches(clauses[order[0]]) }, chain)
		} else if fallback >= 0 {
			f.block("else", func() { take(fallback) })
		}
	}
	chain("if", matches(clauses[order[0]]))
}

// matchesAny returns whether the tag equals any of the cases or, if there is no tag, whether any of them is true.
func (f *function) matchesAny(tag *value, cases []ast.Expr) value {
	matches := func(e ast.Expr) value {
		if tag == nil {
			return f.expr(e)
		}
		return f.binary(token.EQL, *tag, f.expr(e), e.Pos())
	}
	result := matches(cases[0])
	for _, e := range cases[1:] {
		result = f.logical(token.LOR, result, func() value { return matches(e) })
	}
	return result
}
