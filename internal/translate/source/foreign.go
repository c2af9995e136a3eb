package source

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// program returns the Program whose foreign types are those among the discovered types and their parts.
func (l *Library) program(discovered []*shape.Type) *Program {
	foreign := map[string]*shape.Type{}
	seen := map[*shape.Type]bool{}
	for len(discovered) > 0 {
		t := discovered[0]
		discovered = discovered[1:]
		if seen[t] || t.Problem != "" || t.Holds&shape.Recursive != 0 && t.Kind != shape.Pointer {
			continue
		}
		seen[t] = true
		discovered = append(discovered, t.Parts()...)
		if p, err := l.find(t.Name.Package); t.Name.Package != "" && err == nil && (p == nil || p.directory.From == FromSignatures) {
			foreign[t.Key] = t
		}
	}
	keys := slices.Sorted(maps.Keys(foreign))
	id := strings.Join(keys, "")
	if l.programs[id] == nil {
		prog := newProgram(l)
		for _, key := range keys {
			prog.foreign = append(prog.foreign, foreign[key])
		}
		l.programs[id] = prog
	}
	return l.programs[id]
}

// addForeign declares in pkg a stub for each of its foreign types.
func (prog *Program) addForeign(pkg *types.Package) {
	for _, t := range commonStructs() {
		if t.Name.Package == pkg.Path() {
			prog.stub(t, pkg)
		}
	}
	for _, t := range prog.foreign {
		// Types that share a name are instances of one generic type, or are local. No one stub is right for them all.
		namesake := func(u *shape.Type) bool {
			return u != t && u.Name.Package == t.Name.Package && u.Name.Name == t.Name.Name
		}
		if t.Name.Package == pkg.Path() && !slices.ContainsFunc(prog.foreign, namesake) {
			prog.stub(t, pkg)
		}
	}
}

// stub returns a type for the checker that has the name and structure of t, which is a foreign type of pkg or a part of
// one.
func (prog *Program) stub(t *shape.Type, pkg *types.Package) types.Type {
	if t.Name.Package == "" {
		return prog.stubUnderlying(t, pkg)
	}
	home := pkg
	if t.Name.Package != pkg.Path() {
		home, _ = prog.Import(t.Name.Package)
		if home == nil {
			return types.Typ[types.Invalid]
		}
	}
	if known, ok := home.Scope().Lookup(t.Name.Name).(*types.TypeName); ok {
		if stubbed := prog.stubbed[known]; stubbed != nil && stubbed.Key != t.Key {
			return types.Typ[types.Invalid]
		}
		if home == pkg && prog.lacksFields(known) && hasFieldsOf(known, t) {
			prog.stubbed[known] = t
		}
		return known.Type()
	}
	if home != pkg {
		return types.Typ[types.Invalid]
	}
	object := types.NewTypeName(token.NoPos, pkg, t.Name.Name, nil)
	prog.stubbed[object] = t
	types.NewNamed(object, prog.stubUnderlying(t.Named(shape.Name{}), pkg), nil)
	pkg.Scope().Insert(object)
	return object.Type()
}

// lacksFields reports whether object is a struct type from a package's signatures, whose layout is not known.
func (prog *Program) lacksFields(object *types.TypeName) bool {
	u := prog.units[packagePath(object)]
	_, isStruct := object.Type().Underlying().(*types.Struct)
	return u != nil && u.From() == FromSignatures && isStruct && newEnv(u).Shape(object.Type()).Holds&shape.Unknown != 0
}

// hasFieldsOf reports whether each field that an operator could select from the struct type object has the same index
// in t.
func hasFieldsOf(object *types.TypeName, t *shape.Type) bool {
	for i, field := range slices.Collect(object.Type().Underlying().(*types.Struct).Fields()) {
		if field.Name() != "_" && (i >= len(t.Fields) || t.Fields[i].Name != field.Name()) {
			return false
		}
	}
	return true
}

// stubUnderlying is stub for the underlying type of t.
func (prog *Program) stubUnderlying(t *shape.Type, pkg *types.Package) types.Type {
	switch t.Kind {
	case shape.Array:
		return types.NewArray(prog.stub(t.Elem, pkg), int64(t.Len))
	case shape.String:
		return types.Typ[types.String]
	case shape.Struct:
		var fields []*types.Var
		for _, field := range t.Fields {
			fields = append(fields, types.NewField(token.NoPos, pkg, field.Name, prog.stub(field.Type, pkg), field.Embedded))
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
