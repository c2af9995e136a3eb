package queue

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/memory"
)

// A failed element always reads as failed. A good one reads as good, unless a strided write repaired it.
func TestTaintsFollowWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	failure := new(stream).failure(errors.New("failed"))
	for range 2000 {
		var ts taints
		var failed, mayReadAsFailed [bufferLength]bool
		for range 6 {
			w, positions := randomWindow(random)
			result := []*outcome{nil, failure}[random.IntN(2)]
			ts.overwrite(w, result)
			for _, p := range positions {
				failed[p] = result != nil
				mayReadAsFailed[p] = failed[p] || mayReadAsFailed[p] && w.Ascending().Step > 1
			}
		}
		for p := range bufferLength {
			readsAsFailed := firstFailure(ts.appendOutcomes(nil, window(p, 1, 1))) != nil
			require.True(t, readsAsFailed || !failed[p])
			require.True(t, !readsAsFailed || mayReadAsFailed[p])
		}
	}
}

// A scan of all the taints for each access would take minutes here.
func TestManyFailedSlices(t *testing.T) {
	const n = 100_000
	for name, slice := range map[string]func(i int) memory.Window{
		"rows":           func(i int) memory.Window { return window(3*i, 1, 3) },
		"rows backwards": func(i int) memory.Window { return window(3*(n-1-i), 1, 3) },
		"columns":        func(i int) memory.Window { return window(i, n, 3) },
	} {
		var ts taints
		var s stream
		for i := range n {
			ts.overwrite(slice(i), s.failure(errors.New("failed")))
		}
		for i := range n {
			require.Len(t, ts.appendOutcomes(nil, memory.Whole(3*n)), 1, name)
			require.Len(t, ts.appendOutcomes(nil, slice(i)), 1, name)
			ts.overwrite(slice(i), nil)
		}
		require.Zero(t, ts.count, name)
	}
}
