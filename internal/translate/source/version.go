package source

import (
	"go/ast"
	"go/types"
	"go/version"
)

// ownLoopVariables is the first language version in which each iteration of a loop has its own variables.
const ownLoopVariables = "go1.22"

// SharesLoopVariables reports whether the function's language version is older than ownLoopVariables, and whether that
// is known. A running program has no go.mod to read, but only newer versions allow a range over an integer or a func,
// so one such loop in the package settles it.
func (f *Function) SharesLoopVariables() (shared, known bool) {
	if file, _ := f.enclosing(f.Node.Pos()); file.GoVersion != "" {
		return version.Compare(file.GoVersion, ownLoopVariables) < 0, true
	}
	if stated := f.parsed.directory.GoVersion; stated != "" {
		return version.Compare(stated, ownLoopVariables) < 0, true
	}
	return false, f.isRecent()
}

// rangesOverIntegerOrFunc reports whether a file of the package that has its module's language version does that.
func (u *Unit) rangesOverIntegerOrFunc() bool {
	for _, file := range u.parsed.files {
		if file.GoVersion != "" || file.overlay {
			continue
		}
		for node := range ast.Preorder(file.File) {
			if loop, ok := node.(*ast.RangeStmt); ok && isIntegerOrFunc(u.TypeOf(loop.X)) {
				return true
			}
		}
	}
	return false
}

func isIntegerOrFunc(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, isBasic := t.Underlying().(*types.Basic)
	_, isFunc := t.Underlying().(*types.Signature)
	return isFunc || isBasic && basic.Info()&types.IsInteger != 0
}
