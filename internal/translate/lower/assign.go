package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// noteAliasing sets f.aliased if a call might change the variable v, of type t, or what it refers to.
func (f *function) noteAliasing(v *types.Var, t *shape.Type) {
	use := f.usage.Of(v)
	f.aliased = f.aliased || use.Addressed || use.Captured && use.Changes() || t.Holds&shape.References != 0
}

// declare emits a variable with its first value.
func (f *function) declare(v *types.Var, first value) {
	use, pos := f.usage.Of(v), v.Pos()
	first = f.coerceInitial(first, f.fn.Shape(v.Type()), use, pos)
	f.noteAliasing(v, first.typ)
	name := f.names.User(v.Name())
	var variable value
	switch {
	case first.typ.Size == 0: // C++ needs no variable for it.
		variable = first.part("", first.typ)
	case f.changes(v) || f.escapes(first.typ, pos):
		variable = f.newVariable(name, first, pos)
		variable.immutable = !f.changes(v)
		if first.immutable {
			f.noteCopy(v, variable)
		}
	default:
		variable = f.define(name, first, pos)
		variable.in = f.onStack(name, first, pos).in
	}
	f.vars[v] = variable
	f.loans.noteDeclaration(v)
}

func (f *function) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return // The type checker has dealt with constants and types.
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		targets := make([]ast.Expr, len(spec.Names))
		for i, name := range spec.Names {
			targets[i] = name
		}
		f.assign(targets, func() []value {
			if spec.Values != nil {
				return f.exprs(spec.Values)
			}
			var zeros []value
			for range targets {
				zeros = append(zeros, f.zero(f.typeOf(spec.Type), spec.Pos()))
			}
			return zeros
		})
	}
}

// assignment emits an assignment with =, with := or with an operator, such as +=.
func (f *function) assignment(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		f.assign(s.Lhs, func() []value { return f.exprs(s.Rhs) })
		return
	}
	op := s.Tok - token.ADD_ASSIGN + token.ADD // Package token lists both kinds in the same order.
	place := f.expr(s.Lhs[0])
	f.store(place, f.binary(op, place, f.rightOperand(op, s.Rhs[0]), s.TokPos), s.TokPos)
}

func (f *function) increment(s *ast.IncDecStmt) {
	op := token.ADD
	if s.Tok == token.DEC {
		op = token.SUB
	}
	place := f.expr(s.X)
	f.store(place, f.binary(op, place, f.literal(constant.MakeInt64(1), place.typ, s.Pos()), s.TokPos), s.TokPos)
}

// assign emits an assignment or a declaration in Go's order. It evaluates the operands of the targets, then the values,
// and only then declares or assigns, from left to right.
func (f *function) assign(targets []ast.Expr, evaluate func() []value) {
	places := make([]*value, len(targets)) // Nil for a target that is new or blank.
	f.inTupleTargets = len(targets) > 1
	assigns := false
	for i, target := range targets {
		if name, ok := ast.Unparen(target).(*ast.Ident); !ok || name.Name != "_" && f.fn.Defs[name] == nil {
			places[i] = new(f.expr(target))
			assigns = true
		}
	}
	f.inTupleTargets = false
	values := evaluate()
	for i := 0; assigns && len(values) > 1 && i < len(values); i++ {
		values[i] = f.snapshot(values[i], targets[i].Pos())
	}
	for i, target := range targets {
		if places[i] != nil {
			f.store(*places[i], values[i], target.Pos())
		} else if name := ast.Unparen(target).(*ast.Ident); name.Name != "_" {
			f.declare(f.fn.Defs[name].(*types.Var), values[i])
		}
	}
}

// store emits place = v.
func (f *function) store(place, v value, pos token.Pos) {
	v = f.coerce(v, place.typ, pos)
	f.write(place, v, pos)
	if place.typ.Size > 0 {
		f.emit("%s = %s;", place.code, v.code)
	}
}
