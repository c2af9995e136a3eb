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
// gives the error too until it is overwritten.
//
// # Aliasing
//
// Element i of a destination may be element i of a source, through any nesting of ranges. Any other overlap
// with a destination is refused with device.ErrAliasing. What an operator reaches through a Span is not
// checked: using an element there that another index writes is a race.
package algo

import (
	"fmt"

	"github.com/warpvec/warpvec/backend/cuda"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
)

// run checks a call and gives it to the executor's backend.
func run(
	name string, ex device.Executor, call ranges.Call,
	onGPU func(gpu *cuda.Backend, slot int) (queue.Effect, error),
	onCPU func() (queue.Effect, error),
) error {
	q := queue.Of(ex)
	err := q.Do(call, func(slot int) (queue.Effect, error) {
		if gpu, ok := q.Backend.(*cuda.Backend); ok {
			return onGPU(gpu, slot)
		}
		return onCPU()
	})
	if err != nil {
		return fmt.Errorf("algo.%s: %w", name, err)
	}
	return nil
}
