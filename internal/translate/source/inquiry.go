package source

import (
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"io"
	"slices"
	"strings"
)

// This file answers the questions that "warpvec generate" has about a package.

// IsFuncValue reports whether e names a function or a method, and is not called there.
func (u *Unit) IsFuncValue(e ast.Expr) bool {
	var ancestors []ast.Node
	for node := u.Parent(e); node != nil; node = u.Parent(node) {
		ancestors = append(ancestors, node)
	}
	slices.Reverse(ancestors)
	_, isFunction := u.Uses[NameOf(e)].(*types.Func)
	return isFunction && isUsedAsValue(e, ancestors)
}

// IsBuiltIn reports whether pos is in an overlay that applies even without the package's source.
func (u *Unit) IsBuiltIn(pos token.Pos) bool {
	file, _ := u.enclosing(pos)
	return file.overlay && !strings.HasPrefix(file.name, generatedOverlays)
}

// DiffersFromBuild reports whether the package's portable files are not those of a build like the running program's.
func (u *Unit) DiffersFromBuild() bool { return u.parsed.directory.differs }

// IsInEveryBuild reports whether pos is in a file that has no build constraint, in its name or its text.
func (u *Unit) IsInEveryBuild(pos token.Pos) bool {
	file, _ := u.enclosing(pos)
	for _, group := range file.Comments {
		if group.Pos() < file.Package && slices.ContainsFunc(group.List, isBuildConstraint) {
			return false
		}
	}
	nowhere := build.Context{OpenFile: func(name string) (io.ReadCloser, error) { return u.parsed.directory.Files.Open(name) }}
	matches, _ := nowhere.MatchFile("", file.name)
	return matches && !importsC(file)
}

func isBuildConstraint(comment *ast.Comment) bool {
	return strings.HasPrefix(comment.Text, "//go:build") || strings.HasPrefix(comment.Text, "// +build")
}

// ExportedFunction returns a function or a method that is written in Go, is not generic, and that an importer can name
// in any build. Its receiver is "", T or *T. The name is "" if there is none.
func (u *Unit) ExportedFunction() (receiver, name string) {
	for _, file := range u.parsed.files {
		for _, decl := range file.Decls {
			function, ok := decl.(*ast.FuncDecl)
			if !ok || !function.Name.IsExported() || function.Body == nil || isGeneric(function) || !u.IsInEveryBuild(function.Pos()) {
				continue
			}
			if function.Recv == nil {
				return "", function.Name.Name
			}
			if receiver := types.ExprString(function.Recv.List[0].Type); ast.IsExported(strings.TrimPrefix(receiver, "*")) {
				return receiver, function.Name.Name
			}
		}
	}
	return "", ""
}
