package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"math/big"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

func (f *frame) forStatement(s *ast.ForStmt, label string) {
	f.after(s.Init, func() {
		if init, ok := s.Init.(*ast.AssignStmt); ok && init.Tok == token.DEFINE {
			f.renewEachIteration(init.Lhs)
		}
		var condition value
		prelude := f.aside(func() {
			if s.Cond != nil {
				f.inLoopCondition = true
				condition = f.expr(s.Cond)
				f.inLoopCondition = false
			}
		})
		post := f.aside(func() { f.statement(s.Post, "") })
		if len(prelude) > 0 {
			prelude, condition = append(prelude, fmt.Sprintf("if (%s) break;", prefix("!", condition).code)), value{}
		}
		step := ""
		if len(post) == 1 && isExpressionStatement(post[0]) {
			step, post = strings.TrimSuffix(post[0], ";"), nil
		}
		f.noteLoop(f.boundCounter(s))
		f.loop(fmt.Sprintf("for (; %s; %s)", condition.test(), step), label, prelude, func() { f.statements(s.Body.List) }, post)
	})
}

// isExpressionStatement reports whether a line that a simple statement became can be the step of a C++ loop.
func isExpressionStatement(line string) bool {
	target, _, _ := strings.Cut(line, " = ")
	return !strings.Contains(target, " ") && strings.Count(line, ";") == 1
}

// renewEachIteration moves variables into the scope of the loop's body, as far as their addresses go.
func (f *frame) renewEachIteration(names []ast.Expr) {
	for _, name := range names {
		if v, ok := f.fn.Defs[name.(*ast.Ident)].(*types.Var); ok {
			variable := f.vars[v]
			variable.home = f.scope + 1
			f.vars[v] = variable
		}
	}
}

// loop emits a loop that runs the lines before, the body, and the lines after.
func (f *frame) loop(head, label string, before []string, body func(), after []string) {
	t := &target{label: label, isLoop: true, plainContinue: len(after) == 0}
	f.breakable(t, func() {
		lines := f.aside(body)
		f.block(head, func() {
			f.lines = before
			if t.onNext == "" && len(after) == 0 {
				f.lines = append(f.lines, lines...)
				return
			}
			f.braces("", lines)
			if t.onNext != "" {
				f.emit("%s:;", t.onNext)
			}
			f.lines = append(f.lines, after...)
		})
	})
}

// boundCounter notes the range that i has in the body of for i := a; i < b; i++, and of loops like it.
// It returns that range, or nil.
func (f *frame) boundCounter(s *ast.ForStmt) *interval {
	init, _ := s.Init.(*ast.AssignStmt)
	test, _ := s.Cond.(*ast.BinaryExpr)
	post, _ := s.Post.(*ast.IncDecStmt)
	if init == nil || test == nil || post == nil || init.Tok != token.DEFINE || len(init.Lhs) != 1 {
		return nil
	}
	v, _ := f.fn.Defs[init.Lhs[0].(*ast.Ident)].(*types.Var)
	is := func(e ast.Expr) bool { name, _ := e.(*ast.Ident); return v != nil && f.fn.Uses[name] == v }
	counter, use := f.vars[v], f.usage.Of(v)
	if !is(test.X) || !is(post.X) || use.Assignments != 1 || use.Addressed || !counter.typ.IsInteger() {
		return nil
	}
	var first, end *interval
	f.aside(func() { first, end = f.expr(init.Rhs[0]).bounds(), f.expr(test.Y).bounds() })
	// The step after the last iteration must not wrap.
	switch limits := whole(counter.typ); {
	case post.Tok == token.INC && test.Op == token.LSS:
		counter.within = &interval{first.lo, predecessor(end.hi)}
	case post.Tok == token.INC && test.Op == token.LEQ && end.hi.Cmp(limits.hi) < 0:
		counter.within = &interval{first.lo, end.hi}
	case post.Tok == token.DEC && test.Op == token.GTR:
		counter.within = &interval{new(big.Int).Add(end.lo, one), first.hi}
	case post.Tok == token.DEC && test.Op == token.GEQ && end.lo.Cmp(limits.lo) > 0:
		counter.within = &interval{end.lo, first.hi}
	}
	if counter.within != nil && counter.within.lo.Cmp(counter.within.hi) <= 0 {
		counter.counts = isShort(counter.within)
		f.vars[v] = counter
	}
	return counter.within
}

// shortLoop is the most iterations that a loop can have and not roam.
var shortLoop = big.NewInt(1 << 16)

// noteLoop accounts for a loop with a counter in this range, which is nil if there is none.
func (f *frame) noteLoop(counter *interval) {
	f.cost += dear
	f.roams = f.roams || !isShort(counter)
}

func isShort(counter *interval) bool {
	return counter != nil && new(big.Int).Sub(counter.hi, counter.lo).Cmp(shortLoop) < 0
}

func (f *frame) rangeStatement(s *ast.RangeStmt, label string) {
	pos := s.X.Pos()
	name, _ := s.Value.(*ast.Ident)
	wantsElements := s.Value != nil && (name == nil || name.Name != "_")
	var over, count value
	switch t := f.typeOf(s.X); {
	case t.Kind == shape.Func:
		f.refuse(pos, "use a loop over integers", "range over a function")
	case (t.Kind == shape.Array || t.Kind == shape.Pointer) && !wantsElements && !f.hasCall(s.X):
		count = f.length(value{typ: t}, "len") // Go does not evaluate it.
	case t.IsInteger():
		count = f.snapshot(f.expr(s.X), pos)
	default:
		over = f.snapshot(f.expr(s.X), pos)
		count = f.length(over, "len")
	}

	index := value{code: f.names.Fresh("i"), typ: count.typ, frozen: true}
	index.within = &interval{new(big.Int), greater(nil, new(big.Int), predecessor(count.bounds().hi))}
	index.counts = isShort(index.within)
	f.noteLoop(index.within)
	head := fmt.Sprintf("for (%s %s = 0; %[2]s < %s; %[2]s++)", f.typeName(index.typ, pos), index.code, wide(count).operand())
	f.loop(head, label, nil, func() {
		switch {
		case wantsElements:
			f.assign([]ast.Expr{s.Key, s.Value}, func() []value {
				if over.typ.Kind == shape.Slice {
					return []value{index, elementOf(over, index.code)}
				}
				return []value{index, f.index(over, index, pos)}
			})
		case s.Key != nil:
			f.assign([]ast.Expr{s.Key}, func() []value { return []value{index} })
		}
		f.statements(s.Body.List)
	}, nil)
}

// hasCall reports whether e contains a call that is neither a conversion nor constant.
func (f *frame) hasCall(e ast.Expr) bool {
	found := false
	f.fn.InspectEvaluated(e, func(node ast.Node) {
		if call, ok := node.(*ast.CallExpr); ok && f.fn.Types[call].Value == nil && !f.fn.Types[call.Fun].IsType() {
			found = true
		}
	})
	return found
}
