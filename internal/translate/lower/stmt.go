package lower

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

func (f *frame) statements(list []ast.Stmt) {
	for i, s := range list {
		if f.returnWithoutBranches(list[i:]) {
			return
		}
		f.statement(s, "")
	}
}

func (f *frame) statement(s ast.Stmt, label string) {
	if s == nil {
		return
	}
	defer f.enter(s)()
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.LabeledStmt:
		if name := f.labels[s.Label.Name]; name != "" {
			f.emit("%s:;", name)
			f.scope++ // Going back here makes new variables of those that follow.
		}
		f.statement(s.Stmt, s.Label.Name)
	case *ast.BranchStmt:
		f.branch(s)
	case *ast.BlockStmt:
		f.block("", func() { f.statements(s.List) })
	default:
		if len(f.labels) > 0 && !declaresVariables(s) {
			// Like Go, C++ forbids jumping over a declaration, so temporaries get a block.
			f.scoped(func() { f.simpleOrCompound(s, label) })
		} else {
			f.simpleOrCompound(s, label)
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
func (f *frame) scoped(write func()) {
	if lines := f.aside(write); len(lines) > 0 {
		f.braces("", lines)
	}
}

func (f *frame) simpleOrCompound(s ast.Stmt, label string) {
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
		f.after(s.Init, func() { f.ifStatement("if", s, f.expr(s.Cond)) })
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
		f.refuse(s.Pos(), "write a function for each type", "a type switch")
	default:
		f.refuse(s.Pos(), "do that outside the operator", "an operation on a channel")
	}
}

// after emits an optional initial statement and then what write does, in one scope.
func (f *frame) after(init ast.Stmt, write func()) {
	if init == nil {
		write()
		return
	}
	f.block("", func() {
		f.statement(init, "")
		write()
	})
}

// callStatement emits the effects of e. They are all in the statements that come before its value.
func (f *frame) callStatement(e ast.Expr) {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		f.expr(e)
		return
	}
	f.callExpr(call)
}

func (f *frame) returnStatement(s *ast.ReturnStmt) {
	values := slices.Clone(f.named)
	if s.Results != nil {
		values = f.exprs(s.Results)
	}
	for i, v := range values {
		if values[i] = f.coerce(v, f.results[i], s.Pos()); v.reach > 0 && f.results[i].Holds&shape.References != 0 {
			f.refuse(s.Pos(), "return the value itself", "a pointer or slice to a local variable is returned, which is allocation")
		}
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

// ifStatement emits s, less its initial statement. The keyword is "if" or "else if".
func (f *frame) ifStatement(keyword string, s *ast.IfStmt, condition value) {
	f.block(keyword+" ("+condition.test()+")", func() { f.statements(s.Body.List) })
	switch next := s.Else.(type) {
	case *ast.BlockStmt:
		f.block("else", func() { f.statements(next.List) })
	case *ast.IfStmt:
		defer f.enter(next)()
		f.otherwise(func() value {
			f.statement(next.Init, "")
			return f.expr(next.Cond)
		}, func(keyword string, condition value) { f.ifStatement(keyword, next, condition) })
	}
}

// otherwise continues a chain of ifs, with "else if" where the condition needs no statements before it.
func (f *frame) otherwise(evaluate func() value, rest func(keyword string, condition value)) {
	var condition value
	prelude := f.aside(func() { condition = evaluate() })
	if len(prelude) == 0 {
		rest("else if", condition)
		return
	}
	f.block("else", func() {
		f.lines = prelude
		rest("if", condition)
	})
}

// target is a statement that break, and if it is a loop continue, can refer to.
type target struct {
	label           string
	isLoop          bool
	plainContinue   bool   // Whether continue in C++ does the right thing.
	onBreak, onNext string // The labels in C++, once they are needed.
}

func (f *frame) branch(s *ast.BranchStmt) {
	switch s.Tok {
	case token.GOTO:
		f.emit("goto %s;", f.labels[s.Label.Name])
		return
	case token.FALLTHROUGH:
		return // The switch deals with it.
	}
	innermostLoop := true
	for _, t := range slices.Backward(f.targets) {
		if s.Label != nil && s.Label.Name != t.label || s.Tok == token.CONTINUE && !t.isLoop {
			innermostLoop = innermostLoop && !t.isLoop
			continue
		}
		label, stem := &t.onBreak, "done"
		if s.Tok == token.CONTINUE {
			label, stem = &t.onNext, "next"
		}
		if t.isLoop && innermostLoop && (s.Tok == token.BREAK || t.plainContinue) {
			f.emit("%s;", s.Tok)
			return
		}
		if *label == "" {
			*label = f.names.Fresh(stem)
		}
		f.emit("goto %s;", *label)
		return
	}
}

// breakable emits the statement t by write, and the label after it.
func (f *frame) breakable(t *target, write func()) {
	f.targets = append(f.targets, t)
	write()
	f.targets = f.targets[:len(f.targets)-1]
	if t.onBreak != "" {
		f.emit("%s:;", t.onBreak)
	}
}
