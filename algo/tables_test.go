package algo_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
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

func groupingError[K, V any](_ *device.Vector[K], _ *device.Vector[V], err error) error { return err }

func bytesInUse(t *testing.T, dev *device.Device) int64 {
	t.Helper()
	m, err := dev.Memory()
	require.NoError(t, err)
	return m.InUse
}

func TestEverydayCallsAndTablesRefuseBadArguments(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, w, one := rig.Vector(t, dev, 0, 1, 2, 3), rig.Vector(t, dev, 3, 2, 1, 0), rig.Vector(t, dev, 0)
		offsets, closed, small := rig.Vector(t, dev, 0, 4), rig.Vector(t, dev, 1), rig.Zeros[int8](t, dev, 129)
		require.NoError(t, closed.Close())
		before := bytesInUse(t, dev)
		for want, got := range map[error][]error{
			device.ErrArgument: {
				failureOf(algo.Collect(dev, iter.Take(v, -1))), failureOf(algo.Collect[int](dev, nil)), failureOf(algo.Filter(dev, v, nil)),
				failureOf(algo.CollectTopK(dev, v, -1, ops.Less)), algo.SortBy[int, int](dev, v, nil), algo.Reverse[int](dev, nil),
				algo.SegmentedTopK(dev, one, v, offsets, -1, ops.Less), algo.ReduceByIndex(dev, one, v, w, nil),
				groupingError(algo.GroupBy(dev, v, w, nil)), groupingError(algo.GroupBy(nil, v, w, ops.Plus)),
				failureOf(algo.Distinct[int](dev, nil)), groupingError(algo.Join(dev, v, nil)), groupingError(algo.LeftJoin(nil, v, w)),
			},
			device.ErrLength: {
				algo.Swap(dev, v, one), algo.SelectInto(dev, v, offsets, w, isPositive), algo.ArgSort(dev, one, v),
				algo.SegmentedInclusiveScan(dev, v, w, one.Slice(0, 0), ops.Plus), algo.SegmentedTopK(dev, one, v, offsets, 2, ops.Less),
				algo.ReduceByIndex(dev, v, w, one, ops.Plus), groupingError(algo.GroupBy(dev, v, one, ops.Plus)),
			},
			device.ErrAliasing: {
				algo.Swap(dev, v.Slice(0, 2), v.Slice(1, 3)), algo.SelectInto(dev, v, v.Slice(3, 4), w, isPositive),
				algo.ReduceByIndex(dev, v, v, w, ops.Plus), algo.SegmentedTopK(dev, v.Slice(0, 1), v, offsets, 1, ops.Less),
			},
			device.ErrReadOnly: {algo.Copy(dev, iter.PermuteOr(v, w, 0), v), algo.Reverse(dev, iter.Counting(0, 4))},
			device.ErrTooLarge: {algo.ArgSort(dev, small, iter.Counting(0, 129))},
			device.ErrClosed: {
				failureOf(algo.Collect(dev, closed)), failureOf(algo.Distinct(dev, closed)), groupingError(algo.Join(dev, closed, v)),
			},
		} {
			for i, err := range got {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		assert.Equal(t, []int{0, 1, 2, 3}, rig.Read(t, v))
		assert.Equal(t, before, bytesInUse(t, dev))
		runtime.KeepAlive([]any{w, one, offsets, small})
		assert.EqualError(t, failureOf(algo.Filter(dev, v, nil)), "algo.Filter: invalid argument: nil operator")
	})
}

func TestBadIndicesAndOffsetsFailTheCall(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		values := rig.Vector(t, dev, 1, 2, 3)
		for _, groups := range []int{0, 3, 100, 100_000} {
			for _, bad := range []int{-1, groups, 1 << 32} {
				err := algo.ReduceByIndex(dev, rig.Zeros[int](t, dev, groups), rig.Vector(t, dev, 0, bad, 0), values, ops.Plus)
				assert.ErrorIs(t, synced(dev, err), device.ErrOutOfRange, "index %d of %d", bad, groups)
			}
		}
		for _, bad := range []int{-2, 3} {
			err := algo.Copy(dev, rig.Zeros[int](t, dev, 1), iter.PermuteOr(values, rig.Vector(t, dev, bad), 0))
			assert.ErrorIs(t, synced(dev, err), device.ErrOutOfRange)
		}
		for _, bad := range [][]int{{0, 4}, {-1, 2}, {0, 2, 1, 3}, {4}} {
			offsets, segments := rig.Vector(t, dev, bad...), len(bad)-1
			wide := rig.Zeros[[40]int](t, dev, 3)
			for _, err := range []error{
				synced(dev, algo.SegmentedInclusiveScan(dev, rig.Zeros[int](t, dev, 3), values, offsets, ops.Plus)),
				synced(dev, algo.SegmentedInclusiveScan(dev, wide, wide, offsets, func(a, _ [40]int) [40]int { return a })),
				synced(dev, algo.SegmentedTopK(dev, rig.Zeros[int](t, dev, segments), values, offsets, 1, ops.Less)),
			} {
				assert.ErrorIs(t, err, device.ErrOutOfRange, "%v", bad)
			}
		}
	})
}

func TestAPanicInGroupByLeavesNoMemory(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, n := range []int{100, 1 << 18} {
			_, _, err := algo.GroupBy(dev, iter.Constant(1, n), iter.Constant(0, n), ops.Divides)
			assert.ErrorIs(t, err, ops.ErrPanic)
			_ = dev.Sync() // A GPU may report the panic here too.
			assert.Zero(t, bytesInUse(t, dev))
		}
	})
}

func TestAJoinThatCannotFitIsRefusedWithItsSize(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		_, _, err := algo.Join(dev, iter.Constant(7, 1_000_000), iter.Constant(7, 1_000_000))
		assert.ErrorIs(t, err, device.ErrOutOfMemory)
		assert.ErrorContains(t, err, "1000000000000 pairs")
		assert.Zero(t, bytesInUse(t, dev))
	})
}

// Under each limit a call either fails cleanly or gives its whole answer.
func TestTablesUnderAMemoryLimit(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		keys := iter.Tabulate(3000, func(i int) [2]int32 { return [2]int32{int32(i / 2)} })
		failures, successes := 0, 0
		for limit := int64(1 << 10); limit < 4<<20; limit += limit / 3 {
			require.NoError(t, dev.SetMemoryLimit(limit))
			l, r, joinErr := algo.Join(dev, keys, keys)
			distinct, distinctErr := algo.Distinct(dev, keys)
			for got, err := range map[[2]int]error{{l.Len(), 6000}: joinErr, {distinct.Len(), 1500}: distinctErr} {
				if err == nil {
					assert.Equal(t, got[1], got[0])
					successes++
				} else {
					assert.ErrorIs(t, err, device.ErrOutOfMemory)
					failures++
				}
			}
			require.NoError(t, errors.Join(l.Close(), r.Close(), distinct.Close()))
			require.Zero(t, bytesInUse(t, dev))
		}
		assert.Positive(t, failures)
		assert.Positive(t, successes)
	})
}

func TestCallsThatDoNotWaitAreRecorded(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, kept, count := rig.Vector(t, dev, 0, 0, 0), rig.Zeros[int](t, dev, 3), rig.Zeros[int](t, dev, 1)
		order, sums, many := rig.Zeros[int](t, dev, 3), rig.Zeros[int](t, dev, 3), rig.Zeros[int](t, dev, 100_000)
		offsets, best := rig.Vector(t, dev, 0, 3), rig.Zeros[int](t, dev, 1)
		graph, err := dev.Record(func(ex device.Executor) error {
			return errors.Join(
				algo.SelectInto(ex, kept, count, v, isPositive), algo.ArgSort(ex, order, v), algo.ReduceByIndex(ex, sums, order, v, ops.Plus),
				algo.ReduceByIndex(ex, many, order, v, ops.Plus), algo.SegmentedTopK(ex, best, v, offsets, 1, ops.Greater),
				algo.SortBy(ex, v, ops.Negate), algo.SegmentedInclusiveScan(ex, v, v, offsets, ops.Plus))
		})
		require.NoError(t, err)
		for range 2 {
			require.NoError(t, v.CopyFrom([]int{5, -1, 7}))
			require.NoError(t, graph.Run(dev))
		}
		for got, want := range map[*device.Vector[int]][]int{
			kept: {5, 7, 0}, count: {2}, order: {1, 0, 2}, sums: {-2, 10, 14}, many.Slice(0, 3): {-2, 10, 14}, best: {7}, v: {7, 12, 11},
		} {
			assert.Equal(t, want, rig.Read(t, got))
		}
		_, err = dev.Record(func(ex device.Executor) error { return failureOf(algo.Distinct(ex, v)) })
		assert.ErrorIs(t, err, device.ErrNotRecordable)
	})
}

// With as many groups as values, each core of the CPU keeps one part of the groups.
func TestReduceByIndexOnCoresThatDivideTheGroups(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	const n = 200_003
	dev := rig.CPU(t)
	groups, want := make([]int32, n), make([]int, n)
	for i := range groups {
		groups[i] = int32(ops.Random{}.IntN(i, n))
		want[groups[i]] += i
	}
	sums, indices := rig.Zeros[int](t, dev, n), rig.Vector(t, dev, groups...)
	require.NoError(t, algo.ReduceByIndex(dev, sums, indices, iter.Counting(0, n), ops.Plus))
	assert.Equal(t, want, rig.Read(t, sums))

	for _, bad := range []int32{-1, n} {
		require.NoError(t, indices.Set(n/2, bad))
		err := algo.ReduceByIndex(dev, rig.Zeros[int](t, dev, n), indices, iter.Counting(0, n), ops.Plus)
		require.ErrorIs(t, err, device.ErrOutOfRange)
		assert.ErrorContains(t, err, fmt.Sprint("index ", bad, " "))
	}
}

func TestReduceByIndexSumsFloatsAccurately(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n = 1 << 24
		sums := rig.Zeros[float32](t, dev, 2)
		require.NoError(t, algo.ReduceByIndex(dev, sums, iter.Constant(1, n), iter.Constant[float32](0.1, n), ops.Plus))
		assert.InEpsilon(t, 0.1*n, rig.Read(t, sums)[1], 1e-4)
	})
}

func TestTablesPastUint32(t *testing.T) {
	dev := hugeGPU(t, force.Paths{})
	keys, ones := iter.Tabulate(pastUint32, byteAt), iter.Constant(1, pastUint32)
	distinct, counts, err := algo.GroupBy(dev, keys, ones, ops.Plus)
	require.NoError(t, err)
	require.NoError(t, algo.SortByKey(dev, distinct, counts))
	for key, count := range rig.Read(t, counts) {
		require.Equal(t, (pastUint32+250-key)/251, count)
	}
	assert.Equal(t, 251, counts.Len())

	v := rig.Zeros[uint8](t, dev, pastUint32)
	offsets := rig.Vector(t, dev, 0, math.MaxUint32+9, pastUint32)
	require.NoError(t, algo.SegmentedExclusiveScan(dev, v, iter.Constant[uint8](1, pastUint32), offsets, 0, ops.Plus))
	requireEqual(t, dev, v, func(i int) uint8 { return uint8(i % (math.MaxUint32 + 9)) })
}
