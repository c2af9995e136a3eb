package source

import (
	"errors"
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/bundle"
)

// Bundle is the files of one run of "warpvec generate".
type Bundle struct {
	Package string // The import path of the package that has them.
	Files   fs.FS
	Archive string         // The archive's name in Files.
	Symbols map[string]any // What the Go file supplies. It is nil if the program is only being checked.
}

// add adds a bundle's packages and variables to the library.
func (l *Library) add(generated Bundle) {
	b, err := bundle.Open(generated.Files, generated.Archive, generated.Symbols)
	if err != nil {
		l.unreadable = asRefusal(err)
		return
	}
	for _, p := range b.Packages {
		l.directories = append(l.directories, &Directory{
			Path: p.Path, Dir: p.Path, From: FromGenerate, Module: p.Module, PureGo: p.Module == "" || b.Module(p).PureGo,
			open: func() (fs.FS, error) { return b.Source(p) },
		})
	}
	for _, symbol := range b.Variables {
		pointer, supplied := generated.Symbols[symbol]
		if strings.HasPrefix(symbol, ".") || strings.HasPrefix(symbol, "_test.") { // The package's own, whose path is "main" or not.
			symbol = strings.TrimSuffix(generated.Package, "_test") + symbol
		}
		if supplied || generated.Symbols == nil {
			l.variables[symbol] = reflect.ValueOf(pointer)
		}
	}
}

func asRefusal(err error) error {
	if problem, ok := errors.AsType[*bundle.Problem](err); ok {
		return &Refusal{Construct: problem.Cause, Advice: problem.Advice}
	}
	return err
}

// portable selects the files that are written in plain Go. Its architecture is one for which hardly any package has
// assembly, and whose types have the usual layout.
var portable = build.Context{
	GOOS: "linux", GOARCH: "mips64le", Compiler: "gc", ReleaseTags: build.Default.ReleaseTags,
	BuildTags: []string{"purego", "noasm", "math_big_pure_go"},
}

// PortableFiles returns the names of the files of a package that a GPU uses in place of those of the build.
func PortableFiles(dir fs.FS) []string { return filesIn(portable, dir) }

// filesIn returns the names of the Go files in dir that a build in this context has, without tests.
func filesIn(context build.Context, dir fs.FS) []string {
	context.IsDir = func(string) bool { return true }
	context.OpenFile = func(name string) (io.ReadCloser, error) { return dir.Open(name) }
	context.ReadDir = func(string) (files []fs.FileInfo, err error) {
		entries, err := fs.ReadDir(dir, ".")
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && !strings.HasSuffix(entry.Name(), "_test.go") {
				files = append(files, info)
			}
		}
		return files, err
	}
	p, _ := context.ImportDir(".", 0) // A malformed file is in no build.
	return slices.Concat(p.GoFiles, p.CgoFiles)
}

// selectPortable sets the files of a directory that is FromGenerate.
func (d *Directory) selectPortable() (err error) {
	if d.open != nil {
		if d.Files, err = d.open(); err != nil {
			return asRefusal(err)
		}
	}
	d.Compiled = append([]string{}, PortableFiles(d.Files)...)
	built := filesIn(buildContext(), d.Files)
	d.differs = !slices.Equal(built, d.Compiled)
	for _, name := range d.Compiled {
		if !slices.Contains(built, name) || d.undecidedTag(name) != "" {
			d.substitutes = append(d.substitutes, name)
			d.differs = true
		}
	}
	if d.differs && !d.PureGo {
		return refuseAt(token.Position{},
			"to accept that, add the line `//warpvec:purego "+d.Module+"` to the operator's package, and "+bundle.Regenerate,
			"the program has assembly or other files for its platform, where a GPU would use plain Go that may give other results")
	}
	return nil
}

// isSubstitute reports whether pos is in a portable file that the running program was not built from.
func (u *Unit) isSubstitute(pos token.Pos) bool {
	file, _ := u.enclosing(pos)
	return !file.overlay && slices.Contains(u.parsed.directory.substitutes, file.name)
}

// dependsOnSubstitute reports whether a type or a constant may be another in the running program than in its source.
func (prog *Program) dependsOnSubstitute(object types.Object, seen map[types.Object]bool) bool {
	u, declaration := prog.Declaration(object)
	if u == nil || u.From() != FromGenerate || seen[object] {
		return false
	}
	seen[object] = true
	for node := range ast.Preorder(declaration) {
		name, _ := node.(*ast.Ident)
		if used := u.Uses[name]; used != nil && prog.dependsOnSubstitute(used, seen) {
			return true
		}
	}
	return u.isSubstitute(object.Pos())
}

// Declaration returns the declaration of a method or of a package-level object, or nil if it has no source. That of a
// constant is its whole group, since it may repeat an earlier expression.
func (prog *Program) Declaration(object types.Object) (*Unit, ast.Node) {
	u := prog.units[packagePath(object)]
	if u == nil || !object.Pos().IsValid() {
		return nil, nil
	}
	if function, ok := object.(*types.Func); ok && u.bodies[function.Origin()] != nil {
		return u, u.bodies[function.Origin()]
	}
	if !isTopLevel(object) {
		return nil, nil
	}
	_, decl := u.enclosing(object.Pos())
	if group, ok := decl.(*ast.GenDecl); ok && group.Tok != token.CONST {
		return u, group.Specs[slices.IndexFunc(group.Specs, func(spec ast.Spec) bool { return Contains(spec, object.Pos()) })]
	}
	return u, decl
}
