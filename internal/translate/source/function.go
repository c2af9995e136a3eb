package source

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Function is a declared function or a literal, with its type arguments.
type Function struct {
	*Env
	Name      string // "func" for a literal.
	Node      ast.Node
	Body      *ast.BlockStmt // Nil if it is not written in Go.
	Signature *types.Signature
}

// Method is a method as some type has it.
type Method struct {
	Path []int // The embedded fields that lead to the receiver.

	world  *World
	object *types.Func
}

// Literal returns the function of a literal that stands in e.
func (e *Env) Literal(literal *ast.FuncLit) (*Function, error) {
	signature, ok := e.TypeOf(literal).(*types.Signature)
	if !ok {
		return nil, Refuse(literal.Pos(), "declare it as a variable or function of its own", "a function literal inside an expression that does not resolve")
	}
	return &Function{e, "func", literal, literal.Body, signature}, nil
}

// Declared returns the function that name, which stands in e, refers to.
func (e *Env) Declared(name *ast.Ident) (*Function, error) {
	f, err := e.World.function(e.Uses[name].(*types.Func), name.Pos())
	if err != nil {
		return nil, err
	}
	if instance, ok := e.Instances[name]; ok {
		for i := range instance.TypeArgs.Len() {
			f.bindings[f.Signature.TypeParams().At(i)] = e.Shape(instance.TypeArgs.At(i))
		}
	}
	return f, nil
}

// function returns object with its type parameters unbound.
func (w *World) function(object *types.Func, use token.Pos) (*Function, error) {
	object = object.Origin()
	u := w.units[packagePath(object)]
	if u == nil || u.bodies[object] == nil {
		return nil, Refuse(use, "call a function or a method of a concrete type", "%s has no source", object.Name())
	}
	decl := u.bodies[object]
	return &Function{newEnv(u), object.Name(), decl, decl.Body, object.Signature()}, nil
}

// Selected returns the method that selector, which stands in e, selects from a value of type receiver.
func (e *Env) Selected(selector *ast.SelectorExpr, receiver *shape.Type) (*Method, error) {
	selection := e.Selections[selector]
	if !types.IsInterface(selection.Obj().(*types.Func).Signature().Recv().Type()) {
		return e.World.promoted(selection.Obj().(*types.Func), selection.Index(), receiver, selector.Sel.Pos())
	}
	if len(selection.Index()) > 1 {
		return nil, Refuse(selector.Sel.Pos(), "use a concrete type", "a method of an interface")
	}
	return e.World.method(receiver, selection.Obj().Pkg(), selector.Sel.Name, selector.Sel.Pos())
}

// method looks a method up in t, which stands for a type parameter.
func (w *World) method(t *shape.Type, from *types.Package, name string, use token.Pos) (*Method, error) {
	named := t
	if t.Kind == shape.Pointer && t.Name.Name == "" {
		named = t.Elem
	}
	if named.Name.Package == "" || named.Name.Scope == shape.Local {
		return nil, Refuse(use, "declare the type at package level", "the method %s of a local or unnamed type, through a type parameter", name)
	}
	u, _ := w.unit(named.Name.Package) // Missing explains an error.
	if u == nil {
		why, advice := w.Missing(named.Name.Package)
		return nil, Refuse(use, advice, "the method %s.%s: %s", named.Name.Name, name, why)
	}
	if named.Name.Scope == shape.Either && u.hasLocalType(named.Name.Name) {
		return nil, Refuse(use, "declare the type at package level, under a name that no local type has",
			"the method %s of a type %s that may be local", name, named.Name.Name)
	}
	if declared, ok := u.types.Scope().Lookup(named.Name.Name).(*types.TypeName); ok {
		object, index, _ := types.LookupFieldOrMethod(declared.Type(), true, from, name)
		if method, ok := object.(*types.Func); ok {
			return w.promoted(method, index, t, use)
		}
	}
	why, advice := w.Missing(named.Name.Package)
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

// promoted returns the method that the type checker found in t by index.
func (w *World) promoted(object *types.Func, index []int, t *shape.Type, use token.Pos) (*Method, error) {
	m := &Method{index[:len(index)-1], w, object}
	if len(m.Path) > 0 {
		if err := w.checkEmbedded(t, object.Name(), use); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// checkEmbedded makes sure that t and the types it embeds have no unknown method that may hide a promoted one.
func (w *World) checkEmbedded(t *shape.Type, method string, use token.Pos) error {
	if t.Kind == shape.Pointer {
		t = t.Elem
	}
	if p, _ := w.library.find(t.Name.Package); t.Name.Package != "" && (p == nil || p.directory.standard) || t.Holds&shape.Unknown != 0 {
		return Refuse(use, "name the embedded field", "the promoted method %s, which a type without source may hide", method)
	}
	for _, field := range t.Fields {
		if field.Embedded {
			if err := w.checkEmbedded(field.Type, method, use); err != nil {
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

// On returns the method's function for a receiver of this type, which is a pointer if ByPointer says so.
func (m *Method) On(receiver *shape.Type, use token.Pos) (*Function, error) {
	f, err := m.world.function(m.object, use)
	if err == nil && !f.match(f.Signature.Recv().Type(), receiver) {
		err = Refuse(use, "give the type a name of its own", "the receiver of %s is not the type that was expected", f.Name)
	}
	return f, err
}

// Params returns the receiver, if there is one, and the parameters.
func (f *Function) Params() []*types.Var {
	var params []*types.Var
	if f.Signature.Recv() != nil {
		params = append(params, f.Signature.Recv())
	}
	for param := range f.Signature.Params().Variables() {
		params = append(params, param)
	}
	return params
}

// Key is equal for the same function with the same type arguments.
func (f *Function) Key() string {
	keys := map[token.Pos]string{}
	for param, t := range f.bindings {
		keys[param.Obj().Pos()] = t.Key
	}
	return fmt.Sprintf("%p %p %x", f.Unit, f.Node, keys) // Maps print in order.
}

// enclosing returns the file and the top-level declaration that hold pos.
func (u *Unit) enclosing(pos token.Pos) (*parsedFile, ast.Decl) {
	for _, file := range u.parsed.files {
		if pos < file.FileStart || pos > file.FileEnd {
			continue
		}
		for _, decl := range file.Decls {
			if decl.Pos() <= pos && pos < decl.End() {
				return file, decl
			}
		}
	}
	panic("a position outside its package")
}

// Pos returns where the method is declared.
func (m *Method) Pos() token.Pos { return m.object.Pos() }
