package source

import (
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// buildInfo is nil for a program that the go command did not build.
var buildInfo = sync.OnceValue(func() *debug.BuildInfo {
	info, _ := debug.ReadBuildInfo()
	return info
})

// buildContext is the one that this program was built in. The environment at run time has no say.
var buildContext = sync.OnceValue(func() build.Context {
	c := build.Context{
		GOOS: runtime.GOOS, GOARCH: runtime.GOARCH, Compiler: runtime.Compiler, ReleaseTags: build.Default.ReleaseTags,
	}
	for _, setting := range buildInfo().Settings {
		switch key, value := setting.Key, setting.Value; key {
		case "-tags":
			c.BuildTags = append(c.BuildTags, strings.Split(value, ",")...)
		case "-race", "-msan", "-asan":
			c.BuildTags = append(c.BuildTags, key[1:])
		case "CGO_ENABLED":
			c.CgoEnabled = value == "1"
		case "GOAMD64":
			for level := "v1"; level <= value && level < "v9"; level = "v" + string(level[1]+1) {
				c.ToolTags = append(c.ToolTags, "amd64."+level)
			}
		}
	}
	return c
})

// selectFiles returns the names of the files that were compiled into this program, as far as names and build
// constraints tell.
func (d *Directory) selectFiles() ([]string, error) {
	if buildInfo() == nil {
		return nil, &Refusal{d.Call, "the program has no build information to tell which files are in it", "build it with the go command"}
	}
	context := buildContext()
	context.OpenFile = func(name string) (io.ReadCloser, error) { return d.Files.Open(name) }
	// A command under test is compiled under its import path, which is otherwise "main".
	tested := d.Path != "main" && strings.TrimSuffix(buildInfo().Path, ".test") == d.Path
	all, _ := fs.Glob(d.Files, "*.go") // It fails only for a malformed pattern.
	var names []string
	for _, name := range all {
		matches, _ := context.MatchFile("", name) // A malformed file is in no build.
		if name == path.Base(d.Call.Filename) || matches && (tested || !strings.HasSuffix(name, "_test.go")) {
			names = append(names, name)
		}
		if tag := d.undecidedTag(name); tag != "" {
			return nil, &Refusal{token.Position{Filename: d.Dir + "/" + name, Line: 1},
				"a running program cannot tell whether the build tag " + tag + " was set", "keep operators in a package without such files"}
		}
	}
	return names, nil
}

// undecidedTag returns a tag of the file's build constraint that the build information does not settle.
func (d *Directory) undecidedTag(name string) string {
	text, _ := fs.ReadFile(d.Files, name) // Parsing reports a file that is needed and unreadable.
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		if constraint, ok := strings.CutPrefix(line, "//go:build"); ok {
			for _, tag := range strings.FieldsFunc(constraint, func(r rune) bool { return strings.ContainsRune(" \t\r\n!&|()", r) }) {
				prefix, _, dotted := strings.Cut(tag, ".")
				if tag == "boringcrypto" || dotted && (prefix == "goexperiment" || prefix == runtime.GOARCH && prefix != "amd64") {
					return tag
				}
			}
		}
	}
	return ""
}

// leavesOut reports whether a file is outside the build for a reason that shows only once it is parsed.
func (d *Directory) leavesOut(file *parsedFile) bool {
	usesCgo := slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		return importPath == "C"
	})
	return usesCgo && !buildContext().CgoEnabled || d.Path == "main" && file.Name.Name != "main"
}

// builtFromFileList reports whether the package was named by its files, as in go run main.go.
func builtFromFileList(importPath string) bool {
	const pseudo = "command-line-arguments"
	return strings.HasPrefix(buildInfo().Path, pseudo) && (importPath == "main" || importPath == pseudo)
}

// checkAnySubsetAgrees is for a package of which only some files may have been compiled. It makes sure that no file
// can change the meaning of another by its presence.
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
	if embeds && method != nil { // It might hide a promoted one.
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
