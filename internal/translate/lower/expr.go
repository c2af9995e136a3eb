package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

func (f *function) typeOf(e ast.Expr) *shape.Type { return f.fn.Shape(f.fn.TypeOf(e)) }

// exprs returns the values of a list, which may be one call with several results.
func (f *function) exprs(list []ast.Expr) []value {
	var values []value
	for _, e := range list {
		if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
			if _, several := f.fn.TypeOf(call).(*types.Tuple); several {
				defer f.enter(call)()
				return f.callExpr(call)
			}
		}
		values = append(values, f.expr(e))
	}
	return values
}

// expr emits the statements that e needs, and returns its value.
func (f *function) expr(e ast.Expr) value {
	defer f.enter(e)()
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
		return f.dereference(f.expr(e.X), e.Pos())
	case *ast.UnaryExpr:
		return f.unary(e)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return f.logical(e.Op, f.expr(e.X), func() value { return f.expr(e.Y) })
		}
		return f.binary(e.Op, f.expr(e.X), f.rightOperand(e.Op, e.Y), e.OpPos)
	case *ast.CallExpr:
		return f.callExpr(e)[0]
	}
	f.refuse(e.Pos(), "use a concrete type or a type parameter", "a type assertion")
	return value{}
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
		f.refuse(pos, "make it a constant, or pass its value in with ops.Bind", "the package variable %s", v.Name())
	}
	known, ok := f.vars[v]
	if !ok {
		f.refuse(pos, "pass its value in with ops.Bind", "the variable %s is out of reach", v.Name())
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
			name, _ := node.X.(*ast.Ident)
			from := f.typeOf(node.X).Name.Package
			if pkg, ok := f.fn.Uses[name].(*types.PkgName); ok {
				from = pkg.Imported().Path()
			}
			if from != "" {
				why, advice := f.fn.Program.ExplainMissing(from)
				f.refuse(node.Sel.Pos(), advice, "%s: %s", types.ExprString(node), why)
			}
		case *ast.Ident:
			if v, ok := f.fn.Uses[node].(*types.Var); ok && source.IsGlobal(v) {
				f.variable(v, node.Pos())
			}
		}
	}
	if refusal := f.fn.ErrorIn(e); refusal != nil {
		panic(refusal)
	}
	f.refuse(e.Pos(), "compute it outside the operator, and pass it in with ops.Bind",
		"%s depends on a package that is not registered", types.ExprString(e))
}
