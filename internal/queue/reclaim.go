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

// nextGoal lets the bytes in use double, but take no more than half of what is left.
func (p *pacer) nextGoal(live int64) int64 {
	return live + max(p.total/32, min(live, (p.total-live)/2))
}

// pace frees forgotten buffers if a collection is due. It comes before an allocation.
func (d *device) pace() {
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
	// Releasing may wait, so that is left to the cleanups. Only a lost device fails, which the allocation reports.
	_ = d.freeAll(func(a allocation) bool { return a.isForgotten() && a.release == nil })
	live, _, _ := d.account.Balance()
	p.goal = p.nextGoal(live)
}

func (a allocation) isForgotten() bool { return a.buffer.Value() == nil }

// reclaim frees forgotten buffers now, and returns all that is free to the system.
func (d *device) reclaim() error {
	runtime.GC()
	err := d.freeAll(allocation.isForgotten)
	return cmp.Or(err, d.trim())
}

func (d *device) trim() (err error) {
	d.mu.Lock()
	streams := slices.Collect(maps.Values(d.streams))
	for _, s := range streams {
		s.visitors.Add(1)
	}
	d.mu.Unlock()
	for _, s := range streams { // Memory is free only once the stream that frees it gets there.
		err = cmp.Or(err, s.backend.Synchronize())
		s.visitors.Done()
	}
	return cmp.Or(err, d.own.Backend.Trim())
}

// withRoom calls attempt and, if that may be retried and lacked memory, reclaims some and calls it again. Other
// goroutines may take what was reclaimed, so it goes on for a while if they keep leaving garbage.
func (d *device) withRoom(attempt func() (retry bool, err error)) error {
	const patience = 20
	for round, collected := 0, -1; ; round++ {
		retry, err := attempt()
		if err == nil || !retry || !errors.Is(err, errs.OutOfMemory) {
			return err
		}
		before := collected
		d.mu.Lock()
		collected = d.collected
		d.mu.Unlock()
		if collected == before || round == patience || d.reclaim() != nil {
			_ = d.trim() // A GPU's pool keeps all that the attempt could get, which may be the whole card.
			return cmp.Or(d.own.Backend.Lost(), err)
		}
	}
}

// Trim frees forgotten buffers, and returns the device's free memory to the system.
func (q *Queue) Trim() error {
	if err := q.Err(); err != nil {
		return err
	}
	return q.device.reclaim()
}
