package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warpvec/warpvec/internal/callstack"
)

const (
	// soloTime is how long the caller works alone. Waking other cores would slow a shorter call.
	soloTime = 20 * time.Microsecond
	// sharesPerCore is how finely work is divided, so that the cores stay busy when some elements cost more than others.
	sharesPerCore = 16
)

// inParallel divides [0, n) into shares, and runs a worker on each. newWorker is called once on each goroutine that
// takes part, so a worker may own readers and buffers. An operator's panic or Goexit stops it early, with an error.
func inParallel(n int, newWorker func() func(lo, hi int)) error {
	cores := runtime.GOMAXPROCS(0)
	share := max(1, n/(cores*sharesPerCore))
	var (
		next    atomic.Uint64 // The first unclaimed index. It is unsigned so that claims past the end cannot overflow.
		failure atomic.Pointer[error]
		helpers sync.WaitGroup
	)
	// claim works on the next size indices, and returns false if there are none left or a worker has failed.
	claim := func(size int, work func(lo, hi int)) bool {
		lo := next.Add(uint64(size)) - uint64(size)
		if lo >= uint64(n) || failure.Load() != nil {
			return false
		}
		work(int(lo), int(lo)+min(size, n-int(lo)))
		return true
	}
	finish := func(work func(lo, hi int)) {
		for claim(share, work) {
			continue
		}
	}
	fail := func(err error) { failure.CompareAndSwap(nil, &err) }
	recruit := func(count int) {
		// Helpers carry the caller's labels, so that deadlock detection knows which call their operators run inside.
		labels := callstack.Labels()
		help := func() {
			if next.Load() < uint64(n) {
				callstack.WithAll(labels, func() { runOperators(fail, func() { finish(newWorker()) }) })
			}
		}
		// The caller starts them all. If helpers started each other, the last would be running three times as late.
		for range count {
			helpers.Go(help)
		}
	}

	defer helpers.Wait() // An operator that calls Goexit on this goroutine skips the Wait below.
	runOperators(fail, func() {
		work := newWorker()
		// The caller starts alone, on shares that grow from one index since the cost of an index is not known.
		start := time.Now()
		for size := 1; n > cores*sharesPerCore && time.Since(start) < soloTime; size = min(4*size, n) {
			if !claim(size, work) {
				return
			}
		}
		if count := min(cores, n) - 1; count > 0 && next.Load() < uint64(n) {
			recruit(count)
		}
		finish(work)
	})
	helpers.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// eachInParallel is inParallel for n tasks that keep no state.
func eachInParallel(n int, task func(i int)) error {
	return inParallel(n, func() func(lo, hi int) {
		return func(lo, hi int) {
			for i := lo; i < hi; i++ {
				task(i)
			}
		}
	})
}

// serially runs work on this goroutine, and turns an operator's panic into an error as inParallel does.
func serially(work func()) error { return eachInParallel(1, func(int) { work() }) }
