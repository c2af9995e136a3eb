package translate

import (
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// Vet returns the error that Translate would for the function with this symbol and signature, with its first
// arguments bound, from source alone. The funcs that it holds are taken to be fine.
func Vet(library *source.Library, symbol source.Symbol, signature *shape.Type, bound int) error {
	translating.Lock()
	defer translating.Unlock()
	r := reader{library: library}
	return r.plan(func() held {
		operator := r.written(0, symbol, signature)
		for i, param := range signature.Params[:bound] {
			operator = r.partial(shape.FuncOf(signature.Params[i+1:], signature.Results), location{}, param, operator)
		}
		return operator
	}).err
}
