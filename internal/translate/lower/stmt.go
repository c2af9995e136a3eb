package lower

import (
	"go/ast"
	"go/token"
	"slices"
)

func (f *function) statements(list []ast.Stmt) {
	reachable := f.fn.Reachable(list)
	f.skip(list[len(reachable):]...)
	list = reachable
	for i, s := range list {
		if f.returnWithoutBranches(list[i:]) {
			return
		}
		f.statement(s, "")
	}
}

// skip notes statements that are not compiled, since they never run.
func (f *function) skip(statements ...ast.Stmt) {
	for _, s := range statements {
		f.skipped = append(f.skipped, s)
	}
}

// statement emits s, which may be nil. label is the Go label in front of it, if any.
func (f *function) statement(s ast.Stmt, label string) {
	if s == nil {
		return
	}
	defer f.enter(s)()
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.LabeledStmt:
		if name := f.labels[s.Label.Name]; name != "" {
			f.emit("%s:;", name)
			f.scope++ // In Go, jumping back here makes new instances of the variables declared below.
		}
		f.statement(s.Stmt, s.Label.Name)
	case *ast.BranchStmt:
		f.branch(s)
	case *ast.BlockStmt:
		f.block("", func() { f.statements(s.List) })
	default:
		if len(f.labels) > 0 && !declaresVariables(s) {
			// C++ forbids a goto to jump over a declaration, as Go does, so this statement's temporaries get a block.
			f.scoped(func() { f.emitStatement(s, label) })
		} else {
			f.emitStatement(s, label)
		}
	}
}

func declaresVariables(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.AssignStmt:
		return s.Tok == token.DEFINE
	case *ast.DeclStmt:
		return slices.ContainsFunc(s.Decl.(*ast.GenDecl).Specs, func(spec ast.Spec) bool {
			variables, ok := spec.(*ast.ValueSpec)
			return ok && slices.ContainsFunc(variables.Names, func(name *ast.Ident) bool { return name.Name != "_" })
		})
	}
	return false
}

// scoped emits what write does, if anything, in a block of its own.
func (f *function) scoped(write func()) {
	if lines := f.collect(write); len(lines) > 0 {
		f.braces("", lines)
	}
}

// emitStatement is statement for the kinds that may need temporaries.
func (f *function) emitStatement(s ast.Stmt, label string) {
	switch s := s.(type) {
	case *ast.DeclStmt:
		f.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		f.assignment(s)
	case *ast.IncDecStmt:
		f.increment(s)
	case *ast.ExprStmt:
		f.callStatement(s.X)
	case *ast.ReturnStmt:
		f.returnStatement(s)
	case *ast.IfStmt:
		f.withInit(s.Init, func() { f.ifStatement("if", s, f.expr(s.Cond)) })
	case *ast.SwitchStmt:
		f.switchStatement(s, label)
	case *ast.ForStmt:
		f.forStatement(s, label)
	case *ast.RangeStmt:
		f.rangeStatement(s, label)
	case *ast.DeferStmt:
		f.refuse(s.Pos(), "make the call before each return", "defer")
	case *ast.GoStmt:
		f.refuse(s.Pos(), "call the function: operators already run in parallel", "a go statement")
	case *ast.TypeSwitchStmt:
		f.typeSwitch(s, label)
	default:
		f.refuse(s.Pos(), "do that outside the operator", "an operation on a channel")
	}
}

// withInit emits init, which may be nil, and then whatever write emits, in one scope.
func (f *function) withInit(init ast.Stmt, write func()) {
	if init == nil {
		write()
		return
	}
	f.block("", func() {
		f.statement(init, "")
		write()
	})
}

// callStatement emits an expression statement. Values have no side effects, so its results are simply dropped.
func (f *function) callStatement(e ast.Expr) {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		f.expr(e)
		return
	}
	f.statementCall = call.Lparen
	f.callExpr(call)
}

func (f *function) returnStatement(s *ast.ReturnStmt) {
	values := slices.Clone(f.named)
	if s.Results != nil {
		values = f.exprs(s.Results)
	}
	for i, v := range values {
		values[i] = f.coerce(v, f.results[i], s.Pos())
		f.graph.Return(f.refsOf(values[i]), f.results[i].References)
	}
	switch len(values) {
	case 0:
		f.emit("return;")
	case 1:
		f.emit("return %s;", values[0].code)
	default:
		f.emit("return %s;", f.structOf(resultType(f.results), values, s.Pos()).code)
	}
}

// ifStatement emits s without its initial statement, given its compiled condition. The keyword is "if" or "else if".
func (f *function) ifStatement(keyword string, s *ast.IfStmt, condition value) {
	dead := f.fn.DeadBranch(s)
	if dead != nil {
		f.skip(dead)
	}
	f.block(keyword+" ("+condition.condition()+")", func() {
		if dead != s.Body {
			f.statements(s.Body.List)
		}
	})
	if dead == s.Else {
		return
	}
	switch next := s.Else.(type) {
	case *ast.BlockStmt:
		f.block("else", func() { f.statements(next.List) })
	case *ast.IfStmt:
		defer f.enter(next)()
		f.elseIf(func() value {
			f.statement(next.Init, "")
			return f.expr(next.Cond)
		}, func(keyword string, condition value) { f.ifStatement(keyword, next, condition) })
	}
}

// elseIf continues a chain of ifs: evaluate compiles the next condition, and rest emits the remainder. If the condition
// needs statements before it, they and a new if go inside an else block.
func (f *function) elseIf(evaluate func() value, rest func(keyword string, condition value)) {
	var condition value
	setup := f.collect(func() { condition = evaluate() })
	if len(setup) == 0 {
		rest("else if", condition)
		return
	}
	f.block("else", func() {
		f.lines = setup
		rest("if", condition)
	})
}
