package source

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Method is a method in the method set of some type, which may have it by embedding.
type Method struct {
	Path []int // The indices of the embedded fields that lead to the receiver.

	program *Program
	object  *types.Func
}

// Selected returns the method that a selector in e selects from a value of type receiver.
func (e *Env) Selected(selector *ast.SelectorExpr, receiver *shape.Type) (*Method, error) {
	selection := e.Selections[selector]
	object := selection.Obj().(*types.Func)
	if _, isParam := types.Unalias(selection.Recv()).(*types.TypeParam); !isParam || receiver.Kind == shape.Interface {
		return e.Program.methodAt(object, selection.Index(), receiver, selector.Sel.Pos())
	}
	m, err := e.Program.MethodOf(receiver, e.DescribeMethod(object), selector.Sel.Pos())
	if m == nil && err == nil {
		err = Refuse(selector.Sel.Pos(), "call it on a concrete type", "the method %s of %s", object.Name(), receiver.ID)
	}
	return m, err
}

// MethodOf looks up a method by its name in the method set of t. It returns nil if t has no such method.
func (prog *Program) MethodOf(t *shape.Type, sought shape.Method, use token.Pos) (*Method, error) {
	named, addressable := t, false
	if t.Kind == shape.Pointer && t.Name.Name == "" {
		named, addressable = t.Target(), true
	}
	embeds := slices.ContainsFunc(named.Fields, func(field shape.Field) bool { return field.Embedded })
	if named.Name.Package == "" || named.Name.Scope == shape.Local {
		if !embeds {
			return nil, nil
		}
		return nil, Refuse(use, "declare the type at package level", "the method %s of a local or unnamed type", sought.Name)
	}
	declared, err := prog.declaration(named, use)
	if err != nil {
		return nil, err
	}
	from := declared.Pkg()
	if u := prog.units[sought.Package]; u != nil {
		from = u.types
	}
	object, index, _ := types.LookupFieldOrMethod(declared.Type(), addressable, from, sought.Name)
	if method, ok := object.(*types.Func); ok {
		return prog.methodAt(method, index, t, use)
	}
	if embeds {
		return nil, prog.checkEmbedded(t, sought.Name, use)
	}
	return nil, nil
}

// Implements reports whether t has all these methods.
func (prog *Program) Implements(t *shape.Type, methods []shape.Method, use token.Pos) (bool, error) {
	for _, sought := range methods {
		m, err := prog.MethodOf(t, sought, use)
		if m == nil {
			return false, err
		}
		signature, err := m.signature(t, use)
		if err != nil {
			return false, err
		}
		if strings.Contains(signature.ID+sought.Signature.ID, shape.UnresolvedID) {
			return false, Refuse(use, GenerateAdvice, "the method %s has a type without source in its signature", sought.Name)
		}
		if signature.ID != sought.Signature.ID {
			return false, nil
		}
	}
	return true, nil
}

// signature returns the type that the method has, without its receiver, in the method set of t.
func (m *Method) signature(t *shape.Type, use token.Pos) (*shape.Type, error) {
	base := func(t *shape.Type) *shape.Type {
		if t.Kind == shape.Pointer {
			return t.Target()
		}
		return t
	}
	for _, i := range m.Path {
		t = base(t).Fields[i].Type
	}
	t = base(t)
	if m.IsAbstract() && t.Methods != nil {
		methods := t.Methods()
		return methods[slices.IndexFunc(methods, func(other shape.Method) bool { return other.Name == m.object.Name() })].Signature, nil
	}
	if m.ByPointer() {
		t = shape.PointerTo(t)
	}
	f, err := m.On(t, use)
	if err != nil {
		return nil, err
	}
	return f.Shape(f.Signature), nil
}

// declaration returns the declaration of a defined type that is not known to be local.
func (prog *Program) declaration(t *shape.Type, use token.Pos) (*types.TypeName, error) {
	u, _ := prog.unit(t.Name.Package) // ExplainMissing reports the error.
	if u != nil && t.Name.Scope == shape.UnknownScope && u.hasLocalType(t.Name.Name) {
		return nil, Refuse(use, "declare the type at package level, under a name that no local type has",
			"a type %s that may be local", t.Name.Name)
	}
	if declared := prog.withMethods(t.Name); declared != nil {
		return declared, nil
	}
	why, advice := prog.ExplainMissing(t.Name.Package)
	return nil, Refuse(use, advice, "the methods of %s: %s", t.Name.Name, why)
}

// withMethods returns the package-level type of this name, or nil if its methods are not known.
func (prog *Program) withMethods(name shape.Name) *types.TypeName {
	if u, _ := prog.unit(name.Package); u != nil {
		if declared, ok := u.types.Scope().Lookup(name.Name).(*types.TypeName); ok && declared.Pos().IsValid() { // A stub has none.
			return declared
		}
	}
	return nil
}

// CheckIdentity refuses a type whose ID may not tell it from every other, as that of an interface's value must.
func (prog *Program) CheckIdentity(t *shape.Type, use token.Pos) error {
	if t.Name.Scope == shape.Local || strings.ContainsAny(t.ID, " (·"+shape.UnresolvedID) {
		return Refuse(use, "declare a type for it at package level", "an interface that holds a local, unnamed or unknown type")
	}
	if t.Name.Package != "" {
		if t.Name.Scope == shape.UnknownScope {
			_, err := prog.declaration(t, use)
			return err
		}
		return nil
	}
	for _, part := range t.Parts() {
		if err := prog.CheckIdentity(part, use); err != nil {
			return err
		}
	}
	return nil
}

func (u *Unit) hasLocalType(name string) bool {
	for _, file := range u.parsed.files {
		for _, decl := range file.Decls {
			for node := range ast.Preorder(decl) {
				spec, ok := node.(*ast.TypeSpec)
				if declared := u.types.Scope().Lookup(name); ok && spec.Name.Name == name && (declared == nil || declared.Pos() != spec.Pos()) {
					return true
				}
			}
		}
	}
	return false
}

// methodAt returns the method that the type checker found in t by this index sequence. It may be a promoted one.
func (prog *Program) methodAt(object *types.Func, index []int, t *shape.Type, use token.Pos) (*Method, error) {
	m := &Method{index[:len(index)-1], prog, object}
	if len(m.Path) > 0 && t.Kind != shape.Interface {
		if err := prog.checkEmbedded(t, object.Name(), use); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// checkEmbedded refuses a promoted method if t, or a type that it embeds, has no source. Such a type may have a method
// of the same name that the type checker did not see, and that one would be called instead. outer has the
// IDs of the types that embed t.
func (prog *Program) checkEmbedded(t *shape.Type, method string, use token.Pos, outer ...string) error {
	if t.Kind == shape.Pointer {
		t = t.Target()
	}
	p, _ := prog.library.find(t.Name.Package)
	hasSource := p != nil && (p.directory.From != FromSignatures || prog.withMethods(t.Name) != nil)
	if t.Name.Package != "" && !hasSource || t.Kind == shape.Other && t.Holds&shape.Unknown != 0 {
		return Refuse(use, "name the embedded field", "the promoted method %s, which a type without source may hide", method)
	}
	for _, field := range t.Fields {
		if field.Embedded && !slices.Contains(outer, t.ID) {
			if err := prog.checkEmbedded(field.Type, method, use, append(outer, t.ID)...); err != nil {
				return err
			}
		}
	}
	return nil
}

// IsAbstract reports whether it is a method of an interface.
func (m *Method) IsAbstract() bool { return types.IsInterface(m.object.Signature().Recv().Type()) }

// Direct returns the method as one of the type that declares it.
func (m *Method) Direct() *Method { return &Method{program: m.program, object: m.object} }

// Name returns the method's name, with its package if that is needed to identify it.
func (m *Method) Name() shape.Method {
	name := shape.Method{Name: m.object.Name()}
	if !m.object.Exported() {
		name.Package = packagePath(m.object)
	}
	return name
}

// Key is equal for the same method by the same path.
func (m *Method) Key() string { return fmt.Sprintf("%p %v", m.object, m.Path) }

// ByPointer reports whether the receiver is a pointer.
func (m *Method) ByPointer() bool {
	_, is := types.Unalias(m.object.Signature().Recv().Type()).(*types.Pointer)
	return is
}

// On returns the method's function, instantiated for a receiver of this type. The type is a pointer if ByPointer says
// so.
func (m *Method) On(receiver *shape.Type, use token.Pos) (*Function, error) {
	f, err := m.program.function(m.object, use)
	if err == nil && !f.unify(f.Signature.Recv().Type(), receiver) {
		err = Refuse(use, "give the type a name of its own", "the receiver of %s is not the type that was expected", f.Name)
	}
	return f, err
}

// Pos returns where the method is declared.
func (m *Method) Pos() token.Pos { return m.object.Pos() }
