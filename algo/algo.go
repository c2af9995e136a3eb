// Package algo holds the parallel algorithms. Each takes an executor first, then its destination, then its
// sources, as copy does, and last an operator: an ordinary Go function, as described in package ops.
//
// # Errors
//
// Bad arguments, an operator that a GPU cannot run, and lack of memory are refused before any data changes.
// Empty ranges are valid.
//
// An operator that panics fails its call. The error comes from the call itself or else, since calls on a GPU
// return before they have run, from the next Sync. Reading what the call wrote, or anything computed from that,
// gives the error too until it is overwritten. A write that may miss some elements, as Scatter does, cannot clear
// that: once the failure has been returned, such a call returns it again, so Fill the destination first.
//
// A call whose input has failed is skipped, and its executor learns of that. If the failure arose on that executor, it
// is returned once, as above. If it arose on another, the next Sync or Close of the skipped call's own returns it too.
// A call that has no vector for a destination, such as ForEach, itself returns a failure that is already known.
//
// # Aliasing
//
// Where an algorithm works in place, element i of a destination may be element i of a source, through any
// nesting of ranges. Any other overlap with a destination is refused with device.ErrAliasing, unless the
// algorithm says otherwise. What an operator reaches through a Span is not checked: using an element there that
// another index writes is a race.
//
// # Output of unknown length
//
// Where the number of results depends on the data, the call waits and returns it. A destination may then have any
// length. It gets as many of the results as it holds, and its other elements do not change. If it is too short,
// the call returns the length that was needed, with device.ErrShortDestination, which also matches device.ErrLength.
// With any other error the length is 0.
//
// The forms whose names end in Into do not wait, and write that number to a range. They can be recorded in a graph.
//
// # Calls that allocate
//
// [Collect], [Filter], [CollectTopK], [GroupBy], [Distinct], [Join] and [LeftJoin] return new vectors of just the right
// length, made through the executor. Close those, or pass a device.Scope, which frees them all. With an error they return
// none, and have freed what they made. A graph cannot hold these calls.
//
// # Combining
//
// Reductions and scans need an operator that is associative. It need not commute: operands keep their order, and
// only neighbours are combined. Floats are only nearly associative, so the backends differ by rounding, but on one
// device the same call gives the same bits every time. Both combine them in trees, so a float32 sum of any length is
// good to about one part in a million of its terms' magnitudes. Neighbouring results of a scan are rounded along
// different paths, so a running sum of floats can fall slightly even where no term is negative. A GPU combines
// elements of up to 2 KiB. Those of more than 20 parts are wide, where a part is 4 bytes, or 1 or 2 if the size is no
// multiple of that. They take scratch for up to a third of the elements, falling to a thirtieth in long ranges.
//
// # Segments
//
// Segment i is the elements from offsets[i] up to offsets[i+1]. Segments may be empty or very uneven, and need not
// cover the range. Offsets that decrease or lie outside the range fail the call, as a panic would, with
// device.ErrOutOfRange.
package algo

import (
	"embed"

	"github.com/warpvec/warpvec/ops"
)

// Some algorithms are built from others and an operator that this package defines.
//
//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }
