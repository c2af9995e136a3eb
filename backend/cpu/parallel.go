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
	// sharesPerCore balances cores against uneven operators.
	sharesPerCore = 16
)

// inParallel covers [0, n) with calls to the workers that newWorker makes, one for each goroutine. An
// operator's panic or Goexit stops it early, with an error.
func inParallel(n int, newWorker func() func(lo, hi int)) error {
	cores := runtime.GOMAXPROCS(0)
	share := max(1, n/(cores*sharesPerCore))
	var (
		next    atomic.Uint64 // Unsigned, so that claims past the end cannot overflow.
		failure atomic.Pointer[error]
		helpers sync.WaitGroup
	)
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
	// Helpers recruit each other, so that few wake if the work is soon gone.
	var labels []callstack.Label // The caller's, since whatever waits for it waits for them too.
	var recruit func(count int)
	recruit = func(count int) {
		if count > 0 && next.Load() < uint64(n) {
			helpers.Go(func() {
				recruit(count / 2)
				recruit((count - 1) / 2)
				callstack.WithAll(labels, func() { runOperators(fail, func() { finish(newWorker()) }) })
			})
		}
	}

	defer helpers.Wait() // For when an operator ends this goroutine.
	runOperators(fail, func() {
		work, start := newWorker(), time.Now()
		for size := 1; n > cores*sharesPerCore && time.Since(start) < soloTime; size = min(4*size, n) {
			if !claim(size, work) {
				return
			}
		}
		if count := min(cores, n) - 1; count > 0 {
			labels = callstack.Labels()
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
