// Package capture works out where a closure keeps the variables that it captures.
//
// The language leaves that to the compiler. The Go compiler puts them after the code pointer, in the order of their
// first use in the literal. It captures a variable by value if it is small and never changes, and otherwise by address.
// This package accepts only variables for which the source proves one case or the other, and package translate tests
// the running program's compiler against these rules before relying on them.
package capture

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// Variable is a captured variable and its place in the closure.
type Variable struct {
	Var       *types.Var
	Use       token.Pos // Its first use in the literal.
	Type      *shape.Type
	Offset    int  // From the start of the closure.
	ByAddress bool // Whether the closure holds a pointer to it, rather than its value.

	// MayBeShared says that it is a range variable in a package whose language version is not known. In Go 1.21 or
	// older the closure holds its address, and then ByAddress and all the offsets from here on are wrong.
	MayBeShared bool
}

// largestByValue is the size above which the compiler always captures by address.
const largestByValue = 128

// BindAdvice is advice that works for every refused capture.
const BindAdvice = "pass the value in with ops.Bind"

// Layout returns the variables that the closures of a literal hold, in order, or else a refusal.
func Layout(fn *source.Function) ([]Variable, error) {
	variables := fn.FreeVariables()
	var layout []Variable
	end := shape.Word
	for _, v := range variables {
		captured := Variable{Var: v, Use: firstUse(fn, v), Type: fn.Shape(v.Type())}
		size, align := captured.Type.Size, captured.Type.Align
		switch guess := fn.Program.Guessed(v); {
		case captured.Type.Holds&shape.Unknown != 0:
			return nil, source.Refuse(captured.Use, BindAdvice+", or if it is a number declare it with its type, as in var n int = ...",
				"the captured variable %s is or holds %s", v.Name(), captured.Type.Problem)
		case guess != nil:
			return nil, source.Refuse(captured.Use, "declare it with its type, as in var x float32 = ..., or "+BindAdvice,
				"the type of the captured variable %s is inferred from a call of %s that involves an unregistered package",
				v.Name(), types.ExprString(guess.Fun))
		case size > largestByValue:
			captured.ByAddress = true
			size, align = shape.Word, shape.Word
		case fn.Assigns(v):
			return nil, source.Refuse(captured.Use,
				"return the value, to be combined by algo.Reduce if it is a total, or write it through a device.Span",
				"an assignment to the captured variable %s", v.Name())
		default:
			if why := mayBeByAddress(fn, v); why != "" {
				return nil, source.Refuse(captured.Use, "capture a copy that is declared just before the literal, or "+BindAdvice,
					"the captured variable %s %s", v.Name(), why)
			}
			if isRangeVariable(fn, v) {
				shared, known := fn.SharesLoopVariables()
				if shared {
					return nil, RefuseShared(captured)
				}
				captured.MayBeShared = !known
			}
		}
		captured.Offset = shape.AlignUp(end, align)
		layout = append(layout, captured)
		end = captured.Offset + size
	}
	return layout, checkOrder(fn, variables)
}

// RefuseShared returns the refusal of a range variable that all iterations of its loop may share.
func RefuseShared(captured Variable) error {
	name := captured.Var.Name()
	return source.Refuse(captured.Use, "add the line "+name+" := "+name+" at the top of the loop's body, or "+BindAdvice,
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
