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
	random, failure := rand.New(rand.NewPCG(2, 2)), new(Ledger).Failed(errors.New("failed"))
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
	for _, outcome := range ledger.Pending() {
		outcome.Settle(map[int]error{0: cause, 1: consequence, 3: errors.New("cause")}[outcome.Slot])
	}

	require.Equal(t, cause, derived.err)
	require.NoError(t, good.err)
	require.Error(t, repeated.err)
	require.EqualError(t, ledger.Report(), "cause")
	require.NoError(t, ledger.Report())
}

func TestSkippedCallsAreReportedAwayFromTheirCause(t *testing.T) {
	var a, b Ledger
	cause := errors.New("cause")
	failed := a.Open(nil)
	derived := b.Open([]*Outcome{failed})
	back := a.Open([]*Outcome{derived})
	failed.Settle(cause)
	derived.Settle(nil)
	back.Settle(nil)
	b.Skipped(back)
	require.EqualError(t, a.Report(), "cause")
	require.EqualError(t, b.Report(), "a call was skipped, as its input failed on another stream: cause")
	require.NoError(t, b.Report())
}

// A scan of all the doubts for each access would take minutes here.
func TestManyFailedSlices(t *testing.T) {
	const n = 100_000
	for name, slice := range map[string]func(i int) Window{
		"rows":           func(i int) Window { return Window{3 * i, 1, 3} },
		"rows backwards": func(i int) Window { return Window{3 * (n - 1 - i), 1, 3} },
		"columns":        func(i int) Window { return Window{i, n, 3} },
	} {
		buffer, ledger := new(Buffer), new(Ledger)
		for i := range n {
			Region{buffer, slice(i)}.Overwritten(ledger.Failed(errors.New("failed")))
		}
		for i := range n {
			require.Len(t, Region{buffer, Whole(3 * n)}.AppendDoubts(nil), 1, name)
			require.Len(t, Region{buffer, slice(i)}.AppendDoubts(nil), 1, name)
			Region{buffer, slice(i)}.Overwritten(nil)
		}
		require.False(t, buffer.InDoubt(), name)
	}
}

func TestPendingReachesOtherQueues(t *testing.T) {
	var a, b Ledger
	first, unrelated := b.Open(nil), a.Open(nil)
	second := a.Open([]*Outcome{first})
	third := b.Open([]*Outcome{second})
	fourth := b.Open([]*Outcome{second, third})
	require.Equal(t, []*Outcome{first, second, third, fourth}, b.Pending())
	require.Equal(t, []*Outcome{unrelated, first, second}, a.Pending())
}

// A call follows every conflicting one on another queue, however many uses have been merged.
func TestConflictsAreNeverMissed(t *testing.T) {
	type call struct {
		Point
		Region
		wrote bool
	}
	random := rand.New(rand.NewPCG(3, 3))
	for range 100 {
		buffer, ledgers := &Buffer{Uses: new(Uses)}, make([]Ledger, 3)
		var calls []call
		for range 200 {
			ledger := &ledgers[random.IntN(len(ledgers))]
			r, _ := randomRegion(random, buffer)
			r.Len = min(r.Len, 1+random.IntN(3))
			c := call{Point{ledger, ledger.Queued.Add(1)}, r, random.IntN(3) == 0}
			points := r.AppendConflicts(nil, c.wrote, ledger)
			for _, earlier := range calls {
				covers := func(p Point) bool { return p.Ledger == earlier.Ledger && p.Call >= earlier.Call }
				if earlier.Ledger != ledger && (earlier.wrote || c.wrote) && earlier.Overlaps(r) && !earlier.Ended() &&
					!slices.ContainsFunc(points, covers) {
					t.Fatalf("%v does not follow %v", c, earlier)
				}
			}
			r.Use(c.Point, c.wrote)
			calls = append(calls, c)
			if random.IntN(100) == 0 {
				ledger.EndedUpTo(c.Call)
			}
			require.LessOrEqual(t, len(buffer.Uses.list), len(ledgers)*usesPerQueue)
		}
	}
}

func TestReadersAndDisjointPartsDoNotConflict(t *testing.T) {
	var a, b Ledger
	buffer := &Buffer{Uses: new(Uses)}
	low, high := Region{buffer, Window{0, 1, 5}}, Region{buffer, Window{9, -1, 5}}
	low.Use(Point{&a, 1}, true)
	high.Use(Point{&a, 2}, false)
	require.Empty(t, high.AppendConflicts(nil, false, &b))
	require.Equal(t, []Point{{&a, 1}}, low.AppendConflicts(nil, true, &b))
	require.Equal(t, []Point{{&a, 2}}, high.AppendConflicts(nil, true, &b))
}

func TestCoverageIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	for range 2000 {
		var (
			coverage Coverage
			added    []int
		)
		for range 12 {
			r, positions := randomRegion(random, nil)
			var got []int
			for _, piece := range coverage.Missing(r.Window) {
				for i := range piece.Len {
					got = append(got, piece.At(i))
				}
			}
			want := slices.DeleteFunc(positions, func(p int) bool { return slices.Contains(added, p) })
			slices.Sort(got)
			slices.Sort(want)
			require.True(t, slices.Equal(want, got), "%v without %v: %v", r.Window, coverage, got)
			coverage.Add(r.Window)
			added = append(added, want...)
		}
	}
}
