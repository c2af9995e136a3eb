package source

import (
	"errors"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Program is one type-checking of a library, done a package at a time as they are needed.
//
// A foreign type is a defined type from a package without source, such as image.Point. If an operator's signature has
// one, reflection gives its structure, and the type checker is given a stub for it that has its fields but no methods.
// A library has one Program for each set of foreign types.
type Program struct {
	library      *Library
	foreign      []*shape.Type
	stubbed      map[*types.TypeName]*shape.Type // The foreign type that each stub stands for.
	shapes       map[types.Type]*shape.Type      // Memoizes Shape for the types that are the same in every Env.
	units        map[string]*Unit                // By import path.
	stubPackages map[string]*types.Package       // The packages that consist only of stubs, by import path.
}

func newProgram(library *Library) *Program {
	return &Program{
		library: library, stubbed: map[*types.TypeName]*shape.Type{}, shapes: map[types.Type]*shape.Type{},
		units: map[string]*Unit{}, stubPackages: map[string]*types.Package{},
	}
}

// Unit is a type-checked package.
type Unit struct {
	*types.Info
	Program *Program

	parsed *parsedPackage
	types  *types.Package
	errors []types.Error
	bodies map[*types.Func]*ast.FuncDecl
	usage  map[ast.Decl]*Usage
	index  *index // Made on first use.

	isRecent func() bool // Memoizes rangesOverIntegerOrFunc.
}

// unit returns the type-checked package with this import path. It fails as Library.find does.
func (prog *Program) unit(importPath string) (*Unit, error) {
	p, err := prog.library.find(importPath)
	if p == nil {
		return nil, err
	}
	return prog.check(p), nil
}

// check type-checks a package, once.
func (prog *Program) check(p *parsedPackage) *Unit {
	if u := prog.units[p.path]; u != nil {
		return u
	}
	u := &Unit{Program: prog, parsed: p, bodies: map[*types.Func]*ast.FuncDecl{}, usage: map[ast.Decl]*Usage{}}
	u.Info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Instances: map[*ast.Ident]types.Instance{},
		Implicits: map[ast.Node]types.Object{},
	}
	u.isRecent = sync.OnceValue(u.rangesOverIntegerOrFunc)
	u.types = types.NewPackage(p.path, "")
	prog.units[p.path] = u
	config := types.Config{
		Importer: prog, Sizes: hostSizes, DisableUnusedImportCheck: true,
		Error: func(err error) {
			if typeError := (types.Error{}); errors.As(err, &typeError) && !typeError.Soft {
				u.errors = append(u.errors, typeError)
			}
		},
	}
	files := u.Files()
	if p.path == "runtime" { // The signatures lack what differs between platforms.
		for name, value := range map[string]string{"GOARCH": runtime.GOARCH, "GOOS": runtime.GOOS} {
			u.types.Scope().Insert(types.NewConst(token.NoPos, u.types, name, types.Typ[types.String], constant.MakeString(value)))
		}
	}
	_ = types.NewChecker(&config, fileSet, u.types, u.Info).Files(files) // The errors are in u.errors.
	for _, file := range files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok {
				if object, ok := u.Defs[decl.Name].(*types.Func); ok {
					u.bodies[object] = decl
				}
			}
		}
	}
	if p.directory.From == FromSignatures {
		prog.addForeign(u.types)
		clear(prog.shapes) // Some may have been described before their stubs were known.
	}
	return u
}

// Import implements types.Importer.
func (prog *Program) Import(importPath string) (*types.Package, error) {
	if importPath == "unsafe" {
		return packageUnsafe(), nil
	}
	if u, _ := prog.unit(importPath); u != nil { // An error is reported later, if an operator reaches the package.
		return u.types, nil
	}
	i := slices.IndexFunc(prog.foreign, func(t *shape.Type) bool { return t.Name.Package == importPath })
	if i < 0 {
		return nil, errors.New("no source")
	}
	if prog.stubPackages[importPath] == nil {
		prog.stubPackages[importPath] = types.NewPackage(importPath, prog.foreign[i].Name.PackageName)
		prog.addForeign(prog.stubPackages[importPath])
		prog.stubPackages[importPath].MarkComplete()
	}
	return prog.stubPackages[importPath], nil
}

// From returns where the package's text comes from.
func (u *Unit) From() Provenance { return u.parsed.directory.From }

// Files returns the package's files, with any overlays.
func (u *Unit) Files() (files []*ast.File) {
	for _, file := range u.parsed.files {
		files = append(files, file.File)
	}
	return files
}

// Path returns the import path.
func (u *Unit) Path() string { return u.parsed.path }

// ErrorIn returns a refusal for the first type error that is inside node and outside all of the skipped nodes, or nil.
// The program did compile, so such an error means that the type checker lacked something that the compiler had.
func (u *Unit) ErrorIn(node ast.Node, skipped ...ast.Node) *Refusal {
	for _, err := range u.errors {
		inside := func(node ast.Node) bool { return Contains(node, err.Pos) }
		if inside(node) && !slices.ContainsFunc(skipped, inside) {
			message := strings.Replace(err.Msg, "is too large", "has a type whose layout is not known", 1) // See sizes.go.
			return Refuse(err.Pos, GenerateAdvice, "%s", message)
		}
	}
	return nil
}

// ExplainMissing explains why a name from the package with this import path did not resolve.
func (prog *Program) ExplainMissing(importPath string) (why, advice string) {
	p, err := prog.library.find(importPath)
	if err == nil && (p == nil || p.directory.From == FromSignatures) {
		err = prog.library.staleCopy(importPath)
	}
	var refusal *Refusal
	switch {
	case errors.As(err, &refusal):
		return "in package " + importPath + ", " + refusal.Construct, refusal.Advice
	case NeedsHost(importPath) && (IsStandard(importPath) || strings.HasPrefix(importPath, "internal/")):
		return "package " + importPath + " needs the operating system or Go's runtime", "compute that outside the operator"
	case p != nil && p.directory.From != FromSignatures:
		return "it depends on a package whose source is not known", GenerateAdvice
	case IsStandard(importPath):
		return "the source of package " + importPath + " is not known", GenerateAdvice
	}
	return "package " + importPath + " is not registered", GenerateAdvice + "; or, " + RegisterAdvice
}

// ImportedBy returns the import path of the package that a selector's operand names, or "" if it names none.
func (u *Unit) ImportedBy(selector *ast.SelectorExpr) string {
	name, _ := selector.X.(*ast.Ident)
	if pkg, ok := u.Uses[name].(*types.PkgName); ok {
		return pkg.Imported().Path()
	}
	if name == nil || u.Uses[name] != nil {
		return ""
	}
	// Without a package's source, the type checker guesses its name from its path, and guesses wrong for /v2 or go-.
	file, _ := u.enclosing(name.Pos())
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name == nil && strings.Contains(strings.ReplaceAll(importPath, "-", ""), name.Name) {
			return importPath
		}
	}
	return ""
}
