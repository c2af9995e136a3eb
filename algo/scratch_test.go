package algo_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// allocatedBy returns the bytes that a call allocates, not counting small objects such as the buffers for blocks.
func allocatedBy(call func()) int64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	call()
	runtime.ReadMemStats(&after)
	bytes := after.TotalAlloc - before.TotalAlloc
	for i, class := range after.BySize {
		bytes -= uint64(class.Size) * (class.Mallocs - before.BySize[i].Mallocs)
	}
	return int64(bytes)
}

// The memory limit is raised step by step, so that each call is refused at each of its allocations in turn and must
// leave the data unchanged. Once it succeeds, the device must have counted what it allocated.
func TestTheCPUCountsScratchAndTakesItBeforeWriting(t *testing.T) {
	const n = 1 << 17
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // Go rounds each task's memory up to a page, so keep the tasks few.
	var dev *device.Device
	var a, b *device.Vector[int]
	all, ones := iter.Counting(0, n), iter.Constant(1, n)
	less, equal := ops.Less[int], ops.Equal[int]
	for name, call := range map[string]func() error{
		"MergeSort":      func() error { return algo.MergeSort(dev, iter.Reverse(a), less) },
		"MergeSortCopy":  func() error { return algo.MergeSortCopy(dev, a, b, func(x, y int) bool { return x/2 < y/2 }) },
		"RadixSortByKey": func() error { return algo.RadixSortByKey(dev, a, iter.Reverse(b)) },
		"SegmentedSort":  func() error { return algo.SegmentedSort(dev, a, iter.Stride(all, 2), less) },
		"TopK":           func() error { return algo.TopK(dev, a.Slice(0, n/16), b, less) },
		"SetUnion":       func() error { return failureOf(algo.SetUnion(dev, a, all, all, less)) },
		"HistogramRange": func() error { return algo.HistogramRange(dev, a, b, iter.Counting(0, n+1)) },
		"CopyRanges":     func() error { return algo.CopyRanges(dev, a, ones, all, all, ones) },
		"Decode":         func() error { return failureOf(algo.RunLengthDecode(dev, a, all, ones)) },
		"Encode":         func() error { return failureOf(algo.RunLengthEncode(dev, a, b, a)) },
		"Unique":         func() error { return failureOf(algo.Unique(dev, a, a, equal)) },
		"Partition":      func() error { return failureOf(algo.Partition(dev, a, a, isPositive)) },
		"ReduceByKey":    func() error { return failureOf(algo.ReduceByKey(dev, a, b, a, b, equal, ops.Plus)) },
		"ScanByKey":      func() error { return algo.ExclusiveScanByKey(dev, a, b, a, 0, equal, ops.Plus) },
		"Segments":       func() error { return algo.SegmentedReduce(dev, a, ones, iter.Counting(0, n+1), 0, ops.Plus) },
	} {
		t.Run(name, func(t *testing.T) {
			dev = rig.CPU(t)
			a, b = rig.Zeros[int](t, dev, n), rig.Zeros[int](t, dev, n)
			require.NoError(t, algo.Copy(dev, a, iter.Shuffle(n, 1)))
			require.NoError(t, algo.Copy(dev, b, iter.Shuffle(n, 2)))
			wantA, wantB := rig.Read(t, a), rig.Read(t, b)

			const vectors = 2 * 8 * n
			var err error
			var counted, taken int64
			for {
				require.NoError(t, dev.SetMemoryLimit(vectors+counted))
				taken = allocatedBy(func() { err = call() })
				sizes, refused := errors.AsType[*device.OutOfMemoryError](err)
				if !refused {
					break
				}
				require.True(t, slices.Equal(wantA, rig.Read(t, a)) && slices.Equal(wantB, rig.Read(t, b)), "data changed")
				counted += sizes.Requested - sizes.Available
			}
			require.NoError(t, err)
			assert.GreaterOrEqual(t, counted, int64(n))
			assert.InDelta(t, counted, taken, 4*n) // The margin of half a vector allows for the lists of tasks.
			stats, err := dev.Memory()
			require.NoError(t, err)
			assert.Equal(t, [2]int64{vectors, vectors + counted}, [2]int64{stats.InUse, stats.Peak})
		})
	}
}
