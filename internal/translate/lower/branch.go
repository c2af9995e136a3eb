package lower

import (
	"go/ast"
	"go/token"
	"slices"
)

// branchTarget is a loop or a switch, which a break or a continue can refer to.
type branchTarget struct {
	label               string
	isLoop              bool
	plainContinue       bool   // Whether a C++ continue will do, as no statements follow the body.
	onBreak, onContinue string // The C++ labels for break and continue, or "" until they are needed.
}

// branch emits a break, continue or goto. C++ has no labelled break or continue, and a switch becomes a chain of ifs,
// so only those that refer to the innermost loop keep their keyword. The others become a goto.
func (f *function) branch(s *ast.BranchStmt) {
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
			label, stem = &t.onContinue, "next"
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

// breakable calls write to emit the loop or switch t, and then emits the label that a break goes to, if one does.
func (f *function) breakable(t *branchTarget, write func()) {
	f.targets = append(f.targets, t)
	write()
	f.targets = f.targets[:len(f.targets)-1]
	if t.onBreak != "" {
		f.emit("%s:;", t.onBreak)
	}
}
