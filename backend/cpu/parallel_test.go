package cpu

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/callstack"
	"github.com/warpvec/warpvec/internal/errs"
)

func TestEachIndexIsVisitedOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	for _, n := range []int{0, 1, 6, 7 * sharesPerCore, 7*sharesPerCore + 1, 100_003} {
		visits := make([]atomic.Int32, n)
		require.NoError(t, eachInParallel(n, func(i int) { visits[i].Add(1) }))
		for i := range visits {
			require.Equal(t, int32(1), visits[i].Load(), "index %d of %d", i, n)
		}
	}
}

// The tasks wait for each other, so the test hangs unless they all run at once.
func TestEveryCoreGetsATask(t *testing.T) {
	for _, cores := range []int{2, 7, 16} {
		previous := runtime.GOMAXPROCS(cores)
		var all sync.WaitGroup
		all.Add(cores)
		require.NoError(t, eachInParallel(cores, func(int) {
			all.Done()
			all.Wait()
		}))
		runtime.GOMAXPROCS(previous)
	}
}

// asCaller puts a frame on the stack by which isCaller tells the calling goroutine from the helpers.
//
//go:noinline
func asCaller(f func()) { f() }

func isCaller() bool {
	return slices.ContainsFunc(slices.Collect(callstack.Frames()), func(frame runtime.Frame) bool {
		return strings.HasSuffix(frame.Function, ".asCaller")
	})
}

func TestGoexitOnAHelperFailsTheCall(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var both sync.WaitGroup
	both.Add(2)
	asCaller(func() {
		require.ErrorIs(t, eachInParallel(2, func(int) {
			both.Done()
			both.Wait()
			if !isCaller() {
				runtime.Goexit()
			}
		}), errs.Panic)
	})
}

func TestGoexitOnTheCallerWaitsForTheHelpers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var (
		both   sync.WaitGroup
		helped atomic.Bool
	)
	both.Add(2)
	helpedAtExit := make(chan bool)
	go asCaller(func() {
		defer func() { helpedAtExit <- helped.Load() }()
		_ = eachInParallel(2, func(int) {
			both.Done()
			both.Wait()
			if isCaller() {
				runtime.Goexit()
			}
			for range 10_000 { // This gives the caller time to leave, should it fail to wait.
				runtime.Gosched()
			}
			helped.Store(true)
		})
	})
	require.True(t, <-helpedAtExit)
}
