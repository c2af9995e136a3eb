package lower

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

func (f *function) typeOf(e ast.Expr) *shape.Type { return f.fn.Shape(f.fn.TypeOf(e)) }

// exprs returns the values of a list, which may be one call with several results, or x.(T) with its ok.
func (f *function) exprs(list []ast.Expr) []value {
	var values []value
	for _, e := range list {
		if _, several := f.fn.TypeOf(e).(*types.Tuple); several {
			switch e := ast.Unparen(e).(type) {
			case *ast.CallExpr:
				defer f.enter(e)()
				return f.callExpr(e)
			case *ast.TypeAssertExpr:
				return f.assertion(e, true)
			}
		}
		values = append(values, f.expr(e))
	}
	return values
}

// expr emits the statements that e needs, and returns its value.
func (f *function) expr(e ast.Expr) value {
	defer f.enter(e)()
	v := f.evaluate(e)
	// An operation does not always know the name of its result's type, which matters once that is in an interface.
	if v.typ != nil && v.typ.Kind <= shape.Complex {
		if t := f.typeOf(e); t.Decl == v.typ.Decl {
			v.typ = t
		}
	}
	return v
}

func (f *function) evaluate(e ast.Expr) value {
	known, resolved := f.fn.Types[e]
	if name, ok := e.(*ast.Ident); ok && !resolved {
		resolved = f.fn.Uses[name] != nil
	}
	if !resolved {
		f.refuseUnresolved(e)
	}
	if known.Value != nil {
		return f.literal(known.Value, f.typeOf(e), e.Pos())
	}
	if name := source.NameOf(e); name != nil {
		if object, ok := f.fn.Uses[name].(*types.Func); ok && object.Signature().Recv() == nil {
			fn := must(f.fn.Declared(name))
			return f.funcValue(Closure(fn.Shape(fn.Signature), fn), e.Pos())
		}
	}

	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.expr(e.X)
	case *ast.Ident:
		return f.identifier(e)
	case *ast.FuncLit:
		return f.funcLiteral(e)
	case *ast.CompositeLit:
		return f.composite(e)
	case *ast.SelectorExpr:
		return f.selector(e)
	case *ast.IndexExpr:
		return f.index(f.expr(e.X), f.expr(e.Index), e.Lbrack)
	case *ast.SliceExpr:
		return f.slice(e)
	case *ast.StarExpr:
		return f.star(e)
	case *ast.UnaryExpr:
		return f.unary(e)
	case *ast.BinaryExpr:
		return f.binaryExpr(e)
	case *ast.CallExpr:
		return f.callExpr(e)[0]
	}
	return f.assertion(e.(*ast.TypeAssertExpr), false)[0]
}

func (f *function) binaryExpr(e *ast.BinaryExpr) value {
	switch e.Op {
	case token.LAND, token.LOR:
		if f.fn.ShortCircuits(e) {
			f.skipped = append(f.skipped, e.Y)
			return f.expr(e.X)
		}
		return f.logical(e.Op, f.expr(e.X), func() value { return f.expr(e.Y) })
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return f.binary(e.Op, f.comparand(e.X, e.Y), f.comparand(e.Y, nil), e.OpPos)
	}
	return f.binary(e.Op, f.expr(e.X), f.rightOperand(e.Op, e.Y), e.OpPos)
}

// identifier returns the value of a variable or of nil.
func (f *function) identifier(name *ast.Ident) value {
	if v, ok := f.fn.Uses[name].(*types.Var); ok {
		return f.variable(v, name.Pos())
	}
	if _, ok := f.fn.Uses[name].(*types.Nil); !ok {
		f.refuseUnresolved(name)
	}
	return value{}
}

func (f *function) variable(v *types.Var, pos token.Pos) value {
	if source.IsGlobal(v) {
		return f.packageVariable(v, pos)
	}
	known, ok := f.vars[v]
	if !ok {
		f.refuse(pos, "pass its value in with ops.Bind", "the variable %s is out of reach", v.Name())
	}
	f.loans.noteUse(v, known)
	if known.term == nil {
		known.term = f.variableTerm(v, known)
	}
	return known
}

func (f *function) selector(e *ast.SelectorExpr) value {
	switch selection := f.fn.Selections[e]; {
	case selection == nil: // It is a qualified identifier.
		return f.identifier(e.Sel)
	case selection.Kind() == types.FieldVal:
		return f.selectPath(f.expr(e.X), selection.Index(), e.Sel.Pos())
	}
	return f.methodValue(e)
}

// refuseUnresolved refuses an expression that has no type, naming the likeliest reason.
func (f *function) refuseUnresolved(e ast.Expr) {
	for node := range ast.Preorder(e) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if f.fn.Uses[node.Sel] != nil {
				continue
			}
			from := cmp.Or(f.fn.ImportedBy(node), f.typeOf(node.X).Name.Package)
			if from != "" {
				why, advice := f.fn.Program.ExplainMissing(from)
				f.refuse(node.Sel.Pos(), advice, "%s: %s", types.ExprString(node), why)
			}
		case *ast.Ident:
			if v, ok := f.fn.Uses[node].(*types.Var); ok && source.IsGlobal(v) && f.fn.Shape(v.Type()).Problem != "" {
				f.variable(v, node.Pos())
			}
		}
	}
	if refusal := f.fn.ErrorIn(e); refusal != nil {
		panic(refusal)
	}
	f.refuse(e.Pos(), source.GenerateAdvice, "%s depends on a package whose source is not known", types.ExprString(e))
}
