package source

import (
	"go/ast"
	"go/types"
	"go/version"
)

// ownLoopVariables is the first version of the language in which each round of a loop has its own variables.
const ownLoopVariables = "go1.22"

// CheckVersion refuses a function in a file whose build constraint selects a Go in which loops share their variables.
func (f *Function) CheckVersion() *Refusal {
	file, _ := f.enclosing(f.Node.Pos())
	if file.GoVersion != "" && version.Compare(file.GoVersion, ownLoopVariables) < 0 {
		return Refuse(f.Node.Pos(), "remove that from its build constraint", "the file asks for %s, whose loops mean something else", file.GoVersion)
	}
	return nil
}

// SharesLoopVariables reports whether the function is in an older version than ownLoopVariables, and whether that is
// known. A running program has no go.mod to read, but a package with a loop that only later versions allow is later.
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
