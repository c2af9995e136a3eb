package cuda

import (
	"sync"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
)

// streamResources is the pinned memory and the events of a stream. They are slow to make and to free, so a closed
// stream leaves them to the next new one.
type streamResources struct {
	answer driver.Pinned // Kernels write here what a call returns: at most one element.
	faults driver.Pinned // The fault slots are copied here to be read.
	events [queue.Events]driver.Event
}

func (g *gpu) newStreamResources() (*streamResources, error) {
	const answerSize = ranges.MaxElementSize
	pinned, err := g.AllocatePinned(answerSize + queue.FaultSlots*slotSize)
	if err != nil {
		return nil, err
	}
	r := &streamResources{
		answer: driver.Pinned{Bytes: pinned.Bytes[:answerSize], Address: pinned.Address},
		faults: driver.Pinned{Bytes: pinned.Bytes[answerSize:], Address: pinned.Address + answerSize},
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
