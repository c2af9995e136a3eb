package source

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// World is one type-checking of a library. Its foreign types are those of packages without source that an
// operator's signature revealed, such as image.Point.
type World struct {
	library *Library
	foreign []*shape.Type
	adopted map[*types.TypeName]*shape.Type // The stand-ins for foreign types, which have fields but no methods.
	units   map[string]*Unit
	stubs   map[string]*types.Package // Packages that have only foreign types.
}

// Unit is a type-checked package.
type Unit struct {
	*types.Info
	World *World

	parsed *parsedPackage
	types  *types.Package
	errors []types.Error
	bodies map[*types.Func]*ast.FuncDecl
	usage  map[ast.Decl]*Usage
}

// world returns the world that knows the defined types, from packages without source, which revealed are made of.
func (l *Library) world(revealed []*shape.Type) *World {
	foreign := map[string]*shape.Type{}
	seen := map[*shape.Type]bool{}
	for len(revealed) > 0 {
		t := revealed[0]
		if revealed = revealed[1:]; seen[t] || t.Problem != "" {
			continue
		}
		seen[t], revealed = true, append(revealed, t.Parts()...)
		if p, err := l.find(t.Name.Package); t.Name.Package != "" && err == nil && (p == nil || p.directory.standard) {
			foreign[t.Key] = t
		}
	}
	keys := slices.Sorted(maps.Keys(foreign))
	id := strings.Join(keys, "")
	if l.worlds[id] == nil {
		w := &World{library: l, adopted: map[*types.TypeName]*shape.Type{}, units: map[string]*Unit{}, stubs: map[string]*types.Package{}}
		for _, key := range keys {
			w.foreign = append(w.foreign, foreign[key])
		}
		l.worlds[id] = w
	}
	return l.worlds[id]
}

// unit returns the package with this import path, with results like those of Library.find.
func (w *World) unit(importPath string) (*Unit, error) {
	p, err := w.library.find(importPath)
	if p == nil {
		return nil, err
	}
	return w.check(p), nil
}

func (w *World) check(p *parsedPackage) *Unit {
	if u := w.units[p.path]; u != nil {
		return u
	}
	u := &Unit{World: w, parsed: p, bodies: map[*types.Func]*ast.FuncDecl{}, usage: map[ast.Decl]*Usage{}}
	u.Info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Instances: map[*ast.Ident]types.Instance{},
	}
	u.types = types.NewPackage(p.path, "")
	w.units[p.path] = u
	config := types.Config{
		Importer: w, Sizes: types.SizesFor("gc", runtime.GOARCH), DisableUnusedImportCheck: true,
		Error: func(err error) {
			if typeError := (types.Error{}); errors.As(err, &typeError) && !typeError.Soft {
				u.errors = append(u.errors, typeError)
			}
		},
	}
	var files []*ast.File
	for _, file := range p.files {
		files = append(files, file.File)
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
	if p.directory.standard {
		w.addForeign(u.types)
	}
	return u
}

// Import gives the type checker a package.
func (w *World) Import(importPath string) (*types.Package, error) {
	if u, _ := w.unit(importPath); u != nil { // An error is reported if an operator reaches the package.
		return u.types, nil
	}
	i := slices.IndexFunc(w.foreign, func(t *shape.Type) bool { return t.Name.Package == importPath })
	if i < 0 {
		return nil, errors.New("no source")
	}
	if w.stubs[importPath] == nil {
		w.stubs[importPath] = types.NewPackage(importPath, w.foreign[i].Name.Clause)
		w.addForeign(w.stubs[importPath])
		w.stubs[importPath].MarkComplete()
	}
	return w.stubs[importPath], nil
}

func (w *World) addForeign(pkg *types.Package) {
	for _, t := range w.foreign {
		// Types that share a name are instances of one generic type, or local: the name is none of them.
		namesake := func(u *shape.Type) bool {
			return u != t && u.Name.Package == t.Name.Package && u.Name.Name == t.Name.Name
		}
		if t.Name.Package == pkg.Path() && !slices.ContainsFunc(w.foreign, namesake) {
			w.standIn(t, pkg)
		}
	}
}

// standIn returns a type for the checker that has the structure of t, a part of a foreign type of pkg.
func (w *World) standIn(t *shape.Type, pkg *types.Package) types.Type {
	if t.Name.Package == "" {
		return w.structure(t, pkg)
	}
	home := pkg
	if t.Name.Package != pkg.Path() {
		if home, _ = w.Import(t.Name.Package); home == nil {
			return types.Typ[types.Invalid]
		}
	}
	if known, ok := home.Scope().Lookup(t.Name.Name).(*types.TypeName); ok {
		if adopted := w.adopted[known]; adopted != nil && adopted.Key != t.Key {
			return types.Typ[types.Invalid]
		}
		return known.Type()
	}
	if home != pkg {
		return types.Typ[types.Invalid]
	}
	object := types.NewTypeName(token.NoPos, pkg, t.Name.Name, nil)
	w.adopted[object] = t
	types.NewNamed(object, w.structure(t.Named(shape.Name{}), pkg), nil)
	pkg.Scope().Insert(object)
	return object.Type()
}

func (w *World) structure(t *shape.Type, pkg *types.Package) types.Type {
	switch t.Kind {
	case shape.Array:
		return types.NewArray(w.standIn(t.Elem, pkg), int64(t.Len))
	case shape.Struct:
		var fields []*types.Var
		for _, field := range t.Fields {
			fields = append(fields, types.NewField(token.NoPos, pkg, field.Name, w.standIn(field.Type, pkg), field.Embedded))
		}
		return types.NewStruct(fields, nil)
	}
	for _, basic := range types.Typ[types.Bool : types.Complex128+1] {
		if like := basicShape(basic); basic.Name() == t.Name.Name || t.Name.Name == "" && like.Decl == t.Decl {
			return basic
		}
	}
	return types.Typ[types.Invalid]
}

// Standard reports whether u is the translator's version of a standard package.
func (u *Unit) Standard() bool { return u.parsed.directory.standard }

// Path returns the import path.
func (u *Unit) Path() string { return u.parsed.path }

// ErrorIn returns the refusal of a type error inside node, or nil. As the program did compile, it means that
// something was misunderstood.
func (u *Unit) ErrorIn(node ast.Node) *Refusal {
	for _, err := range u.errors {
		if node.Pos() <= err.Pos && err.Pos < node.End() {
			return Refuse(err.Pos, "use only what registered packages declare", "%s", err.Msg)
		}
	}
	return nil
}

// Missing explains why a name from the package with this import path did not resolve.
func (w *World) Missing(importPath string) (why, advice string) {
	p, err := w.library.find(importPath)
	var refusal *Refusal
	switch {
	case errors.As(err, &refusal):
		return "in package " + importPath + ", " + refusal.Construct, refusal.Advice
	case p != nil && p.directory.standard:
		return "it is not in the part of package " + importPath + " that can be translated",
			"compute it outside the operator, or write it in Go"
	case p != nil:
		return "it depends on a package that is not registered", RegisterAdvice
	}
	return "package " + importPath + " is not registered", "compute it outside the operator or, " + RegisterAdvice
}
