package vet

import (
	"go/ast"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/warpvec/warpvec/internal/module"
	"github.com/warpvec/warpvec/internal/translate/bundle"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// sourceFiles is the analysis fact that each package exports to those that import it: where its source is, and whether
// it registers that.
type sourceFiles struct {
	Dir        string
	Names      []string
	GoVersion  string
	Registered bool
	Archives   []string       // Those that its generated files embed.
	Call       token.Position // The position of the call of ops.Register, if it is in these files.
}

func (*sourceFiles) AFact() {}

// library returns the packages that would be registered in a program with this one.
func library(pass *analysis.Pass) *source.Library {
	if len(pass.Files) > 0 {
		pass.ExportPackageFact(filesOf(pass))
	}
	// A package and its external tests are registered together.
	byPath := map[string]*source.Directory{}
	registered := map[string]bool{}
	var bundles []source.Bundle
	for _, fact := range pass.AllPackageFacts() {
		files := fact.Fact.(*sourceFiles)
		importPath := strings.TrimSuffix(fact.Package.Path(), "_test")
		if byPath[importPath] == nil {
			byPath[importPath] = &source.Directory{
				Path: importPath, Dir: files.Dir, Files: os.DirFS(files.Dir), GoVersion: files.GoVersion,
			}
		}
		for _, archive := range files.Archives {
			bundles = append(bundles, source.Bundle{Package: importPath, Files: os.DirFS(files.Dir), Archive: archive})
		}
		d := byPath[importPath]
		d.Compiled = append(d.Compiled, files.Names...)
		registered[importPath] = registered[importPath] || files.Registered
		if files.Call.IsValid() {
			d.Call = files.Call
		}
	}
	var directories []*source.Directory
	for importPath, d := range byPath {
		if registered[importPath] {
			directories = append(directories, d)
		}
	}
	return source.NewLibrary(directories, bundles...)
}

func filesOf(pass *analysis.Pass) *sourceFiles {
	files := &sourceFiles{GoVersion: pass.Pkg.GoVersion()}
	for _, file := range pass.Files {
		// For a file that cgo has generated, this is the name of its original, if it has one.
		name := filepath.ToSlash(pass.Fset.Position(file.Package).Filename)
		if !strings.HasSuffix(name, ".go") {
			continue
		}
		files.Dir = path.Dir(name)
		files.Names = append(files.Names, path.Base(name))
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok && registers(pass, call) {
				files.Registered = true
				files.Call = token.Position{Filename: name, Line: pass.Fset.Position(call.Pos()).Line}
			}
		}
	}
	isTest := slices.ContainsFunc(files.Names, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
	if !files.Registered && isTest {
		files.Registered = testsRegister(files.Dir)
	}
	// The archive for tests belongs to the external ones, but serves the others too.
	for stem, applies := range map[string]bool{bundle.Stem: true, bundle.TestStem: isTest} {
		if _, err := os.Stat(filepath.Join(files.Dir, stem+".go")); err == nil && applies {
			files.Archives = append(files.Archives, stem+".zip")
		}
	}
	return files
}

// registers reports whether call registers its package's source. Packages device and math32, which lie below
// ops, call RegisterCaller themselves.
func registers(pass *analysis.Pass, call *ast.CallExpr) bool {
	callee := typeutil.StaticCallee(pass.TypesInfo, call)
	if callee == nil {
		return false
	}
	name := callee.FullName()
	liesBelowOps := pass.Pkg.Path() == module.Path+"/device" || pass.Pkg.Path() == module.Path+"/math32"
	return name == module.Path+"/ops.Register" || name == module.Path+"/internal/translate/source.RegisterCaller" && liesBelowOps
}

// testsRegister looks for a registration in the directory's other test package, which a pass cannot see.
func testsRegister(dir string) bool {
	entries, _ := os.ReadDir(dir) // If it cannot be read, nothing in it is taken to register.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if !strings.HasSuffix(entry.Name(), ".go") {
			return false
		}
		text, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		return strings.Contains(string(text), "\n//go:embed ") && strings.Contains(strings.ToLower(string(text)), "ops.register(")
	})
}
