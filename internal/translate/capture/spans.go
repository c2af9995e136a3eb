package capture

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// OnlyReads reports whether fn does nothing with the Span at a path of field indices in v but call At and Len on it.
// Elements of arrays have no part in the path.
func OnlyReads(fn *source.Function, v *types.Var, path []int) bool {
	if fn.Body == nil {
		return false
	}
	only := true
	ast.PreorderStack(fn.Body, nil, func(node ast.Node, ancestors []ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && fn.Uses[name] == v {
			used, reads := follow(fn, name, ancestors)
			shorter := min(len(used), len(path))
			only = only && (reads || !slices.Equal(used[:shorter], path[:shorter]))
		}
		return only
	})
	return only
}

// follow returns the fields that are selected from operand, and whether what they lead to is a Span that is only read.
func follow(fn *source.Function, operand ast.Expr, ancestors []ast.Node) (path []int, reads bool) {
	for _, parent := range slices.Backward(ancestors) {
		switch parent := parent.(type) {
		case *ast.ParenExpr:
		case *ast.IndexExpr:
			if parent.X != operand {
				return path, false
			}
		case *ast.SelectorExpr:
			selection := fn.Selections[parent]
			if selection == nil {
				return path, false
			}
			if selection.Kind() != types.FieldVal {
				name := selection.Obj().(*types.Func).Origin().FullName()
				return path, name == spanMethod+"At" || name == spanMethod+"Len"
			}
			path = append(path, selection.Index()...)
		default:
			return path, false
		}
		operand = parent.(ast.Expr)
	}
	return path, false
}

const spanMethod = "(" + shape.DevicePackage + ".Span[T])."
