package capture

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/source"
)

// The compiler captures a small variable by address if its address is taken or it is reassigned. It walks the function
// in order, and at the first literal that captures the variable it forgets the assignments so far, unless the literal
// is in a deeper loop than the declaration. Before that walk it drops dead code and inlines literals, in ways that may
// change, so this file relies only on what neither can affect.

// method is how a closure holds a variable.
type method int

const (
	byValue method = iota
	byAddress
	byValueUnlessShared // By address if the rounds of its loop share it, which depends on an unknown language version.
)

// history is what one top-level declaration does with a variable that the literal fn captures.
type history struct {
	fn       *source.Function
	v        *types.Var
	declared *ast.Ident // Nil for the variable of a type switch.
	loop     ast.Stmt   // The loop whose head declares it, if one does.
	changes  []source.Change
	isLive   func(ast.Node) bool // Whether the compiler is known to keep a node.
}

// howCaptured returns how the closures of fn hold the small variable v. If that is not certain, doubt says why.
func howCaptured(fn *source.Function, v *types.Var) (how method, doubt string) {
	h := newHistory(fn, v)
	switch {
	case slices.ContainsFunc(h.changes, h.surelyTakesAddress):
		return byAddress, ""
	case fn.Usage().Of(v).Addressed:
		return 0, "may have its address taken"
	case h.isDeclaredBySelect():
		return 0, "is declared by a select"
	case h.loop == nil && len(h.changes) == 0 && v.Kind() != types.ResultVar:
		return byValue, ""
	case h.hasGoto():
		return 0, "is assigned in a function that has a goto"
	case slices.ContainsFunc(h.changes, h.surelyAssignsLater):
		return byAddress, ""
	case v.Kind() == types.ResultVar:
		return 0, "is a named result"
	}
	return h.assignedEarlier()
}

func newHistory(fn *source.Function, v *types.Var) *history {
	decl := fn.Usage().Decl
	h := &history{fn: fn, v: v, changes: fn.Usage().ChangesOf(v)}
	evaluated := map[ast.Node]bool{}
	fn.InspectEvaluated(decl, func(node ast.Node) { evaluated[node] = true })
	droppable := mayBeDropped(fn, decl)
	h.isLive = func(node ast.Node) bool { return evaluated[node] && !droppable(node.Pos()) }
	for node := range ast.Preorder(decl) {
		if name, ok := node.(*ast.Ident); ok && name.Pos() == v.Pos() {
			h.declared = name
		}
	}
	parent := fn.Parent(h.declared)
	if loop, ok := parent.(*ast.RangeStmt); ok {
		h.loop = loop
	} else if loop, ok := fn.Parent(parent).(*ast.ForStmt); ok {
		h.loop = loop
	}
	return h
}

func (h *history) isDeclaredBySelect() bool {
	parent := h.fn.Parent(h.declared)
	clause, ok := h.fn.Parent(parent).(*ast.CommClause)
	return ok && clause.Comm == parent
}

// hasGoto reports whether a goto may make a loop in the variable's scope.
func (h *history) hasGoto() bool {
	var scope ast.Node = h.fn.Usage().Decl
	if h.loop != nil {
		scope = h.loop
	}
	for node := range ast.Preorder(scope) {
		if branch, ok := node.(*ast.BranchStmt); ok && branch.Tok == token.GOTO {
			return true
		}
	}
	return false
}

// around returns the nodes that hold node but not the variable's declaration, the innermost first.
func (h *history) around(node ast.Node) []ast.Node {
	var nodes []ast.Node
	for outer := h.fn.Parent(node); outer != nil && !source.Contains(outer, h.v.Pos()); outer = h.fn.Parent(outer) {
		nodes = append(nodes, outer)
	}
	return nodes
}

// isDirect reports whether node is in the function that declares the variable, and not in a literal there.
func (h *history) isDirect(node ast.Node) bool {
	return !slices.ContainsFunc(h.around(node), h.isClosure)
}

// isClosure reports whether node is a literal, or a loop that may range over a func and so be compiled to one.
func (h *history) isClosure(node ast.Node) bool {
	if loop, ok := node.(*ast.RangeStmt); ok {
		t := h.fn.TypeOf(loop.X)
		if t == nil {
			return true
		}
		switch t := t.Underlying().(type) {
		case *types.Basic:
			return t.Kind() == types.Invalid
		case *types.Signature, *types.Interface:
			return true
		}
	}
	_, isLiteral := node.(*ast.FuncLit)
	return isLiteral
}

func (h *history) surelyTakesAddress(change source.Change) bool {
	return change.TakesAddress && change.IsCertain && h.isLive(change.Node)
}

func (h *history) surelyAssigns(change source.Change) bool {
	return change.IsCertain && h.isLive(change.Node) && h.isDirect(change.Node)
}

// surelyAssignsLater reports whether the compiler meets an assignment after the literal.
func (h *history) surelyAssignsLater(change source.Change) bool {
	return h.surelyAssigns(change) && change.Node.Pos() >= h.fn.Node.End() && h.isDirect(h.fn.Node) && !h.isInHead(h.fn.Node)
}

// isInHead reports whether node is in the head of a loop, whose parts the compiler moves and reorders.
func (h *history) isInHead(node ast.Node) bool {
	return slices.ContainsFunc(append(h.around(node), h.loop), func(outer ast.Node) bool {
		switch loop := outer.(type) {
		case *ast.ForStmt:
			return node.Pos() < loop.Body.Pos()
		case *ast.RangeStmt:
			return node.Pos() < loop.Body.Pos()
		}
		return false
	})
}

// assignedEarlier is howCaptured for a variable that a loop's head declares, or whose certain assignments all come
// before the literal.
func (h *history) assignedEarlier() (method, string) {
	const doubt = "is assigned where it is not certain how the compiler then captures it"
	var first ast.Node // The first literal that captures it.
	inLoop, outsideLoop := false, false
	for _, name := range h.fn.UsesOf(h.v) {
		closures := slices.DeleteFunc(h.around(name), func(node ast.Node) bool { return !h.isClosure(node) })
		if len(closures) == 0 || name.Pos() >= h.fn.Node.End() {
			continue
		}
		// Inlining an outer literal could move an inner one into a loop, unless the outer one is the operator.
		outermost := closures[len(closures)-1]
		_, isLiteral := outermost.(*ast.FuncLit)
		if !isLiteral || len(closures) > 1 && outermost != h.fn.Node || h.isInHead(outermost) {
			return 0, doubt
		}
		if first == nil {
			first = outermost
		}
		deeper := slices.ContainsFunc(h.around(outermost), isLoop)
		inLoop, outsideLoop = inLoop || deeper, outsideLoop || !deeper
	}
	_, ranges := h.loop.(*ast.RangeStmt)
	if h.loop != nil && h.isClosure(h.loop) {
		ranges = false // Its variables are parameters, if it does range over a func.
	}
	follows := func(change source.Change) bool { return change.Node.End() > first.Pos() || !h.isDirect(change.Node) }
	switch {
	case !outsideLoop && (ranges || slices.ContainsFunc(h.changes, h.surelyAssigns)):
		return byAddress, ""
	case inLoop || slices.ContainsFunc(h.changes, follows):
		return 0, doubt
	case h.loop == nil:
		return byValue, ""
	}
	switch shared, known := h.fn.SharesLoopVariables(); {
	case !known:
		return byValueUnlessShared, ""
	case !shared:
		return byValue, ""
	}
	return 0, Shared
}

func isLoop(node ast.Node) bool {
	switch node.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return true
	}
	return false
}
