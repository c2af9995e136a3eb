package generate

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/warpvec/warpvec/internal/module"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// Which funcs are operators is known only when the program runs. So the search starts from every func value whose
// signature an operator could have, and follows names. It may reach too much, which costs only space; what it misses is
// refused when it is used.

// needs is what operators may need beyond the source of registered packages.
type needs struct {
	packages  map[string]*source.Unit // By import path.
	variables map[string]variable     // By import path and name.
}

// variable is a package variable.
type variable struct {
	*types.Var
	unit *source.Unit
}

func (n *needs) isEmpty() bool { return len(n.packages)+len(n.variables) == 0 }

func (n *needs) without(other *needs) *needs {
	rest := &needs{maps.Clone(n.packages), maps.Clone(n.variables)}
	maps.DeleteFunc(rest.packages, func(key string, _ *source.Unit) bool { return other.packages[key] != nil })
	maps.DeleteFunc(rest.variables, func(key string, _ variable) bool { return other.variables[key].Var != nil })
	return rest
}

// code is a piece of source, and whether an operator may run it. If not, only its types matter.
type code struct {
	unit *source.Unit
	node ast.Node
	runs bool
}

// search is the state of one search.
type search struct {
	needs
	graph   *graph
	program *source.Program
	seen    map[code]bool

	held     map[arity][]code         // The func values that run only if an operator has a variable that could hold them.
	methods  map[string][]*types.Func // Those of the types so far, by name.
	abstract map[string]bool          // The names of the methods that are called through interfaces.
}

// arity is the numbers of a func's parameters and results.
type arity [2]int

func arityOf(s *types.Signature) arity { return arity{s.Params().Len(), s.Results().Len()} }

// reach returns the needs of the root's operators.
func (g *graph) reach(withTests bool) (*needs, error) {
	s := &search{
		needs: needs{map[string]*source.Unit{}, map[string]variable{}}, graph: g,
		seen: map[code]bool{}, held: map[arity][]code{}, methods: map[string][]*types.Func{}, abstract: map[string]bool{},
	}
	library := g.library(withTests)
	var operators []code
	for _, importPath := range []string{g.root.ImportPath, g.root.ImportPath + "_test"} {
		u, err := library.Check(importPath)
		if err != nil {
			return nil, err
		}
		s.program = u.Program
		operators = append(operators, s.funcValues(u)...)
	}
	for _, operator := range operators {
		s.visit(operator)
	}
	return &s.needs, nil
}

// funcValues returns the func values of a package that may be operators, and adds the others to s.held. The functions
// that a library exports count, since its importers may use them as operators.
func (s *search) funcValues(u *source.Unit) (operators []code) {
	for _, file := range u.Files() {
		for node := range ast.Preorder(file) {
			var signature *types.Signature
			switch node := node.(type) {
			case *ast.FuncDecl:
				if function, ok := u.Defs[node.Name].(*types.Func); ok && function.Exported() && s.graph.root.Name != "main" {
					signature = function.Signature()
				}
			case *ast.FuncLit:
				signature, _ = u.TypeOf(node).(*types.Signature)
			case *ast.Ident, *ast.SelectorExpr:
				if u.IsFuncValue(node.(ast.Expr)) {
					signature, _ = u.TypeOf(node.(ast.Expr)).(*types.Signature)
				}
			}
			if signature != nil && mayBeOperator(signature) {
				operators = append(operators, code{u, node, true})
			} else if signature != nil {
				s.held[arityOf(signature)] = append(s.held[arityOf(signature)], code{u, node, true})
			}
		}
	}
	return operators
}

// mayBeOperator reports whether a function could be an operator, once any first parameters are bound.
func mayBeOperator(s *types.Signature) bool {
	params := slices.Collect(s.Params().Variables())
	if s.Recv() != nil {
		params = slices.Insert(params, 0, s.Recv())
	}
	cannotBeBound := func(v *types.Var) bool {
		switch v.Type().Underlying().(type) {
		case *types.Interface, *types.Map, *types.Chan, *types.Slice:
			return !mayBeElement(v.Type())
		}
		return false
	}
	return len(params) > 0 && mayBeElement(params[len(params)-1].Type()) && !slices.ContainsFunc(params, cannotBeBound) &&
		(s.Results().Len() == 0 || s.Results().Len() == 1 && mayBeElement(s.Results().At(0).Type()))
}

func mayBeElement(t types.Type) bool {
	switch underlying := t.Underlying().(type) {
	case *types.Basic:
		return !source.IsString(t)
	case *types.Array:
		return mayBeElement(underlying.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(underlying.Fields()), func(f *types.Var) bool {
			return f.Name() != "_" && !mayBeElement(f.Type())
		})
	}
	_, isParam := types.Unalias(t).(*types.TypeParam)
	return isParam
}

// visit follows the names in some code.
func (s *search) visit(c code) {
	if s.seen[c] {
		return
	}
	s.seen[c] = true
	skipped := map[ast.Node]bool{}
	ast.Inspect(c.node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			if object := c.unit.Uses[node]; object != nil && object.Pkg() != nil {
				s.use(c, object)
			}
		case *ast.BlockStmt:
			return c.runs && !skipped[node]
		case *ast.IfStmt:
			skipped[c.unit.DeadBranch(node)] = true
		case *ast.CallExpr:
			return c.unit.Builtin(node) != "panic" // Its argument is not evaluated.
		}
		return !skipped[node]
	})
}

// use follows one name in some code.
func (s *search) use(in code, object types.Object) {
	switch object := object.(type) {
	case *types.Var:
		if signature, ok := object.Type().Underlying().(*types.Signature); ok && in.runs && in.unit.From() == source.FromRegistration {
			for _, value := range s.held[arityOf(signature)] {
				s.visit(value)
			}
		}
		if !object.IsField() && !source.IsGlobal(object) && !source.Contains(in.node, object.Pos()) { // It is captured.
			s.visit(code{in.unit, in.unit.DeclarationOf(object), false})
		}
	case *types.Func:
		if recv := object.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) && in.runs && !s.abstract[object.Name()] {
			s.abstract[object.Name()] = true
			for _, method := range s.methods[object.Name()] {
				s.declaration(method, true)
			}
		}
	}
	s.declaration(object, in.runs)
}

// declaration follows the declaration of an object, if it is a method or at the top of its package.
func (s *search) declaration(object types.Object, runs bool) {
	u, node := s.program.Declaration(object)
	if u == nil {
		return
	}
	if p := s.graph.packages[u.Path()]; p != nil && !p.Standard && p.Module.Path == module.Path {
		return // What an operator may use of warpvec needs nothing else.
	}
	_, isConstant := object.(*types.Const)
	knownBySignature := source.IsStandard(u.Path()) && (isConstant || u.IsBuiltIn(object.Pos()) || !runs && !isStruct(object))
	if u.From() == source.FromGenerate && !knownBySignature {
		s.packages[u.Path()] = u
	}
	if v, ok := object.(*types.Var); ok && runs && u.From() != source.FromSignatures && !u.InOverlay(v.Pos()) {
		s.variables[u.Path()+"."+v.Name()] = variable{v, u}
	}
	if named, ok := object.Type().(*types.Named); ok && named.Obj() == object && !s.seen[code{u, node, true}] && !s.seen[code{u, node, false}] {
		defer s.addMethods(named)
	}
	s.visit(code{u, node, runs})
}

func isStruct(object types.Object) bool {
	_, isType := object.(*types.TypeName)
	_, is := object.Type().Underlying().(*types.Struct)
	return isType && is
}

// addMethods follows those methods of t that are called through interfaces, and keeps the others in case they are.
func (s *search) addMethods(t *types.Named) {
	for method := range t.Methods() {
		s.methods[method.Name()] = append(s.methods[method.Name()], method)
		if s.abstract[method.Name()] {
			s.declaration(method, true)
		}
	}
}
