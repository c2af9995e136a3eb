package translate

import (
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// Vet returns the error that Translate would return for the function with this symbol and signature, if its first bound
// parameters were given by ops.Bind. It works from source alone, and assumes that any funcs that the function holds can
// be translated.
func Vet(library *source.Library, symbol source.Symbol, signature *shape.Type, bound int) error {
	translating.Lock()
	defer translating.Unlock()
	ins := inspector{library: library}
	return ins.translate(func() heldValue {
		operator := ins.fromSource(0, symbol, signature)
		for i, param := range signature.Params[:bound] {
			operator = ins.partial(shape.FuncOf(signature.Params[i+1:], signature.Results), location{}, param, operator)
		}
		return operator
	}).err
}
