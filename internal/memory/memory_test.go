package memory

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

const length = 40

func randomRegion(random *rand.Rand, b *Buffer) (Region, []int) {
	first, step := random.IntN(length), (1+random.IntN(6))*(1-2*random.IntN(2))
	var positions []int
	for p, limit := first, random.IntN(length); p >= 0 && p < length && len(positions) < limit; p += step {
		positions = append(positions, p)
	}
	return Region{b, Whole(length).Narrow(Window{first, step, len(positions)})}, positions
}

func TestOverlapsIsExact(t *testing.T) {
	random, buffer := rand.New(rand.NewPCG(1, 1)), new(Buffer)
	for range 20_000 {
		a, as := randomRegion(random, buffer)
		b, bs := randomRegion(random, buffer)
		shared := slices.ContainsFunc(as, func(p int) bool { return slices.Contains(bs, p) })
		require.Equal(t, shared, a.Overlaps(b), "%v and %v", a.Window, b.Window)
		require.False(t, a.Overlaps(Region{new(Buffer), a.Window}))
	}
}

// A failed element always reads as failed. A good one reads as good, unless a strided write repaired it.
func TestDoubtsFollowWrites(t *testing.T) {
	random, failure := rand.New(rand.NewPCG(2, 2)), Failed(errors.New("failed"))
	for range 2000 {
		buffer := new(Buffer)
		var failed, mayReadAsFailed [length]bool
		for range 6 {
			r, positions := randomRegion(random, buffer)
			outcome := []*Outcome{nil, failure}[random.IntN(2)]
			r.Overwritten(outcome)
			for _, p := range positions {
				failed[p] = outcome != nil
				mayReadAsFailed[p] = failed[p] || mayReadAsFailed[p] && r.ascending().Step > 1
			}
		}
		for p := range length {
			readsAsFailed := FirstFailure(Region{buffer, Window{p, 1, 1}}.AppendDoubts(nil)) != nil
			require.True(t, readsAsFailed || !failed[p])
			require.True(t, !readsAsFailed || mayReadAsFailed[p])
		}
	}
}

func TestSettlingReportsCausesOnce(t *testing.T) {
	cause, consequence := errors.New("cause"), errors.New("consequence")
	var ledger Ledger
	first := ledger.Open(nil)
	derived := ledger.Open([]*Outcome{first})
	good, repeated := ledger.Open(nil), ledger.Open(nil)
	ledger.Settle(map[int]error{0: cause, 1: consequence, 3: errors.New("cause")})

	require.Equal(t, cause, derived.err)
	require.NoError(t, good.err)
	require.Error(t, repeated.err)
	require.Zero(t, ledger.Pending())
	require.EqualError(t, ledger.Report(), "cause")
	require.NoError(t, ledger.Report())
}
