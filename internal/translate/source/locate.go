package source

import (
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Origin is where a func value comes from. It has a Function, or a Method, or both.
type Origin struct {
	Function *Function   // For a function, a literal or a method value.
	Method   *Method     // For a method expression or a method value.
	Receiver *shape.Type // For a method value: what its closure holds.
}

// Locate finds the source of a function, given its symbol and its type.
func (l *Library) Locate(s Symbol, signature *shape.Type) (Origin, error) {
	if s.Name == "" {
		return Origin{}, &Refusal{Construct: "a function that Go did not compile", Advice: "write it in Go"}
	}
	search := search{Symbol: s, want: signature, world: l.world(nil)}
	origin, err := search.run()
	if world := l.world(search.revealed); world != search.world {
		// The signature has told us about types that the source only names.
		search.world = world
		return search.run()
	}
	return origin, err
}

type search struct {
	Symbol
	want     *shape.Type
	world    *World
	revealed []*shape.Type
}

func (s *search) refuse(advice, format string, args ...any) (Origin, error) {
	refusal := &Refusal{s.Position, fmt.Sprintf(format, args...), advice}
	if s.Position.Filename == Generated {
		refusal.Position = token.Position{}
	}
	return Origin{}, refusal
}

// fits reports whether a function of type t, in e, may be the one sought.
func (s *search) fits(e *Env, t types.Type) bool {
	if t != nil {
		t = t.Underlying()
	}
	fits := e.matchStructure(t, s.want)
	if fits {
		s.revealed = append(s.revealed, e.revealed...)
	}
	return fits
}

var (
	declaredName = regexp.MustCompile(`^(?:(\(\*)?([^.()]+)\)?\.)?([^.()-]+)(-fm)?$`)
	literalName  = regexp.MustCompile(`\.(func)?\d+$`)
)

func (s *search) run() (Origin, error) {
	u, err := s.world.unit(s.Package)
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
	case u != nil && !u.Standard(), strings.HasPrefix(s.Package, "go:"): // The latter is a method of an unnamed type.
		return s.refuse("use a function literal that calls it", "%s, or its receiver, is not declared at the top of a package", s.Name)
	}
	why, advice := s.world.Missing(s.Package)
	return s.refuse(advice, "%s: %s", strings.TrimSuffix(s.Name, "-fm"), why)
}

func (s *search) function(object *types.Func) (Origin, error) {
	f, err := s.world.function(object, object.Pos())
	if err != nil {
		return Origin{}, err
	}
	if !s.fits(f.Env, f.Signature) || !s.isAt(f) {
		return s.refuse("check that the package's files and its build tags are as they were compiled", "the registered %s is not the one that runs", s.Name)
	}
	return Origin{Function: f}, nil
}

// isAt checks a function found by name against the position of its code.
func (s *search) isAt(f *Function) bool {
	file, _ := f.enclosing(f.Node.Pos())
	return f.Standard() || s.Position.Filename == Generated || file.misplaced.IsValid() ||
		Position(f.Node.Pos()).Filename == s.Position.Filename && spans(f.Node, s.Position.Line)
}

func (s *search) method(u *Unit, receiver *types.TypeName, name string, byPointer, isValue bool) (Origin, error) {
	found, index, _ := types.LookupFieldOrMethod(receiver.Type(), true, u.types, name)
	object, ok := found.(*types.Func)
	if !ok {
		why, advice := s.world.Missing(s.Package)
		return s.refuse(advice, "%s: %s", s.Name, why)
	}
	if types.IsInterface(receiver.Type()) {
		return s.refuse("take the method from a value of the concrete type", "%s.%s is a method of an interface", receiver.Name(), name)
	}
	if isValue && len(index) == 1 {
		return s.methodValue(object)
	}
	if isValue || len(s.want.Params) == 0 || byPointer != (s.want.Params[0].Kind == shape.Pointer) {
		return s.refuse("use a function literal that calls it", "%s has an unexpected receiver", s.Name)
	}
	return s.methodExpression(object, index)
}

// methodExpression returns a method whose receiver is the first parameter.
func (s *search) methodExpression(object *types.Func, index []int) (Origin, error) {
	if f, err := s.world.function(object, object.Pos()); err == nil && len(index) == 1 {
		// Only to learn of foreign types: the receiver settles the type parameters.
		f.match(f.Signature.Recv().Type(), s.want.Params[0])
		f.matchStructure(f.Signature, shape.FuncOf(s.want.Params[1:], s.want.Results))
		s.revealed = append(s.revealed, f.revealed...)
	}
	m, err := s.world.promoted(object, index, s.want.Params[0], object.Pos())
	return Origin{Method: m}, err
}

func (s *search) methodValue(object *types.Func) (Origin, error) {
	f, err := s.world.function(object, object.Pos())
	if err != nil {
		return Origin{}, err
	}
	if !s.fits(f.Env, f.Signature) {
		return s.refuse("use a function literal that calls it", "the registered %s is not the one that runs", s.Name)
	}
	return Origin{f, &Method{world: s.world, object: object}, f.Shape(f.Signature.Recv().Type())}, nil
}
