package source

import (
	"embed"
	"go/ast"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/module"
)

// An overlay is a file of the translator's own whose declarations replace those of the same names in a package that is
// not the user's. Overlays stand in for what the standard library does with assembly, unsafe or the runtime. A function
// that has no body in one is defined in the C++ prelude.
//
// The overlay _std/P.go always applies to the package with the import path P. The overlay _std/generated/P.go applies
// only on top of the package's real source. This module's internal packages have theirs in _std/warpvec.
//
//go:embed all:_std
var overlayFiles embed.FS

const generatedOverlays = "_std/generated"

var overlays = &Directory{Dir: "warpvec", Files: overlayFiles}

// applyOverlays adds the package's overlays to it, and removes the declarations that they replace.
func (p *parsedPackage) applyOverlays() error {
	folders := map[Provenance][]string{FromSignatures: {"_std"}, FromGenerate: {"_std", generatedOverlays}}
	for _, folder := range folders[p.directory.From] {
		name := path.Join(folder, strings.Replace(p.path, module.Path+"/internal", "warpvec", 1)+".go")
		if _, err := fs.Stat(overlayFiles, name); err != nil {
			continue
		}
		overlay, err := overlays.parseFile(name)
		if err != nil {
			return err
		}
		overlay.overlay = true
		replaced := map[string]bool{}
		for _, name := range declaredNames(overlay.File) {
			replaced[name.Name] = true
		}
		for _, decl := range overlay.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok {
				replaced[qualifiedName(function)] = true
			}
		}
		if p.path == "math" { // Its own functions of these names would hide the built-in ones from the overlay.
			replaced["min"], replaced["max"] = true, true
		}
		for _, file := range p.files {
			file.remove(replaced)
		}
		p.files = append(p.files, overlay)
	}
	return nil
}

// qualifiedName returns F for a function, and T.M for a method of T or *T.
func qualifiedName(function *ast.FuncDecl) string {
	if function.Recv == nil {
		return function.Name.Name
	}
	receiver := function.Recv.List[0].Type
	if pointer, ok := receiver.(*ast.StarExpr); ok {
		receiver = pointer.X
	}
	return types.ExprString(Uninstantiated(receiver)) + "." + function.Name.Name
}

// remove takes the declarations with these qualified names out of a file. Constants, variables and types are renamed
// to the blank identifier, which leaves iota and the other names of their declaration as they were.
func (file *parsedFile) remove(names map[string]bool) {
	for _, name := range declaredNames(file.File) {
		if names[name.Name] {
			name.Name = "_"
		}
	}
	file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
		function, ok := decl.(*ast.FuncDecl)
		return ok && (function.Name.Name == "_" || names[qualifiedName(function)])
	})
}

// Standard reports whether f is the translator's own version of a standard function, from an overlay.
func (f *Function) Standard() bool { return f.InOverlay(f.Node.Pos()) }

// InOverlay reports whether a position in the package is in an overlay.
func (u *Unit) InOverlay(pos token.Pos) bool {
	file, _ := u.enclosing(pos)
	return file.overlay
}
