package source

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"
)

// builtFromFileList reports whether the package was named by its files, as in go run main.go.
func builtFromFileList(importPath string) bool {
	const pseudo = "command-line-arguments"
	return strings.HasPrefix(buildInfo().Path, pseudo) && (importPath == "main" || importPath == pseudo)
}

// checkAnySubsetAgrees is for a package that was built from a list of files, of which the program keeps no record. It
// refuses the package if the presence of one file could change the meaning of another.
func (p *parsedPackage) checkAnySubsetAgrees() error {
	declared := map[string]bool{}
	var embeds bool
	var method *ast.Ident
	for _, file := range p.files {
		for _, name := range declaredNames(file.File) {
			if name.Name != "_" && name.Name != "init" && name.Name != "main" &&
				(declared[name.Name] || types.Universe.Lookup(name.Name) != nil) {
				return refuseFileList(name)
			}
			declared[name.Name] = true
		}
		for node := range ast.Preorder(file.File) {
			switch node := node.(type) {
			case *ast.StructType:
				embeds = embeds || slices.ContainsFunc(node.Fields.List, func(f *ast.Field) bool { return f.Names == nil })
			case *ast.FuncDecl:
				if node.Recv != nil && file.name != path.Base(p.directory.Call.Filename) {
					method = node.Name
				}
			}
		}
	}
	if embeds && method != nil { // The method might hide a promoted one.
		return refuseFileList(method)
	}
	return nil
}

func refuseFileList(name *ast.Ident) error {
	return Refuse(name.Pos(), "build the whole package, as in go run .",
		"the program was built from a list of files, which may or may not have included this %s", name.Name)
}

// declaredNames returns the names that file declares in its package's scope.
func declaredNames(file *ast.File) []*ast.Ident {
	var names []*ast.Ident
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if node.Recv == nil {
				names = append(names, node.Name)
			}
		case *ast.TypeSpec:
			names = append(names, node.Name)
		case *ast.ValueSpec:
			names = append(names, node.Names...)
		}
		return false
	})
	return names
}
