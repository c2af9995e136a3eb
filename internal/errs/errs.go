// Package errs holds the errors that callers tell apart with errors.Is. Packages device and ops export and
// document them; they live here so that every layer can wrap them.
package errs

import (
	"errors"
	"fmt"
)

// The kinds of failure.
//
//nolint:revive,staticcheck // The package's name is their prefix.
var (
	Aliasing       = errors.New("ranges overlap")
	Argument       = errors.New("invalid argument")
	Closed         = errors.New("use after Close")
	Comparator     = errors.New("the comparator is not a strict weak order")
	ElementType    = errors.New("unsupported element type")
	Length         = errors.New("lengths differ")
	Lost           = errors.New("the GPU is unusable")
	NotRecordable  = errors.New("the call cannot be recorded")
	OutOfMemory    = errors.New("out of memory")
	OutOfRange     = errors.New("out of range")
	Panic          = errors.New("operator panicked")
	ReadOnly       = errors.New("range is read-only")
	TooLarge       = errors.New("too large")
	Unavailable    = errors.New("device unavailable")
	Untranslatable = errors.New("operator cannot run on a GPU")
	WriteOnly      = errors.New("range is write-only")
	WrongDevice    = errors.New("vector belongs to another device")
)

// ShortDestination is a Length error from a call that did run, but whose results did not all fit in the destination.
var ShortDestination = fmt.Errorf("%w: the destination is too short", Length) //nolint:revive,staticcheck // As above.

// Errors in the data, which a call finds only as it runs. They are here so that both backends word them alike.
//
//nolint:revive,staticcheck // As above.
var (
	BadEdges      = fmt.Errorf("%w: the bins' edges are not in ascending order", Argument)
	BadOffsets    = fmt.Errorf("%w: the segments' offsets decrease, or lie outside the elements", OutOfRange)
	BadPiece      = fmt.Errorf("%w: a piece to copy lies outside its source or its destination", OutOfRange)
	CountOverflow = fmt.Errorf("%w: a count does not fit its integer type", TooLarge)
	NegativeCount = fmt.Errorf("%w: a count is negative", Argument)
)
