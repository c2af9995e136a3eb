package cpu

import "sync/atomic"

// shares divides n elements evenly among count tasks, which run in parallel and whose results are combined in order.
type shares struct{ n, count int }

// sharesOf returns a division that depends on n alone, not on the cores, so that floats round the same way every time.
func sharesOf(n int) shares {
	const minLength, maxCount = 1 << 12, 256
	return shares{n, min(n, max(1, min(n/minLength, maxCount)))}
}

// bounds returns a task's share, which is never empty.
func (s shares) bounds(task int) (lo, hi int) {
	bound := func(task int) int { return task*(s.n/s.count) + min(task, s.n%s.count) }
	return bound(task), bound(task + 1)
}

// each runs all the tasks, in parallel.
func (s shares) each(work func(task, lo, hi int)) error {
	return eachInParallel(s.count, func(task int) {
		lo, hi := s.bounds(task)
		work(task, lo, hi)
	})
}

// inAny runs a test on each share, on all cores, and reports whether it holds for any.
func (s shares) inAny(test func(lo, hi int) bool) (bool, error) {
	var found atomic.Bool
	err := s.each(func(_, lo, hi int) {
		if test(lo, hi) {
			found.Store(true)
		}
	})
	return found.Load(), err
}
