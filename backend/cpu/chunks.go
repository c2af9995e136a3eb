package cpu

import (
	"sync"
	"sync/atomic"
	"time"
)

// Scans, selections and the algorithms on runs cross memory once. A task reads a chunk and works out what it can from that alone.
// It then takes a short step in the order of the chunks, to learn of the earlier ones and to tell the later ones. Last, it writes
// the chunk's results.

// chunkLength depends on the range alone, not on the cores, so that floats round the same way every time.
func chunkLength(n, elementSize int) int {
	const minLength, minChunks = 1 << 12, 256
	const maxBytes = 256 << 10 // Shorter chunks spend more on their steps, and longer ones outgrow the second-level cache.
	return min(max(16, maxBytes/elementSize), max(minLength, n/minChunks))
}

// inOrder calls step after the steps of all earlier chunks, and before those of later ones. It must be called once for each
// chunk. If it returns false then the call has failed elsewhere, and the chunk is to be dropped.
type inOrder func(step func()) bool

// eachChunk visits the chunks of n elements on all cores. newVisitor is called once on each goroutine.
func eachChunk(n, elementSize int, newVisitor func() func(lo, hi int, inOrder inOrder)) error {
	length := chunkLength(n, elementSize)
	order := sequence{waiting: map[int]waitingStep{}, failed: make(chan struct{})}
	var tickets atomic.Int64 // Chunks are begun in order, so a task waits only for others that are running.
	return inParallel((n+length-1)/length, func() func(lo, hi int) {
		visit, done := newVisitor(), make(chan struct{}, 1)
		return func(lo, hi int) {
			returned := false
			defer func() {
				if !returned {
					order.fail()
				}
			}()
			for ; lo < hi && !order.hasFailed.Load(); lo++ {
				chunk := int(tickets.Add(1) - 1)
				visit(chunk*length, min(n, (chunk+1)*length), func(step func()) bool { return order.run(chunk, waitingStep{step, done}) })
			}
			returned = true
		}
	})
}

// sequence runs the steps of the chunks in order. Whoever brings the next one also runs those that wait behind it, so that no
// step waits for its own goroutine to wake.
type sequence struct {
	mu      sync.Mutex
	next    int
	waiting map[int]waitingStep

	hasFailed atomic.Bool
	failed    chan struct{}
}

type waitingStep struct {
	run  func()
	done chan struct{}
}

func (s *sequence) fail() {
	if s.hasFailed.CompareAndSwap(false, true) {
		close(s.failed)
	}
}

// spinUntil tries for a short time, since waking a thread that had gone to sleep would take as long as a chunk does.
func spinUntil(succeeds func() bool) bool {
	const spinTime = 200 * time.Microsecond
	if succeeds() {
		return true
	}
	for start := time.Now(); time.Since(start) < spinTime; {
		if succeeds() {
			return true
		}
	}
	return false
}

// run reports whether the step has run.
func (s *sequence) run(chunk int, step waitingStep) bool {
	s.advance(chunk, step)
	spinUntil(func() bool { return len(step.done) > 0 })
	select {
	case <-step.done:
		return true
	case <-s.failed:
		return false
	}
}

func (s *sequence) advance(chunk int, step waitingStep) {
	if !spinUntil(s.mu.TryLock) {
		s.mu.Lock()
	}
	defer s.mu.Unlock()
	s.waiting[chunk] = step
	for step, ok := s.waiting[s.next]; ok; step, ok = s.waiting[s.next] {
		delete(s.waiting, s.next)
		step.run()
		s.next++
		step.done <- struct{}{}
	}
}
