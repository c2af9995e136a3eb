package device

import (
	"fmt"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/queue"
)

// OutOfMemoryError is [ErrOutOfMemory] with the sizes, for [errors.As]. Its fields are in bytes:
//
//	Requested int64 // The allocation that failed.
//	Available int64 // What was left under the device's limit, on the GPU, or on the host or in its container.
type OutOfMemoryError = errs.OutOfMemoryError

// MemoryStats describes a device's memory, in bytes.
type MemoryStats struct {
	// InUse is the size of the device's vectors, of the scratch memory of calls that have not returned and, on a GPU,
	// of that of graphs. Memory stops counting when it is closed, though queued work may still use it. On a GPU,
	// scratch includes the threads' stacks where large elements or arrays make them take over 256 MiB more than usual.
	InUse int64
	// Peak is the most that InUse has been.
	Peak int64
	// Limit bounds InUse, unless it is 0.
	Limit int64
	// Held is what this package holds of the GPU's memory for all Devices, or what Go holds of the host's. It
	// includes freed memory and enlarged stacks, which are kept for reuse until [Device.Trim] or [Device.Close].
	Held int64
	// Total is the memory of the GPU, or of the host or its container.
	Total int64
}

// Memory returns the state of d's memory. It does not wait.
func (d *Device) Memory() (stats MemoryStats, err error) {
	q := queue.Of(d)
	if err := q.Err(); err != nil {
		return stats, err
	}
	stats.InUse, stats.Peak, stats.Limit = q.Backend.Account().Balance()
	stats.Held, stats.Total, err = q.Backend.Capacity()
	return stats, err
}

// SetMemoryLimit makes allocations fail with [ErrOutOfMemory] that would take [MemoryStats.InUse] past so many bytes.
// With 0, the default, only the hardware or the container limits it.
func (d *Device) SetMemoryLimit(bytes int64) error {
	q := queue.Of(d)
	if err := q.Err(); err != nil {
		return err
	}
	if bytes < 0 {
		return fmt.Errorf("%w: negative memory limit %d", ErrArgument, bytes)
	}
	q.Backend.Account().SetLimit(bytes)
	return nil
}

// Trim gives the memory that d no longer needs back to the system, for other libraries and processes. It collects
// garbage, to find forgotten vectors, and waits for all d's streams. A call does the same before it reports that
// memory is out.
func (d *Device) Trim() error { return queue.Of(d).Trim() }
