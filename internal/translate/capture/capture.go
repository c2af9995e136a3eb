// Package capture works out where a closure keeps the variables that it captures.
//
// The language leaves that to the compiler. The Go compiler puts them after the code pointer, in the order of their
// first use in the literal. It captures a variable by value or by address, by rules that address.go gives.
// This package accepts only variables for which the source proves one case or the other, and package translate tests
// the running program's compiler against these rules before relying on them.
package capture

import (
	"fmt"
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

	// MayBeShared says that it is a loop's variable in a package whose language version is not known. In Go 1.21 or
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
			return nil, source.Refuse(captured.Use, unknownTypeAdvice(v),
				"the captured variable %s, declared at %s, is or holds %s%s",
				v.Name(), source.Line(v.Pos()), captured.Type.Problem, fn.MissingPackages(v))
		case guess != nil:
			return nil, source.Refuse(captured.Use, "declare it with its type, as in var x float32 = ..., or "+BindAdvice,
				"the type of the captured variable %s is inferred from a call of %s that involves an unregistered package",
				v.Name(), types.ExprString(guess.Fun))
		case size > largestByValue:
			captured.ByAddress = true
		case fn.Assigns(v):
			return nil, source.Refuse(captured.Use,
				"return the value, to be combined by algo.Reduce if it is a total, or write it through a device.Span",
				"an assignment to the captured variable %s", v.Name())
		default:
			how, doubt := howCaptured(fn, v)
			if doubt != "" {
				return nil, Refuse(captured, doubt)
			}
			captured.ByAddress, captured.MayBeShared = how == byAddress, how == byValueUnlessShared
		}
		if captured.ByAddress {
			size, align = shape.Word, shape.Word
		}
		captured.Offset = shape.AlignUp(end, align)
		layout = append(layout, captured)
		end = captured.Offset + size
	}
	return layout, checkOrder(fn, variables)
}

func unknownTypeAdvice(v *types.Var) string {
	return fmt.Sprintf("declare it with its type, as in var %s int = ..., or %s, or %s", v.Name(), BindAdvice, source.GenerateAdvice)
}

// Shared is the doubt about a variable that is MayBeShared.
const Shared = "belongs to a loop whose rounds share it if go.mod says Go 1.21 or older"

// Refuse returns the refusal of a variable whose place in the closure is not certain. doubt continues a sentence whose
// subject is the variable.
func Refuse(captured Variable, doubt string) error {
	name := captured.Var.Name()
	return source.Refuse(captured.Use, fmt.Sprintf("add the line %s := %[1]s just before the literal, in a block of its own if need be", name),
		"the captured variable %s, declared at %s, %s", name, source.Line(captured.Var.Pos()), doubt)
}

func firstUse(fn *source.Function, v *types.Var) token.Pos {
	for node := range ast.Preorder(fn.Node) {
		if fn.FreeVariable(node) == v {
			return node.Pos()
		}
	}
	return fn.Node.Pos()
}
