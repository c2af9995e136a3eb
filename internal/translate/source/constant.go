package source

import (
	"go/ast"
	"go/constant"
	"go/token"
)

// Decided returns the value of a condition, and true, if constants decide it. Other operands of && and || may still
// have to be evaluated, as in x && false.
func (u *Unit) Decided(condition ast.Expr) (value, decided bool) {
	if c := u.Types[condition].Value; c != nil && c.Kind() == constant.Bool {
		return constant.BoolVal(c), true
	}
	e, ok := condition.(*ast.BinaryExpr)
	if !ok || e.Op != token.LAND && e.Op != token.LOR {
		return false, false
	}
	if u.ShortCircuits(e) {
		return e.Op == token.LOR, true
	}
	_, leftDecided := u.Decided(e.X)
	right, rightDecided := u.Decided(e.Y)
	return right, rightDecided && (leftDecided || right == (e.Op == token.LOR))
}

// ShortCircuits reports whether e is an && or an || whose right operand is never evaluated.
func (u *Unit) ShortCircuits(e *ast.BinaryExpr) bool {
	if e.Op != token.LAND && e.Op != token.LOR {
		return false
	}
	left, decided := u.Decided(e.X)
	return decided && left == (e.Op == token.LOR)
}

// DeadBranch returns the branch of s that constants rule out, or nil.
func (u *Unit) DeadBranch(s *ast.IfStmt) ast.Stmt {
	switch value, decided := u.Decided(s.Cond); {
	case !decided:
		return nil
	case value:
		return s.Else
	}
	return s.Body
}

// Terminates reports whether s ends in a return, a goto or a panic on each path that constants leave open. It looks only
// into blocks and if statements, as the Go compiler does when it drops the statements after s.
func (u *Unit) Terminates(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return s.Tok == token.GOTO
	case *ast.ExprStmt:
		call, ok := ast.Unparen(s.X).(*ast.CallExpr)
		return ok && u.Builtin(call) == "panic"
	case *ast.BlockStmt:
		return len(s.List) > 0 && u.Terminates(s.List[len(s.List)-1])
	case *ast.IfStmt:
		value, decided := u.Decided(s.Cond)
		return (decided && !value || u.Terminates(s.Body)) && (decided && value || u.Terminates(s.Else))
	}
	return false
}

// Reachable returns list without the statements at its end that follow a terminating one, if it has no label.
func (u *Unit) Reachable(list []ast.Stmt) []ast.Stmt {
	end := len(list)
	for i, s := range list {
		if _, labeled := s.(*ast.LabeledStmt); labeled {
			return list
		}
		if u.Terminates(s) {
			end = min(end, i+1)
		}
	}
	return list[:end]
}
