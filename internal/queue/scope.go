package queue

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
)

// scope keeps the buffers that are made through a queue, so that they can be freed together. The device's lock guards it.
type scope struct {
	// outer is the queue that it was opened on. Holding that keeps the stream open.
	outer   *Queue
	buffers map[*memory.Buffer]bool // Nil once it is closed.
}

var errScopeClosed = fmt.Errorf("%w of the scope", errs.Closed)

// NewScope returns another handle on q's stream, which keeps the buffers that are made through it.
func (q *Queue) NewScope() *Queue {
	if q == nil {
		return nil
	}
	scoped := *q
	scoped.scope = &scope{outer: q, buffers: map[*memory.Buffer]bool{}}
	return &scoped
}

// CloseScope frees the buffers of a queue that NewScope returned, and refuses further calls on it.
func (q *Queue) CloseScope() (first error) {
	if q == nil {
		return errNil
	}
	q.device.mu.Lock()
	buffers := slices.Collect(maps.Keys(q.scope.buffers))
	q.scope.buffers = nil
	q.device.mu.Unlock()
	for _, b := range buffers {
		err := q.Free(b, errScopeClosed)
		first = cmp.Or(first, err)
	}
	return first
}

// check returns an error if s, which may be nil, or a scope around it is closed. The caller holds the device's lock.
func (s *scope) check() error {
	for ; s != nil; s = s.outer.scope {
		if s.buffers == nil {
			return errScopeClosed
		}
	}
	return nil
}

// keepInScope passes over a scope that another goroutine has just closed. The buffer is then freed when it is collected.
func (q *Queue) keepInScope(b *memory.Buffer) {
	q.eachOpenScope(func(s *scope) { s.buffers[b] = true })
}

func (q *Queue) dropFromScope(b *memory.Buffer) {
	q.eachOpenScope(func(s *scope) { delete(s.buffers, b) })
}

func (q *Queue) eachOpenScope(change func(*scope)) {
	if q.scope == nil {
		return
	}
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	for s := q.scope; s != nil; s = s.outer.scope {
		if s.buffers != nil {
			change(s)
		}
	}
}
