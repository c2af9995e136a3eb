package algo_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// These tests cover what the property tests of the reductions, scans and selections leave out.

func TestReductionsScansAndSelectionsRefuseBadArguments(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, w, u := rig.Vector(t, dev, 3, 2, 1, 0), rig.Vector(t, dev, 0, 1, 2, 3), rig.Zeros[int](t, dev, 4)
		short, closed := w.Slice(0, 3), rig.Zeros[int](t, dev, 3)
		require.NoError(t, closed.Close())
		plus := ops.Plus[int]
		equal := ops.Equal[int]
		const endless = 1 << 50

		for want, errs := range map[error][]error{
			device.ErrArgument: {
				failureOf(algo.Reduce(dev, w, 0, nil)), failureOf(algo.Count(dev, w, nil)), failureOf(algo.ArgMax(dev, w, nil)),
				failureOf(algo.ArgMin(dev, nil, ops.Less[int])), failureOf(algo.Find(dev, w, nil)),
				failureOf(algo.IsSorted(dev, w, nil)), failureOf(algo.Equal(dev, w, nil)), failureOf(algo.Select(dev, v, w, nil)),
				failureOf2(algo.Partition3(dev, v, w, isPositive, nil)), failureOf(algo.Unique(nil, v, w, equal)),
				algo.InclusiveScanByKey(dev, v, w, v, nil, plus), algo.InclusiveScanByKey(dev, v, nil, v, equal, plus),
				failureOf(algo.ReduceByKey(dev, v, u, w, w, equal, nil)), algo.ArgMinInto(dev, nil, w, ops.Less),
			},
			device.ErrLength: {
				algo.InclusiveScan(dev, v, short, plus), algo.ExclusiveScanByKey(dev, v, short, v, 0, equal, plus),
				algo.ReduceInto(dev, v, w, 0, plus), algo.CountInto(dev, v.Slice(0, 0), w, isPositive),
				algo.SegmentedReduce(dev, v, w, w, 0, plus), algo.SegmentedReduce(dev, v.Slice(0, 0), w, w.Slice(0, 0), 0, plus),
				failureOf(algo.SelectFlagged(dev, v, w, iter.Constant(true, 5))), failureOf(algo.Partition(dev, v, short, isPositive)),
				failureOf(algo.UniqueByKey(dev, v, u, w, short, equal)),
			},
			device.ErrAliasing: {
				algo.InclusiveScan(dev, v, iter.Reverse(v), plus), algo.InclusiveScanByKey(dev, v, v, w, equal, plus),
				algo.ReduceInto(dev, v.Slice(0, 1), v, 0, plus), algo.SegmentedReduce(dev, v.Slice(0, 3), v, w, 0, plus),
				failureOf(algo.Select(dev, v.Slice(1, 4), v, isPositive)), failureOf(algo.Split(dev, v, v, w, isPositive)),
				failureOf(algo.RunLengthEncode(dev, v, v, w)),
			},
			device.ErrReadOnly: {
				failureOf(algo.Select(dev, iter.Counting(0, 4), w, isPositive)),
				failureOf(algo.RunLengthEncode(dev, v, iter.Counting(0, 4), w)),
			},
			device.ErrWriteOnly: {
				failureOf(algo.Reduce(dev, iter.Discard[int](4), 0, plus)), failureOf(algo.Equal(dev, w, iter.Discard[int](9))),
			},
			device.ErrClosed: {failureOf(algo.Equal(dev, w, closed)), failureOf(algo.Unique(dev, closed, w, equal))},
		} {
			for i, err := range errs {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		_, err := algo.Select(dev, v, iter.Counting(0, endless), isPositive)
		assert.True(t, errors.Is(err, device.ErrTooLarge) || errors.Is(err, device.ErrOutOfMemory), err)
		assert.Equal(t, []int{3, 2, 1, 0}, rig.Read(t, v))
		assert.Equal(t, []int{0, 0, 0, 0}, rig.Read(t, u))

		same, err := algo.Equal(dev, w, short)
		assert.False(t, same)
		assert.NoError(t, err)
	})
}

func TestAGPUCombinesUpTo2KiB(t *testing.T) {
	dev := rig.GPU(t, force.Paths{})
	type block = [2056 + 8]byte
	v := rig.Zeros[block](t, dev, 3)
	later := func(_, b block) block { return b }
	assert.ErrorIs(t, algo.InclusiveScan(dev, v, v, later), device.ErrTooLarge)
	assert.ErrorIs(t, failureOf(algo.Reduce(dev, v, block{}, later)), device.ErrTooLarge)

	largest := rig.Zeros[[4096]int64](t, dev, 3) // Algorithms that only select elements have no such limit.
	n, err := algo.RunLengthEncode(dev, iter.Discard[[4096]int64](3), iter.Discard[int](3), largest)
	require.NoError(t, err)
	assert.Equal(t, 1, n)
}

func TestACallThatWaitsReturnsItsOwnFault(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n = 50_000
		src, v := iter.Counting(-n/2, n), rig.Zeros[int](t, dev, n)
		large := func(x int) bool { return reciprocal(x) > 60 }
		for i, err := range []error{
			failureOf(algo.Reduce(dev, iter.Map(src, reciprocal), 0, ops.Plus)),
			failureOf(algo.Reduce(dev, src, 0, func(a, b int) int { return reciprocal(min(a, 0) * min(b, 0)) })),
			failureOf(algo.Find(dev, src, large)),
			failureOf(algo.Partition(dev, v, src, large)),
			failureOf(algo.Unique(dev, iter.MapOutput(v, reciprocal), src, ops.Equal)),
			failureOf(algo.Select(dev, v, src, large)),
		} {
			assert.ErrorIs(t, err, ops.ErrPanic, "case %d", i)
			assert.ErrorContains(t, err, reciprocalPlace(), "case %d", i)
		}
		require.NoError(t, dev.Sync())
		assert.ErrorIs(t, failureOf(algo.Count(dev, v, isPositive)), ops.ErrPanic, "v is the output of a failed call")

		kept, err := algo.Select(dev, v, src, func(x int) bool { return x*x == 1 })
		require.NoError(t, err)
		assert.Equal(t, []int{-1, 1}, rig.Read(t, v.Slice(0, kept)))
		assert.ErrorIs(t, readError(v.Slice(kept, kept+1)), ops.ErrPanic, "only the results were overwritten")

		err = synced(dev, algo.InclusiveScan(dev, v, iter.Map(src, reciprocal), ops.Plus))
		assert.ErrorIs(t, err, ops.ErrPanic)
	})
}

// eachTuning runs a test on the CPU, and on the GPU with each way of reducing segments and each size of tile.
func eachTuning(t *testing.T, test func(t *testing.T, dev *device.Device)) {
	t.Helper()
	rig.Both(t, test)
	t.Run("long tiles", func(t *testing.T) { test(t, rig.GPU(t, force.Paths{TuneAsForLength: 1 << 28, Method: 2})) })
}

func TestBadOffsetsFailASegmentedReduce(t *testing.T) {
	eachTuning(t, func(t *testing.T, dev *device.Device) {
		const n = 30_000
		src := rig.Zeros[int](t, dev, n)
		shuffled := rig.Zeros[int](t, dev, n)
		require.NoError(t, algo.Transform(dev, shuffled, iter.Shuffle(n, 1), same))
		for _, offsets := range [][]int{
			{-1, 5}, {0, n + 1}, {5, 4}, {n + 1}, {0, math.MaxInt, n}, {0, math.MinInt, n}, {0, 20_000, 10_000, n},
			{0, 9, 8, 9, n}, append(append([]int{0}, rig.Read(t, shuffled)...), n),
		} {
			dst := rig.Zeros[int](t, dev, len(offsets)-1)
			err := synced(dev, algo.SegmentedReduce(dev, dst, src, rig.Vector(t, dev, offsets...), 0, ops.Plus))
			assert.ErrorIs(t, err, device.ErrOutOfRange, "%v", offsets[:min(5, len(offsets))])
		}
	})
}

func TestARunLengthMustFit(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		counts := rig.Zeros[int8](t, dev, 1)
		for n, want := range map[int]error{127: nil, 128: device.ErrTooLarge, 256*40 + 1: device.ErrTooLarge} {
			assert.ErrorIs(t, failureOf(algo.RunLengthEncode(dev, iter.Discard[int](1), counts, iter.Constant(7, n))), want)
		}
	})
}

// interval stands for the elements from lo up to hi. Its zero value is invalid, which catches a use of padding.
type interval struct{ lo, hi int32 }

func elementAt(i int) interval { return interval{int32(i + 1), int32(i + 2)} }

func joinNeighbours(a, b interval) interval {
	switch {
	case a.lo < 0 && b.lo > 0: // a is the initial value, which may precede any interval.
	case a.hi != b.lo || a.lo >= a.hi || b.lo >= b.hi:
		panic("these are not neighbours")
	}
	return interval{a.lo, b.hi}
}

func TestOnlyNeighboursAreCombined(t *testing.T) {
	eachTuning(t, func(t *testing.T, dev *device.Device) {
		init := interval{-1, 0}
		for _, n := range []int{1, 33, 1793, 70_001} {
			src, dst := iter.Tabulate(n, elementAt), rig.Zeros[interval](t, dev, n)
			keys := iter.Tabulate(n, func(i int) int { return i * i >> 16 })
			offsets := iter.Tabulate(101, ops.Bind(n, func(n, i int) int { return n * i * i / 10_000 }))
			total, err := algo.Reduce(dev, src, init, joinNeighbours)
			require.NoError(t, err)
			require.NoError(t, algo.ExclusiveScan(dev, dst, src, init, joinNeighbours))
			require.NoError(t, algo.ExclusiveScanByKey(dev, dst, keys, src, init, ops.Equal, joinNeighbours))
			require.NoError(t, algo.SegmentedReduce(dev, iter.Discard[interval](100), src, offsets, init, joinNeighbours))
			_, err = algo.ReduceByKey(dev, iter.Discard[int](n), dst, keys, src, ops.Equal, joinNeighbours)
			require.NoError(t, err)
			require.NoError(t, algo.InclusiveScan(dev, dst, src, joinNeighbours))
			require.NoError(t, dev.Sync())
			assert.Equal(t, interval{-1, int32(n + 1)}, total)
			assert.Equal(t, interval{1, int32(n + 1)}, rig.Read(t, dst)[n-1])
		}
	})
}

func TestFloatsRoundTheSameWayEveryTime(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		n := 1 << 18
		if rig.Backend(dev) != nil {
			n = 1 << 24 // Enough tiles that the order in which they finish varies.
		}
		src := rig.Zeros[float32](t, dev, n)
		require.NoError(t, algo.Transform(dev, src, iter.Shuffle(n, 1), func(i int) float32 { return float32(i%1000) / 7 }))
		exact, err := algo.Reduce(dev, iter.Map(src, func(x float32) float64 { return float64(x) }), 0, ops.Plus)
		require.NoError(t, err)
		keys, offsets := iter.Tabulate(n, func(i int) int { return i / 100_000 }), rig.Vector(t, dev, 0, 5, n/3, n)

		for name, into := range map[string]func(dst *device.Vector[float32]) error{
			"scan": func(dst *device.Vector[float32]) error {
				return algo.InclusiveScan(dev, iter.Reverse(dst), src, ops.Plus)
			},
			"reduce": func(dst *device.Vector[float32]) error {
				return algo.ReduceInto(dev, dst.Slice(0, 1), src, 0, ops.Plus)
			},
			"by key": func(dst *device.Vector[float32]) error {
				return failureOf(algo.ReduceByKey(dev, iter.Discard[int](n), dst, keys, src, ops.Equal, ops.Plus))
			},
			"segments": func(dst *device.Vector[float32]) error {
				return algo.SegmentedReduce(dev, dst.Slice(0, 3), src, offsets, 0, ops.Plus)
			},
		} {
			first, again := rig.Zeros[float32](t, dev, n), rig.Zeros[float32](t, dev, n)
			require.NoError(t, into(first))
			for range 8 {
				require.NoError(t, into(again))
				equal, err := algo.Equal(dev, first, again)
				require.NoError(t, err)
				require.True(t, equal, name)
			}
			if name == "scan" || name == "reduce" {
				assert.InEpsilon(t, exact, rig.Read(t, first.Slice(0, 1))[0], 1e-4, name)
			}
		}
	})
}

func TestReductionsScansAndSelectionsWaitForTheirProducer(t *testing.T) {
	type vector = *device.Vector[int32]
	odd := func(x int32) bool { return x&1 == 1 }
	// A call of one tile has no scratch to clear, so its own kernel follows the producer.
	for _, n := range []int{1000, 1 << 20} {
		for name, consume := range map[string]func(dev *device.Device, dst, src vector) error{
			"Reduce": func(dev *device.Device, dst, src vector) error {
				return algo.ReduceInto(dev, dst.Slice(0, 1), src, 0, ops.Plus)
			},
			"Scan":   func(dev *device.Device, dst, src vector) error { return algo.InclusiveScan(dev, dst, src, ops.Plus) },
			"Select": func(dev *device.Device, dst, src vector) error { return failureOf(algo.Select(dev, dst, src, odd)) },
			"Partition": func(dev *device.Device, dst, src vector) error {
				return failureOf(algo.Partition(dev, dst, src, odd))
			},
			"RunLengthEncode": func(dev *device.Device, dst, src vector) error {
				return failureOf(algo.RunLengthEncode(dev, dst, iter.Discard[int](src.Len()), src))
			},
			"SegmentedReduce": func(dev *device.Device, dst, src vector) error {
				segments := src.Len() / 8
				return algo.SegmentedReduce(dev, dst.Slice(0, segments), src, iter.Stride(iter.Counting(0, src.Len()+1), 8), 0, ops.Plus)
			},
			"Find": func(dev *device.Device, dst, src vector) error {
				i, err := algo.Find(dev, src, odd)
				if err != nil {
					return err
				}
				return dst.Set(0, int32(i+2))
			},
		} {
			t.Run(name, func(t *testing.T) {
				waitsForProducer(t, func(dev *device.Device, dst, src vector) error {
					return consume(dev, dst.Slice(0, n), src.Slice(0, n))
				})
			})
		}
	}
}

func TestReductionsScansAndSelectionsPastUint32(t *testing.T) {
	dev := hugeGPU(t, force.Paths{})
	const n, cycles, rest = pastUint32, pastUint32 / 251, pastUint32 % 251
	src, dst := rig.Zeros[uint8](t, dev, n), rig.Zeros[uint8](t, dev, n)
	require.NoError(t, algo.Transform(dev, src, iter.Counting(0, n), byteAt))
	returns := func(want int) func(int, error) {
		return func(got int, err error) {
			t.Helper()
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
	sumBelow := func(i int) int { return i/251*(250*251/2) + i%251*(i%251-1)/2 }
	widened := iter.Map(src, func(x uint8) int { return int(x) })

	returns(sumBelow(n))(algo.Reduce(dev, widened, 0, ops.Plus))
	returns(n - 1)(algo.ArgMax(dev, iter.Counting(0, n), ops.Less))
	returns(n - 2)(algo.Find(dev, iter.Counting(0, n), func(i int) bool { return i >= n-2 }))
	require.NoError(t, algo.ExclusiveScan(dev, dst, src, 0, ops.Plus))
	requireEqual(t, dev, dst, func(i int) uint8 { return uint8(i/251*(250*251/2) + i%251*(i%251-1)/2) })

	returns(n)(algo.Unique(dev, dst, src, ops.Equal))
	requireEqual(t, dev, dst, byteAt)
	const zeros = cycles + min(rest, 1)
	returns(zeros)(algo.Partition(dev, dst, src, func(x uint8) bool { return x == 0 }))
	requireEqual(t, dev, dst.Slice(zeros, n), func(i int) uint8 { return uint8(1 + i%250) })

	sums := rig.Zeros[int](t, dev, 2)
	returns(2)(algo.RunLengthEncode(dev, iter.Discard[bool](2), sums, iter.Tabulate(n, func(i int) bool { return i < 7 })))
	assert.Equal(t, []int{7, n - 7}, rig.Read(t, sums))
	require.NoError(t, algo.SegmentedReduce(dev, sums, widened, rig.Vector(t, dev, 3, n-9, n), 0, ops.Plus))
	assert.Equal(t, []int{sumBelow(n-9) - sumBelow(3), sumBelow(n) - sumBelow(n-9)}, rig.Read(t, sums))
}

// With tiles of 32 elements, the top level of the look-back tree is wider than a warp.
func TestSplitOverVeryManyTiles(t *testing.T) {
	dev := hugeGPU(t, force.Paths{Tile: force.Tile{Threads: 32, Items: 1, Resident: 1}})
	const third = 12 << 25
	first, second := rig.Zeros[int32](t, dev, third), rig.Zeros[int32](t, dev, third)
	m, n, err := algo.Split3(dev, first, second, iter.Discard[int32](third), iter.Counting[int32](0, 3*third),
		func(x int32) bool { return x%3 == 0 },
		func(x int32) bool { return x%3 == 1 })
	require.NoError(t, err)
	require.Equal(t, [2]int{third, third}, [2]int{m, n})
	requireEqual(t, dev, first, func(i int) int32 { return int32(3 * i) })
	requireEqual(t, dev, second, func(i int) int32 { return int32(3*i + 1) })
}
