package source

import (
	"go/ast"
	"go/types"
	"go/version"
)

// ownLoopVariables is the first language version in which each iteration of a loop has its own variables.
const ownLoopVariables = "go1.22"

// CheckVersion refuses a function whose file has a build constraint that selects a version before ownLoopVariables.
func (f *Function) CheckVersion() *Refusal {
	file, _ := f.enclosing(f.Node.Pos())
	if file.GoVersion != "" && version.Compare(file.GoVersion, ownLoopVariables) < 0 {
		return Refuse(f.Node.Pos(), "remove that from its build constraint",
			"the file asks for %s, whose loops mean something else", file.GoVersion)
	}
	return nil
}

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
	for _, file := range f.parsed.files {
		if file.GoVersion != "" {
			continue
		}
		for node := range ast.Preorder(file.File) {
			if loop, ok := node.(*ast.RangeStmt); ok && isIntegerOrFunc(f.TypeOf(loop.X)) {
				return false, true
			}
		}
	}
	return false, false
}

func isIntegerOrFunc(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, isBasic := t.Underlying().(*types.Basic)
	_, isFunc := t.Underlying().(*types.Signature)
	return isFunc || isBasic && basic.Info()&types.IsInteger != 0
}
