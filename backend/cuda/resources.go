package cuda

import (
	"sync"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
)

// streamResources is the pinned memory and the events of a stream. They are slow to make and to free, so a closed
// stream leaves them to the next new one.
type streamResources struct {
	answer     driver.Pinned // Kernels write here what a call returns: at most one element.
	reports    driver.Pinned // They write here a copy of each fault slot's report.
	emptySlots driver.Pinned // What the slots hold at first.
	events     [queue.Events]driver.Event
}

func (g *gpu) newStreamResources() (*streamResources, error) {
	const answerSize = ranges.MaxElementSize
	rest, err := g.AllocatePinned(answerSize + queue.FaultSlots*(reportSize+slotSize))
	if err != nil {
		return nil, err
	}
	next := func(size int) driver.Pinned {
		part := driver.Pinned{Bytes: rest.Bytes[:size], Address: rest.Address}
		rest.Bytes, rest.Address = rest.Bytes[size:], rest.Address+uint64(size)
		return part
	}
	r := &streamResources{answer: next(answerSize), reports: next(queue.FaultSlots * reportSize), emptySlots: next(queue.FaultSlots * slotSize)}
	slots := memory.As[faultSlot](r.emptySlots.Bytes)
	for i := range slots {
		slots[i] = faultSlot{mirror: r.reports.Address + uint64(i*reportSize)}
	}
	for i := range r.events {
		r.events[i], err = g.NewEvent()
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// freeList keeps idle objects for reuse. Unlike a sync.Pool it drops none, since nothing would free what they hold.
type freeList[T any] struct {
	mu   sync.Mutex
	idle []T
}

// take returns an idle object, or else a new one from create.
func (l *freeList[T]) take(create func() (T, error)) (T, error) {
	l.mu.Lock()
	if len(l.idle) == 0 {
		l.mu.Unlock()
		return create()
	}
	defer l.mu.Unlock()
	last := l.idle[len(l.idle)-1]
	l.idle = l.idle[:len(l.idle)-1]
	return last, nil
}

func (l *freeList[T]) put(object T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.idle = append(l.idle, object)
}
