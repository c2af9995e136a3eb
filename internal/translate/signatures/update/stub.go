package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"
)

// stub is the declarations of one package.
type stub struct {
	*packages.Package
	decls    []string
	imports  map[string]string // Import paths, by the names that decls use.
	declared map[types.Object]bool
}

func newStub(p *packages.Package) *stub {
	s := &stub{Package: p, imports: map[string]string{}, declared: map[types.Object]bool{}}
	for _, name := range p.Types.Scope().Names() {
		if ast.IsExported(name) && p.PkgPath+"."+name != "unicode.Version" {
			s.declare(p.Types.Scope().Lookup(name))
		}
	}
	return s
}

func (s *stub) text() string {
	body := strings.Join(s.decls, "\n")
	head := "package " + s.Name + "\n"
	for _, name := range slices.Sorted(maps.Keys(s.imports)) {
		if strings.Contains(body, name+".") {
			head += fmt.Sprintf("import %s %q\n", name, s.imports[name])
		}
	}
	return head + body + "\n"
}

func (s *stub) qualifier(other *types.Package) string {
	switch {
	case other == s.Types:
		return ""
	case other != types.Unsafe && omitted.MatchString(other.Path()):
		return "unknown"
	}
	name := strings.ReplaceAll(other.Path(), "/", "_") + "_"
	s.imports[name] = other.Path()
	return name
}

var unqualifiedName = regexp.MustCompile(`(?:^|[^.\w])(\w+)`)

// spell returns the source of t, and declares the package's unexported types that it mentions.
func (s *stub) spell(t types.Type) string {
	text := types.TypeString(t, s.qualifier)
	for _, match := range unqualifiedName.FindAllStringSubmatch(text, -1) {
		if object, ok := s.Types.Scope().Lookup(match[1]).(*types.TypeName); ok {
			s.declare(object)
		}
	}
	return text
}

func (s *stub) add(format string, args ...any) {
	s.decls = append(s.decls, fmt.Sprintf(format, args...))
}

func (s *stub) declare(object types.Object) {
	if s.declared[object] {
		return
	}
	s.declared[object] = true
	switch object := object.(type) {
	case *types.Const:
		s.declareConstant(object)
	case *types.Var:
		s.declareVariable(object)
	case *types.Func:
		s.add("func %s%s", object.Name(), strings.TrimPrefix(s.spell(object.Type()), "func"))
	case *types.TypeName:
		s.declareType(object.Type())
	}
}

func (s *stub) declareConstant(c *types.Const) {
	value := c.Val().ExactString()
	if c.Val().Kind() == constant.Float && !strings.Contains(value, "p") { // It is a whole number or a fraction.
		value = strings.Replace(value, "/", ".0/", 1) + ".0"
	}
	switch basic, _ := c.Type().(*types.Basic); {
	case basic == nil || basic.Info()&types.IsUntyped == 0:
		s.add("const %s %s = %s", c.Name(), s.spell(c.Type()), value)
	case basic.Kind() == types.UntypedRune:
		s.add(`const %s = '\x00' + %s`, c.Name(), value)
	default:
		s.add("const %s = %s", c.Name(), value)
	}
}

// declareVariable keeps the initialiser of a sentinel error, and of no other variable.
func (s *stub) declareVariable(v *types.Var) {
	for _, initializer := range s.TypesInfo.InitOrder {
		call, ok := initializer.Rhs.(*ast.CallExpr)
		if !ok || initializer.Lhs[0] != v {
			continue
		}
		callee := typeutil.StaticCallee(s.TypesInfo, call)
		if callee != nil && callee.FullName() == "errors.New" && callee.Pkg() != s.Types && s.TypesInfo.Types[call.Args[0]].Value != nil {
			s.add("var %s = %s.New(%s)", v.Name(), s.qualifier(callee.Pkg()), s.TypesInfo.Types[call.Args[0]].Value.ExactString())
			return
		}
	}
	s.add("var %s %s", v.Name(), s.spell(v.Type()))
}

func (s *stub) declareType(t types.Type) {
	if alias, ok := t.(*types.Alias); ok {
		s.add("type %s = %s", s.spell(t), s.spell(alias.Rhs()))
		return
	}
	named := t.(*types.Named)
	if fields, ok := t.Underlying().(*types.Struct); ok {
		s.add("type %s struct { %s }", s.spell(t), strings.Join(s.fields(named, fields), "; "))
	} else {
		s.add("type %s %s", s.spell(t), s.spell(t.Underlying()))
	}
	for method := range named.Methods() {
		if method.Exported() || s.isInInterface(method.Name()) {
			s.declareMethod(s.spell(method.Signature().Recv().Type()), method)
		}
	}
	// The unexported fields are gone, so the methods that they promote are declared on the struct itself.
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		path, method := selection.Index(), selection.Obj().(*types.Func)
		if len(path) == 1 || t.Underlying().(*types.Struct).Field(path[0]).Exported() || !method.Exported() && !s.isInInterface(method.Name()) {
			continue
		}
		receiver := named.Obj().Name()
		if types.NewMethodSet(t).Lookup(method.Pkg(), method.Name()) == nil {
			receiver = "*" + receiver
		}
		s.declareMethod(receiver, method)
	}
}

func (s *stub) declareMethod(receiver string, method *types.Func) {
	s.add("func (%s) %s%s", receiver, method.Name(), strings.TrimPrefix(s.spell(method.Type()), "func"))
}

// isInInterface reports whether an interface of the package has a method of this name.
func (s *stub) isInInterface(method string) bool {
	return slices.ContainsFunc(s.Types.Scope().Names(), func(name string) bool {
		t := s.Types.Scope().Lookup(name).Type()
		found, _, _ := types.LookupFieldOrMethod(t, false, s.Types, method)
		return types.IsInterface(t) && found != nil
	})
}

// settled matches the structs that programs write without field names, and to which Go therefore never adds a field.
var settled = regexp.MustCompile(`^(image/color\..*|image\.(Point|Rectangle)|unicode\.(Range16|Range32))$`)

// fields returns the source of a struct's fields. The exported ones keep their indices.
func (s *stub) fields(t *types.Named, fields *types.Struct) []string {
	const hidden = "_ unknown"
	var all []string
	for field := range fields.Fields() {
		switch {
		case !field.Exported():
			all = append(all, hidden)
		case field.Embedded():
			all = append(all, s.spell(field.Type()))
		default:
			all = append(all, field.Name()+" "+s.spell(field.Type()))
		}
	}
	if settled.MatchString(t.String()) {
		return all
	}
	for len(all) > 0 && all[len(all)-1] == hidden {
		all = all[:len(all)-1]
	}
	return append(all, hidden)
}
