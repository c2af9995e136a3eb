package translate

import (
	"fmt"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/lower"
)

// Decl is a C++ type and all that it depends on. Equal C++ text gives the same pointer, and the same Name in every
// process.
type Decl = cxx.Decl

// Numbered returns the Decl whose Number field is number.
func Numbered(number int) *Decl { return cxx.Numbered(number) }

// Operator is a translated function.
type Operator struct {
	Decl     *Decl // The functor's type.
	CanFault bool  // False if no path can panic.

	// Total says that the functor is defined for every input, so that a kernel may call it on garbage and drop the
	// result. It cannot panic, holds no Span, and has only short loops.
	Total bool

	Spans        int // How many it holds, through which it makes accesses of its own.
	Instructions int // A rough estimate of the machine code that each inlined call adds.
}

// Translate returns the functor for the func f, and appends the functor's bytes to state. Their number is a positive
// multiple of 8. If it has met f's code before, it only copies the values that f holds. An error wraps
// errs.Untranslatable.
func Translate(f any, state []byte) (Operator, []byte, error) {
	if word, ok := f.(*wordOperator); ok {
		return word.Operator, append(state, word.state...), nil
	}
	var room [maxInlineBases]pointer
	tr, bases := find(f, needFunctor, room[:0])
	if tr.err != nil {
		return Operator{}, state, tr.err
	}
	total := !tr.functor.CanFault && !tr.functor.HasLongLoop && len(tr.spans) == 0
	operator := Operator{
		Decl: tr.functor.Decl, CanFault: tr.functor.CanFault, Total: total,
		Spans: len(tr.spans), Instructions: tr.functor.Instructions,
	}
	return operator, tr.appendState(state, bases), nil
}

// Source returns self-contained CUDA that declares decls, inside namespace go.
func Source(decls ...*Decl) string { return cxx.Source(decls...) }

// FaultError returns the error for the value of fault.site that a kernel reported. It wraps errs.Panic.
func FaultError(site uint32) error {
	if p, ok := lower.PanicAt(site); ok {
		return fmt.Errorf("%s:%d: %w: %s", p.File, p.Line, errs.Panic, p.Cause)
	}
	return fmt.Errorf("%w at the unknown site %#x", errs.Panic, site)
}
