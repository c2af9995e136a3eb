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

// Literal returns the Function for a literal that appears in e.
func (e *Env) Literal(literal *ast.FuncLit) (*Function, error) {
	signature, ok := e.TypeOf(literal).(*types.Signature)
	if !ok {
		return nil, Refuse(literal.Pos(), "declare it as a variable or function of its own",
			"a function literal inside an expression that does not resolve")
	}
	return &Function{e, "func", literal, literal.Body, signature}, nil
}

// Declared returns the declared function that an identifier in e refers to, with the type arguments that it has there.
func (e *Env) Declared(name *ast.Ident) (*Function, error) {
	f, err := e.Program.function(e.Uses[name].(*types.Func), name.Pos())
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

// function returns the declaration of object, with its type parameters unbound. A refusal is reported at use.
func (prog *Program) function(object *types.Func, use token.Pos) (*Function, error) {
	object = object.Origin()
	u := prog.units[packagePath(object)]
	if u == nil || u.bodies[object] == nil {
		return nil, Refuse(use, "call a function or a method of a concrete type", "%s has no source", object.Name())
	}
	decl := u.bodies[object]
	return &Function{newEnv(u), object.Name(), decl, decl.Body, object.Signature()}, nil
}

// LookupType returns a type that an overlay declares for the translator's own use.
func (prog *Program) LookupType(importPath, name string) *shape.Type {
	u, _ := prog.unit(importPath)
	return newEnv(u).Shape(u.types.Scope().Lookup(name).Type())
}

// Locate is [Library.Locate] in the program's library.
func (prog *Program) Locate(s Symbol, signature *shape.Type) (Origin, error) {
	return prog.library.Locate(s, signature)
}

// FullName returns f's name as its callers in another package would know it, as in sha256.Digest.Sum.
func (f *Function) FullName() string {
	decl, ok := f.Node.(*ast.FuncDecl)
	if !ok {
		return "a function literal"
	}
	return f.types.Name() + "." + qualifiedName(decl)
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

// ExplainBodyless explains why a function has no body.
func (f *Function) ExplainBodyless() (why, advice string) {
	if f.From() == FromSignatures {
		return f.Program.ExplainMissing(f.Path())
	}
	return "it is not written in Go", "compute it outside the operator, or write it in Go"
}
