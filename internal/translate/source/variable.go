package source

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unsafe"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Variable is a package variable.
type Variable struct {
	*Env
	Object *types.Var
	Value  ast.Expr // Its own initialiser, or nil if it has none or shares one with others.
	IsZero bool     // Whether its declaration has no initialiser.

	file *parsedFile
	decl *ast.GenDecl
}

// Variable returns the declaration of a package variable that the source refers to.
func (prog *Program) Variable(object *types.Var) *Variable {
	u := prog.units[packagePath(object)]
	file, decl := u.enclosing(object.Pos())
	v := &Variable{Env: newEnv(u), Object: object, file: file, decl: decl.(*ast.GenDecl)}
	for _, spec := range v.decl.Specs {
		spec := spec.(*ast.ValueSpec)
		if i := slices.IndexFunc(spec.Names, func(name *ast.Ident) bool { return name.Pos() == object.Pos() }); i >= 0 {
			v.IsZero = spec.Values == nil
			if len(spec.Values) == len(spec.Names) {
				v.Value = spec.Values[i]
			}
		}
	}
	return v
}

// FullName returns the variable's name as another package would write it.
func (v *Variable) FullName() string { return v.types.Name() + "." + v.Object.Name() }

// Symbol returns the variable's name with its package's import path.
func (v *Variable) Symbol() string { return v.Path() + "." + v.Object.Name() }

// Standard reports whether an overlay declares the variable.
func (v *Variable) Standard() bool { return v.file.overlay }

// IsPrivate reports whether no other package can name the variable.
func (v *Variable) IsPrivate() bool {
	return !v.Object.Exported() || v.Path() == "main" || v.types.Name() == "main" && len(v.parsed.directory.packages[1].files) == 0
}

// SetOutsideGo says how the variable may get a value that its package's Go code does not show, or returns "".
func (v *Variable) SetOutsideGo() string {
	name := v.Object.Name()
	for _, file := range v.parsed.files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if words := strings.Fields(comment.Text); len(words) > 1 && words[0] == "//go:linkname" && words[1] == name {
					return "is named by a go:linkname directive"
				}
			}
		}
	}
	switch standard := v.isInStandardLibrary(); {
	case v.IsZero && (!standard || v.From() == FromSignatures): // It may be set by go:embed, or defined in assembly.
		return "has no initialiser"
	case !standard && v.Object.Type() == types.Typ[types.String] && linkerMaySet(name):
		return "is a string that the linker's -X flag may have set"
	}
	return ""
}

func (v *Variable) isInStandardLibrary() bool {
	return v.From() != FromRegistration && v.parsed.directory.Module == ""
}

// linkerMaySet reports whether this program may have been built with -X for a variable of this name. With -trimpath, a
// program keeps no record of its linker flags.
func linkerMaySet(name string) bool {
	return setting("-trimpath") == "true" || strings.Contains(setting("-ldflags"), "."+name+"=")
}

// Pos returns where the variable is declared.
func (v *Variable) Pos() token.Pos { return v.Object.Pos() }

// Address returns where the variable is in the program's memory, and whether generated code has supplied that. The
// address is nil if the program is only being checked.
func (v *Variable) Address() (address unsafe.Pointer, supplied bool) {
	pointer, supplied := v.Program.library.variables[v.Symbol()]
	if !supplied || !pointer.IsValid() {
		return nil, supplied
	}
	// A variable that is reached by go:linkname has a type of size zero there.
	actual := shape.Of(pointer.Type().Elem())
	if v.isSubstitute(v.Pos()) || actual.Size > 0 && actual.Decl != v.Shape(v.Object.Type()).Decl {
		return nil, false
	}
	return pointer.UnsafePointer(), true
}

// AddressAdvice returns the advice for a variable whose address is needed. otherwise is advice that needs no address.
func (v *Variable) AddressAdvice(otherwise string) string {
	if stale, ok := errors.AsType[*Refusal](v.Program.library.staleCopy(v.Path())); ok {
		return stale.Construct + "; " + stale.Advice
	}
	if v.isInStandardLibrary() && (!v.Object.Exported() || NeedsHost(v.Path())) {
		return "compute that outside the operator"
	}
	return GenerateAdvice + "; or " + otherwise
}
