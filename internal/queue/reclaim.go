package queue

import (
	"cmp"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/warpvec/warpvec/internal/errs"
)

// Go's collector cannot feel pressure on a GPU's memory, so the device runs it: as its memory in use grows, and before
// it reports that there is none left.

// pacer says when to collect, much as Go does for its own heap.
type pacer struct {
	mu    sync.Mutex
	total int64 // The GPU's bytes.
	goal  int64 // The bytes in use from which the next collection is due.
}

// nextGoal lets the bytes in use double, but take no more than half of what is left. It allows at least a 32nd of the
// GPU, so that collections stay rare when it is nearly empty or nearly full.
func (p *pacer) nextGoal(live int64) int64 {
	return live + max(p.total/32, min(live, (p.total-live)/2))
}

// collectIfDue frees forgotten buffers if the pacer says so. It is called before an allocation.
func (d *device) collectIfDue() {
	if d.onHost {
		return
	}
	p := &d.pacer
	p.mu.Lock()
	defer p.mu.Unlock()
	if inUse, _, _ := d.account.Balance(); inUse < p.goal {
		return
	}
	runtime.GC()
	// Allocations that need a release are left to their cleanups, as releasing may wait. Only a lost device has an
	// error, which the allocation then reports.
	_ = d.freeAll(func(a allocation) bool { return a.isForgotten() && a.release == nil })
	live, _, _ := d.account.Balance()
	p.goal = p.nextGoal(live)
}

func (a allocation) isForgotten() bool { return a.buffer.Value() == nil }

// reclaim frees forgotten buffers now, and returns all that is free to the system.
func (d *device) reclaim() error {
	runtime.GC()
	freeErr := d.freeAll(allocation.isForgotten)
	trimErr := d.trim()
	return cmp.Or(freeErr, trimErr)
}

// trim returns free memory to the system. Memory is free only once the stream that frees it gets there, so it first
// synchronizes them all. It returns the first error.
func (d *device) trim() error {
	d.mu.Lock()
	streams := slices.Collect(maps.Keys(d.streams))
	for _, s := range streams {
		s.refs.Add(1)
	}
	d.mu.Unlock()
	var failures []error
	for _, s := range streams {
		failures = append(failures, s.backend.Synchronize())
		s.refs.Done()
	}
	failures = append(failures, d.own.Backend.Trim())
	return cmp.Or(failures...)
}

// retryOnOutOfMemory calls attempt. If that lacks memory and may be retried, it reclaims memory and calls it again.
// Other goroutines may take what was reclaimed, so it goes on for a while if they keep leaving garbage.
func (d *device) retryOnOutOfMemory(attempt func() (mayRetry bool, err error)) error {
	const maxRetries = 20
	collectedBefore := -1
	for retries := 0; ; retries++ {
		mayRetry, err := attempt()
		if err == nil || !mayRetry || !errors.Is(err, errs.OutOfMemory) {
			return err
		}
		d.mu.Lock()
		collected := d.collected
		d.mu.Unlock()
		if collected == collectedBefore || retries == maxRetries {
			return d.giveUp(err)
		}
		if d.reclaim() != nil {
			return d.giveUp(err)
		}
		collectedBefore = collected
	}
}

// giveUp returns the error for an attempt that has lacked memory for the last time.
func (d *device) giveUp(err error) error {
	_ = d.trim() // A GPU's pool keeps all that the attempt could get, which may be the whole card.
	if lost := d.own.Backend.Lost(); lost != nil {
		return lost
	}
	return err
}

// Trim frees forgotten buffers, and returns the device's free memory to the system.
func (q *Queue) Trim() error {
	if err := q.Err(); err != nil {
		return err
	}
	return q.device.reclaim()
}
