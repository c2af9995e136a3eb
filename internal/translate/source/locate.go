package source

import (
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Origin is the source of a func value. It has a Function, a Method or both.
type Origin struct {
	Function *Function   // For a function, a literal or a method value.
	Method   *Method     // For a method expression or a method value.
	Receiver *shape.Type // For a method value: the type of the receiver in its closure.
}

// Locate finds the source of a function, given its symbol and its type.
func (l *Library) Locate(s Symbol, signature *shape.Type) (Origin, error) {
	if s.Name == "" {
		return Origin{}, &Refusal{Construct: "a function that Go did not compile", Advice: "write it in Go"}
	}
	search := search{Symbol: s, want: signature, program: l.program(nil)}
	origin, err := search.run()
	if program := l.program(search.discovered); program != search.program {
		// The signature has shown the structure of types that have no source. Check the package again with those.
		search.program = program
		return search.run()
	}
	return origin, err
}

// search is the state of one call of Locate.
type search struct {
	Symbol
	want       *shape.Type // The signature.
	program    *Program
	discovered []*shape.Type // The parts of it for which the source's types did not resolve.
}

func (s *search) refuse(advice, format string, args ...any) (Origin, error) {
	refusal := refuseAt(s.Position, advice, format, args...)
	if s.Position.Filename == Generated {
		refusal.Position = token.Position{}
	}
	return Origin{}, refusal
}

// hasSignature reports whether a function of type t may be the one sought, and binds e's type parameters to suit.
func (s *search) hasSignature(e *Env, t types.Type) bool {
	if t != nil {
		t = t.Underlying()
	}
	fits := e.unifyUnderlying(t, s.want)
	if fits {
		s.discovered = append(s.discovered, e.discovered...)
	}
	return fits
}

var (
	// declaredName matches F, T.M and (*T).M. The suffix -fm means a method value.
	declaredName = regexp.MustCompile(`^(?:(\(\*)?([^.()]+)\)?\.)?([^.()-]+)(-fm)?$`)
	literalName  = regexp.MustCompile(`\.(func)?\d+$`)
)

// run finds a declared function or method by its name, and any other by its position.
func (s *search) run() (Origin, error) {
	u, err := s.program.unit(s.Package)
	if parts := declaredName.FindStringSubmatch(s.Name); u != nil && parts != nil {
		byPointer, receiver, name, isValue := parts[1] != "", parts[2], parts[3], parts[4] != ""
		if object, ok := u.types.Scope().Lookup(name).(*types.Func); ok && receiver == "" {
			return s.function(object)
		}
		if object, ok := u.types.Scope().Lookup(receiver).(*types.TypeName); ok {
			return s.method(u, object, name, byPointer, isValue)
		}
	}
	switch {
	case literalName.MatchString(s.Name):
		return s.literal()
	case err != nil:
		return Origin{}, err
	case u != nil && u.From() != FromSignatures, strings.HasPrefix(s.Package, "go:"): // The latter is a method of an unnamed type.
		return s.refuse("use a function literal that calls it",
			"%s, or its receiver, is not declared at the top of a package", s.Name)
	}
	why, advice := s.program.ExplainMissing(s.Package)
	return s.refuse(advice, "%s: %s", strings.TrimSuffix(s.Name, "-fm"), why)
}

func (s *search) function(object *types.Func) (Origin, error) {
	f, err := s.program.function(object, object.Pos())
	if err != nil {
		return Origin{}, err
	}
	if f.Body == nil && !f.Standard() {
		why, advice := f.ExplainBodyless()
		return s.refuse(advice, "%s: %s", f.FullName(), why)
	}
	if !s.hasSignature(f.Env, f.Signature) || !s.isAt(f) {
		return s.refuse("check that the package's files and its build tags are as they were compiled",
			"the registered %s is not the one that runs", s.Name)
	}
	return Origin{Function: f}, nil
}

// isAt reports whether a function that was found by name is where the runtime says that its code is.
// Generated source has been checked in other ways, and may be another version of the function.
func (s *search) isAt(f *Function) bool {
	file, _ := f.enclosing(f.Node.Pos())
	return f.Standard() || f.From() == FromGenerate || s.Position.Filename == Generated || file.lineDirective.IsValid() ||
		Position(f.Node.Pos()).Filename == s.Position.Filename && coversLine(f.Node, s.Position.Line)
}

// method finds a method of a named type. isValue says whether the func is a method value or a method expression.
func (s *search) method(u *Unit, receiver *types.TypeName, name string, byPointer, isValue bool) (Origin, error) {
	found, index, _ := types.LookupFieldOrMethod(receiver.Type(), true, u.types, name)
	object, ok := found.(*types.Func)
	if !ok {
		why, advice := s.program.ExplainMissing(s.Package)
		return s.refuse(advice, "%s: %s", s.Name, why)
	}
	if types.IsInterface(receiver.Type()) {
		return s.refuse("take the method from a value of the concrete type",
			"%s.%s is a method of an interface", receiver.Name(), name)
	}
	if isValue && len(index) == 1 {
		return s.methodValue(object)
	}
	if isValue || len(s.want.Params) == 0 || byPointer != (s.want.Params[0].Kind == shape.Pointer) {
		return s.refuse("use a function literal that calls it", "%s has an unexpected receiver", s.Name)
	}
	return s.methodExpression(object, index)
}

// methodExpression returns the Origin of a method whose receiver is the func's first parameter.
func (s *search) methodExpression(object *types.Func, index []int) (Origin, error) {
	if f, err := s.program.function(object, object.Pos()); err == nil && len(index) == 1 {
		// This only discovers foreign types. The type parameters are bound later, from the receiver.
		f.unify(f.Signature.Recv().Type(), s.want.Params[0])
		f.unifyUnderlying(f.Signature, shape.FuncOf(s.want.Params[1:], s.want.Results))
		s.discovered = append(s.discovered, f.discovered...)
	}
	m, err := s.program.methodAt(object, index, s.want.Params[0], object.Pos())
	return Origin{Method: m}, err
}

func (s *search) methodValue(object *types.Func) (Origin, error) {
	f, err := s.program.function(object, object.Pos())
	if err != nil {
		return Origin{}, err
	}
	if !s.hasSignature(f.Env, f.Signature) {
		return s.refuse("use a function literal that calls it", "the registered %s is not the one that runs", s.Name)
	}
	return Origin{f, &Method{program: s.program, object: object}, f.Shape(f.Signature.Recv().Type())}, nil
}
