package lower

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"math/big"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// forStatement emits a C++ for loop. A condition or a post statement that needs statements of its own moves into the
// loop's body.
func (f *function) forStatement(s *ast.ForStmt, label string) {
	f.withInit(s.Init, func() {
		if init, ok := s.Init.(*ast.AssignStmt); ok && init.Tok == token.DEFINE {
			// Each iteration has its own variables in Go, but they share one in C++.
			f.confineAll(init.Lhs, f.scope+1)
		}
		f.inLoop(s, func() { f.forLoop(s, label) })
	})
}

// inLoop calls write, which emits the loop of a node.
func (f *function) inLoop(node ast.Node, write func()) {
	before := f.instructions
	f.frame = &frame{outer: f.frame, scope: f.scope + 1}
	f.versioned(node, write)
	// The compiler unrolls even a loop of unknown length a little.
	f.instructions += (f.instructions - before) * (min(cmp.Or(f.frame.runs, 4), maxUnrolled) - 1)
	f.instructions = min(f.instructions, maxNodes)
	f.frame = f.frame.outer
}

// forLoop is forStatement after the initial statement.
func (f *function) forLoop(s *ast.ForStmt, label string) {
	var condition value
	setup := f.collect(func() {
		if s.Cond != nil {
			f.inLoopCondition = true
			condition = f.expr(s.Cond)
			f.inLoopCondition = false
		}
	})
	post := f.collect(func() { f.statement(s.Post, "") })
	if len(setup) > 0 {
		setup = append(setup, fmt.Sprintf("if (%s) break;", prefix("!", condition).code))
		condition = value{}
	}
	step := ""
	if len(post) == 1 && isExpressionStatement(post[0]) {
		step = strings.TrimSuffix(post[0], ";")
		post = nil
	}
	counter := f.induction(s)
	f.noteLoop(counter)
	f.frame.runs = iterations(counter)
	head := fmt.Sprintf("for (; %s; %s)", condition.condition(), step)
	f.loop(head, label, s.Pos(), setup, func() { f.statements(s.Body.List) }, post)
}

// isExpressionStatement reports whether a line of C++ is one statement that declares nothing, and so can be the step of
// a for loop.
func isExpressionStatement(line string) bool {
	target, _, _ := strings.Cut(line, " = ")
	return !strings.Contains(target, " ") && strings.Count(line, ";") == 1
}

// confineAll calls confine for each of these names that declares a variable.
func (f *function) confineAll(names []ast.Expr, scope int) {
	for _, name := range names {
		name, _ := name.(*ast.Ident)
		if v, ok := f.fn.Defs[name].(*types.Var); ok && name.Name != "_" {
			f.confine(v, scope)
		}
	}
}

// loop emits the loop of the innermost frame. Each iteration runs the lines before, then the body, then the lines
// after.
func (f *function) loop(head, label string, pos token.Pos, before []string, body func(), after []string) {
	t := &branchTarget{label: label, isLoop: true, plainContinue: len(after) == 0}
	f.breakable(t, func() {
		lines := f.collect(body)
		f.block(head, func() {
			f.lines = append(f.declareHeap(pos), before...)
			if t.onContinue == "" && len(after) == 0 {
				f.lines = append(f.lines, lines...)
				return
			}
			f.braces("", lines)
			if t.onContinue != "" {
				f.emit("%s:;", t.onContinue)
			}
			f.lines = append(f.lines, after...)
		})
	})
}

// shortLoop is the most iterations that a short loop may have.
var shortLoop = big.NewInt(1 << 16)

// noteLoop adds a loop to the function's effects. counter is the range of its induction variable, or nil if it has
// none.
func (f *function) noteLoop(counter *interval) {
	f.cost += expensive
	f.longLoop = f.longLoop || !isShort(counter)
}

// iterations returns the most iterations of a short loop whose induction variable has this range, or 0 for any other.
func iterations(counter *interval) int {
	if !isShort(counter) || counter.lo.Cmp(counter.hi) > 0 {
		return 0
	}
	return int(new(big.Int).Sub(counter.hi, counter.lo).Int64()) + 1
}

func isShort(counter *interval) bool {
	return counter != nil && new(big.Int).Sub(counter.hi, counter.lo).Cmp(shortLoop) < 0
}

func (f *function) rangeStatement(s *ast.RangeStmt, label string) {
	pos := s.X.Pos()
	var over, count value
	switch t := f.typeOf(s.X); {
	case t.Kind == shape.Func:
		f.refuse(pos, "use a loop over integers", "range over a function")
	case t.Kind == shape.String:
		f.rangeOverString(s, label)
		return
	case (t.Kind == shape.Array || t.Kind == shape.Pointer) && !wantsElements(s) && !f.hasCall(s.X):
		count = f.length(value{typ: t}, "len") // Go does not evaluate the operand.
	case t.IsInteger():
		count = f.snapshot(f.expr(s.X), pos)
	default:
		over = f.snapshot(f.expr(s.X), pos)
		f.spell(over.typ, pos)
		count = f.length(over, "len")
	}

	index := value{code: f.names.Fresh("i"), typ: count.typ, immutable: true}
	index.valueRange = &interval{new(big.Int), greater(nil, new(big.Int), predecessor(count.bounds().hi))}
	index.foldsWhenUnrolled = isShort(index.valueRange)
	f.noteLoop(index.valueRange)
	head := fmt.Sprintf("for (%s %s = 0; %[2]s < %s; %[2]s++)", f.typeName(index.typ, pos), index.code, widen(count).operand())
	f.inLoop(s, func() {
		index.uniform = count.isUniform()
		last := derive(index.typ, termOf(count), token.SUB, termOf(f.integer(1)))
		index.term = derive(index.typ, termOf(f.integer(0)), opCount, last).named(index.code, index.typ, len(f.loops))
		f.frame.runs = iterations(index.valueRange)
		f.loop(head, label, pos, nil, func() {
			f.rangeBody(s, index, func() value {
				if over.typ.Kind == shape.Slice {
					return f.elementOf(over, index.code, pos)
				}
				return f.index(over, index, pos)
			})
		}, nil)
	})
}

func wantsElements(s *ast.RangeStmt) bool {
	name, _ := s.Value.(*ast.Ident)
	return s.Value != nil && (name == nil || name.Name != "_")
}

// rangeBody emits one iteration of a range loop.
func (f *function) rangeBody(s *ast.RangeStmt, index value, element func() value) {
	switch {
	case wantsElements(s):
		f.assign([]ast.Expr{s.Key, s.Value}, func() []value { return []value{index, element()} })
	case s.Key != nil:
		f.assign([]ast.Expr{s.Key}, func() []value { return []value{index} })
	}
	if shared, known := f.fn.SharesLoopVariables(); shared || !known {
		f.confineAll([]ast.Expr{s.Key, s.Value}, f.scope) // The two meanings differ only after the iteration.
	}
	f.statements(s.Body.List)
}

// hasCall reports whether e contains a call that is neither a conversion nor constant.
func (f *function) hasCall(e ast.Expr) bool {
	found := false
	f.fn.InspectEvaluated(e, func(node ast.Node) {
		if call, ok := node.(*ast.CallExpr); ok && f.fn.Types[call].Value == nil && !f.fn.Types[call.Fun].IsType() {
			found = true
		}
	})
	return found
}
