package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// introduce returns a new variable, without emitting its declaration.
func (f *frame) introduce(v *types.Var, t *shape.Type) value {
	use := f.usage.Of(v)
	f.aliased = f.aliased || use.Addressed || use.Captured && use.Changes() || t.Holds&shape.References != 0
	variable := value{code: f.names.User(v.Name()), typ: t, frozen: !use.Changes(), home: f.scope, reach: f.scope}
	return variable.part("", t)
}

// declare emits a variable with its first value.
func (f *frame) declare(v *types.Var, first value) {
	first = f.initial(first, f.fn.Shape(v.Type()), f.usage.Of(v), v.Pos())
	variable := f.introduce(v, first.typ)
	switch {
	case first.typ.Size == 0:
	case variable.frozen:
		variable = f.define(variable.code, first, v.Pos())
	default:
		f.emit("%s %s = %s;", f.typeName(first.typ, v.Pos()), variable.code, first.code)
	}
	if first.typ.Holds&shape.References == 0 {
		variable.reach = 0
	}
	f.vars[v] = variable
}

func (f *frame) declaration(decl *ast.GenDecl) {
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

func (f *frame) assignment(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		f.assign(s.Lhs, func() []value { return f.exprs(s.Rhs) })
		return
	}
	op := s.Tok - token.ADD_ASSIGN + token.ADD
	place := f.expr(s.Lhs[0])
	f.store(place, f.binary(op, place, f.rightOperand(op, s.Rhs[0]), s.TokPos), s.TokPos)
}

func (f *frame) increment(s *ast.IncDecStmt) {
	op := token.ADD
	if s.Tok == token.DEC {
		op = token.SUB
	}
	place := f.expr(s.X)
	f.store(place, f.binary(op, place, f.literal(constant.MakeInt64(1), place.typ, s.Pos()), s.TokPos), s.TokPos)
}

// assign evaluates the operands of targets, then the values, and only then declares or assigns, left to right.
func (f *frame) assign(targets []ast.Expr, evaluate func() []value) {
	places := make([]*value, len(targets))
	f.pinned = len(targets) > 1
	assigns := false
	for i, target := range targets {
		if name, ok := ast.Unparen(target).(*ast.Ident); !ok || name.Name != "_" && f.fn.Defs[name] == nil {
			places[i], assigns = new(f.expr(target)), true
		}
	}
	f.pinned = false
	values := evaluate()
	if len(values) != len(targets) {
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

func (f *frame) store(place, v value, pos token.Pos) {
	f.checkWritable(place, pos)
	v = f.coerce(v, place.typ, pos)
	if place.typ.Holds&shape.References != 0 && v.reach > place.reach {
		f.refuse(pos, "declare the variable that it points to further out, or use an index", "a pointer, slice or func may outlive a variable that it refers to")
	}
	if place.typ.Size > 0 {
		f.emit("%s = %s;", place.code, v.code)
	}
}

func (f *frame) checkWritable(place value, pos token.Pos) {
	switch {
	case place.readOnly:
		f.refuse(pos, "return the value, or write it through a device.Span", "an assignment to a captured or bound value")
	case place.typ.Holds&shape.Funcs != 0:
		f.refuse(pos, funcAdvice, "an assignment to a func variable")
	case place.typ.Holds&shape.References != 0 && place.indirect:
		f.refuse(pos, "keep an index instead", "a pointer or slice is stored through a pointer, a slice or a capture")
	}
}
