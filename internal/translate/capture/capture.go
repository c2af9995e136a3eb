// Package capture works out where a closure keeps the variables that it captures.
//
// That is the Go compiler's business. It puts them after the code pointer in the order of their first use, by value
// if they are small and never change, and otherwise by address. Only what the source proves to be one case or the
// other is accepted here, and package translate tests the compiler against that before relying on it.
package capture

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// Slot is a captured variable.
type Slot struct {
	Var       *types.Var
	Use       token.Pos // The first one in the literal.
	Type      *shape.Type
	Offset    int  // In the closure.
	ByAddress bool // Whether the closure holds a pointer to it.

	// MayBeShared says that it is a range variable in a package that may be of Go 1.21 or older. There the closure
	// holds a pointer to it, and so the rest of this slot and all later ones are wrong.
	MayBeShared bool
}

// largestByValue is the size above which the compiler always captures by address.
const largestByValue = 128

// BindAdvice is the way around every refusal of a capture.
const BindAdvice = "pass the value in with ops.Bind"

// Layout returns what the closures of a literal hold.
func Layout(fn *source.Function) ([]Slot, error) {
	variables := fn.FreeVariables()
	var slots []Slot
	end := shape.Word
	for _, v := range variables {
		slot := Slot{Var: v, Use: firstUse(fn, v), Type: fn.Shape(v.Type())}
		size, align := slot.Type.Size, slot.Type.Align
		switch guess := fn.World.Guessed(v); {
		case slot.Type.Holds&shape.Unknown != 0:
			return nil, source.Refuse(slot.Use, BindAdvice+", or if it is a number declare it with its type, as in var n int = ...",
				"the captured variable %s is or holds %s", v.Name(), slot.Type.Problem)
		case guess != nil:
			return nil, source.Refuse(slot.Use, "declare it with its type, as in var x float32 = ..., or "+BindAdvice,
				"the type of the captured variable %s is inferred from a call of %s that involves an unregistered package",
				v.Name(), types.ExprString(guess.Fun))
		case size > largestByValue:
			slot.ByAddress, size, align = true, shape.Word, shape.Word
		case fn.Assigns(v):
			return nil, source.Refuse(slot.Use,
				"return the value, to be combined by algo.Reduce if it is a total, or write it through a device.Span",
				"an assignment to the captured variable %s", v.Name())
		default:
			if why := mayBeByAddress(fn, v); why != "" {
				return nil, source.Refuse(slot.Use, "capture a copy that is declared just before the literal, or "+BindAdvice,
					"the captured variable %s %s", v.Name(), why)
			}
			if isRangeVariable(fn, v) {
				shared, known := fn.SharesLoopVariables()
				if shared {
					return nil, RefuseShared(slot)
				}
				slot.MayBeShared = !known
			}
		}
		slot.Offset = shape.AlignUp(end, align)
		slots, end = append(slots, slot), slot.Offset+size
	}
	return slots, checkOrder(fn, variables)
}

// RefuseShared returns the refusal of a range variable that all rounds of its loop may share.
func RefuseShared(slot Slot) error {
	name := slot.Var.Name()
	return source.Refuse(slot.Use, "add the line "+name+" := "+name+" at the top of the loop's body, or "+BindAdvice,
		"the captured variable %s belongs to a range loop, whose rounds share it if go.mod says Go 1.21 or older", name)
}

func firstUse(fn *source.Function, v *types.Var) token.Pos {
	for node := range ast.Preorder(fn.Node) {
		if fn.FreeVariable(node) == v {
			return node.Pos()
		}
	}
	return fn.Node.Pos()
}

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
	return declaredBy(fn, v)
}

// declaration returns the two nodes around the name that declares v.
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

// declaredBy is mayBeByAddress for a local variable that never changes.
func declaredBy(fn *source.Function, v *types.Var) string {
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

// capturedOnlyDirectly is for v, a variable of the range loop with this body. The loop assigns it, which the compiler
// overlooks only if the first literal to capture it is in no inner loop. Inlining can copy a literal that is inside
// another into such a loop, so that is ruled out too.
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
