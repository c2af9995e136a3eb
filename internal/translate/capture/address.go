package capture

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/source"
)

// mayBeByAddress says why the compiler might capture the small variable v by address, or returns "".
func mayBeByAddress(fn *source.Function, v *types.Var) string {
	switch use := fn.Usage().Of(v); {
	case use.Assignments > 0:
		return "is assigned after its declaration"
	case use.Addressed:
		return "may have its address taken"
	case v.Kind() == types.ResultVar:
		return "is a named result"
	case v.Kind() != types.LocalVar:
		return ""
	}
	return byAddressForItsDeclaration(fn, v)
}

// declaration returns the parent and the grandparent of the identifier that declares v.
func declaration(fn *source.Function, v *types.Var) (parent, grandparent ast.Node) {
	ast.PreorderStack(fn.Usage().Decl, nil, func(node ast.Node, ancestors []ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && name.Pos() == v.Pos() {
			parent, grandparent = ancestors[len(ancestors)-1], ancestors[len(ancestors)-2]
		}
		return node.Pos() <= v.Pos() && v.Pos() < node.End()
	})
	return parent, grandparent
}

func isRangeVariable(fn *source.Function, v *types.Var) bool {
	parent, _ := declaration(fn, v)
	_, is := parent.(*ast.RangeStmt)
	return is
}

// byAddressForItsDeclaration is the part of mayBeByAddress for a local variable that the source never changes. Some
// statements assign to the variables that they declare.
func byAddressForItsDeclaration(fn *source.Function, v *types.Var) string {
	parent, grandparent := declaration(fn, v)
	if loop, ok := parent.(*ast.RangeStmt); ok {
		if !capturedOnlyDirectly(fn, v, loop.Body) {
			return "is a range variable that is captured in an inner loop or function"
		}
		return ""
	}
	switch statement := grandparent.(type) {
	case *ast.ForStmt:
		return "belongs to a three-clause loop"
	case *ast.CommClause:
		if statement.Comm == parent {
			return "is declared by a select"
		}
	}
	return ""
}

// capturedOnlyDirectly reports whether v, a variable of the range loop with this body, is captured only by literals
// that are in no inner loop. The range loop assigns to v, and the compiler disregards that assignment only if the first
// literal to capture v is in no inner loop. A goto can make a loop too, and inlining can copy a nested literal into
// one, so both are ruled out.
func capturedOnlyDirectly(fn *source.Function, v *types.Var, body *ast.BlockStmt) bool {
	direct := true
	ast.PreorderStack(body, nil, func(node ast.Node, ancestors []ast.Node) bool {
		switch node := node.(type) {
		case *ast.BranchStmt:
			direct = direct && node.Tok != token.GOTO
		case *ast.Ident:
			if outermost := slices.IndexFunc(ancestors, isLiteral); fn.Uses[node] == v && outermost >= 0 {
				nested := slices.ContainsFunc(ancestors[outermost+1:], isLiteral) && ancestors[outermost] != fn.Node
				direct = direct && !nested && !slices.ContainsFunc(ancestors[:outermost], isLoop)
			}
		}
		return true
	})
	return direct
}

func isLiteral(node ast.Node) bool {
	_, is := node.(*ast.FuncLit)
	return is
}

func isLoop(node ast.Node) bool {
	switch node.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return true
	}
	return false
}
