package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// newVariable returns the place for the Go variable v. It does not emit a declaration.
func (f *function) newVariable(v *types.Var, t *shape.Type) value {
	use := f.usage.Of(v)
	f.aliased = f.aliased || use.Addressed || use.Captured && use.Changes() || t.Holds&shape.References != 0
	variable := value{code: f.names.User(v.Name()), typ: t, immutable: !use.Changes(), scope: f.scope, targetScope: f.scope}
	return variable.part("", t)
}

// declare emits a variable with its first value.
func (f *function) declare(v *types.Var, first value) {
	first = f.coerceInitial(first, f.fn.Shape(v.Type()), f.usage.Of(v), v.Pos())
	variable := f.newVariable(v, first.typ)
	switch {
	case first.typ.Size == 0: // C++ needs no variable for it.
	case variable.immutable:
		variable = f.define(variable.code, first, v.Pos())
	default:
		f.emit("%s %s = %s;", f.typeName(first.typ, v.Pos()), variable.code, first.code)
	}
	if first.typ.Holds&shape.References == 0 {
		variable.targetScope = 0
	}
	f.vars[v] = variable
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
	if len(values) != len(targets) { // It has the form v, ok = x.
		f.refuse(targets[0].Pos(), valueAdvice, "a map, a channel or an interface")
	}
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

// store emits place = v, unless that could leave a dangling pointer.
func (f *function) store(place, v value, pos token.Pos) {
	f.checkWritable(place, pos)
	v = f.coerce(v, place.typ, pos)
	if place.typ.Holds&shape.References != 0 && v.targetScope > place.targetScope {
		f.refuse(pos, "declare the variable that it points to further out, or use an index",
			"a pointer, slice or func may outlive a variable that it refers to")
	}
	if place.typ.Size > 0 {
		f.emit("%s = %s;", place.code, v.code)
	}
}

func (f *function) checkWritable(place value, pos token.Pos) {
	switch {
	case place.readOnly:
		f.refuse(pos, "return the value, or write it through a device.Span", "an assignment to a captured or bound value")
	case place.typ.Holds&shape.Funcs != 0:
		f.refuse(pos, funcAdvice, "an assignment to a func variable")
	case place.typ.Holds&shape.References != 0 && place.indirect:
		f.refuse(pos, "keep an index instead", "a pointer or slice is stored through a pointer, a slice or a capture")
	}
}
