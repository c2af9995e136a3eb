package source

import (
	"go/ast"
	"go/token"
	"go/types"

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
	if !types.IsInterface(selection.Obj().(*types.Func).Signature().Recv().Type()) {
		return e.Program.methodAt(selection.Obj().(*types.Func), selection.Index(), receiver, selector.Sel.Pos())
	}
	if len(selection.Index()) > 1 {
		return nil, Refuse(selector.Sel.Pos(), "use a concrete type", "a method of an interface")
	}
	return e.Program.method(receiver, selection.Obj().Pkg(), selector.Sel.Name, selector.Sel.Pos())
}

// method looks up a method that is called through a type parameter, in the type argument t.
func (prog *Program) method(t *shape.Type, from *types.Package, name string, use token.Pos) (*Method, error) {
	named := t
	if t.Kind == shape.Pointer && t.Name.Name == "" {
		named = t.Elem
	}
	if named.Name.Package == "" || named.Name.Scope == shape.Local {
		return nil, Refuse(use, "declare the type at package level",
			"the method %s of a local or unnamed type, through a type parameter", name)
	}
	u, _ := prog.unit(named.Name.Package) // ExplainMissing reports the error.
	if u == nil {
		why, advice := prog.ExplainMissing(named.Name.Package)
		return nil, Refuse(use, advice, "the method %s.%s: %s", named.Name.Name, name, why)
	}
	if named.Name.Scope == shape.UnknownScope && u.hasLocalType(named.Name.Name) {
		return nil, Refuse(use, "declare the type at package level, under a name that no local type has",
			"the method %s of a type %s that may be local", name, named.Name.Name)
	}
	if declared, ok := u.types.Scope().Lookup(named.Name.Name).(*types.TypeName); ok {
		object, index, _ := types.LookupFieldOrMethod(declared.Type(), true, from, name)
		if method, ok := object.(*types.Func); ok {
			return prog.methodAt(method, index, t, use)
		}
	}
	why, advice := prog.ExplainMissing(named.Name.Package)
	return nil, Refuse(use, advice, "the method %s.%s: %s", named.Name.Name, name, why)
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
	if len(m.Path) > 0 {
		if err := prog.checkEmbedded(t, object.Name(), use); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// checkEmbedded refuses a promoted method if t, or a type that it embeds, has no source. Such a type may have a method
// of the same name that the type checker did not see, and that one would be called instead.
func (prog *Program) checkEmbedded(t *shape.Type, method string, use token.Pos) error {
	if t.Kind == shape.Pointer {
		t = t.Elem
	}
	if p, _ := prog.library.find(t.Name.Package); t.Name.Package != "" && (p == nil || p.directory.From == FromSignatures) || t.Holds&shape.Unknown != 0 {
		return Refuse(use, "name the embedded field", "the promoted method %s, which a type without source may hide", method)
	}
	for _, field := range t.Fields {
		if field.Embedded {
			if err := prog.checkEmbedded(field.Type, method, use); err != nil {
				return err
			}
		}
	}
	return nil
}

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
