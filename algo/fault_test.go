package algo_test

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func reciprocal(x int) int { return 60 / x }

// reciprocalPlace returns the file and line of reciprocal, which it finds by counting back from its own.
func reciprocalPlace() string {
	_, _, line, _ := runtime.Caller(0)
	return fmt.Sprintf("fault_test.go:%d", line-4)
}

func TestAPanicIsAnErrorThatFollowsTheData(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		src, all := rig.Vector(t, dev, 1, 0, 3), rig.Zeros[int](t, dev, 5)
		dst, derived, looked := all.Slice(0, 3), rig.Zeros[int](t, dev, 3), rig.Zeros[int](t, dev, 3)

		err := algo.Transform(dev, dst, src, reciprocal)
		require.NoError(t, algo.MergeSortCopy(dev, derived, dst, ops.Less))
		require.NoError(t, algo.Transform(dev, looked, iter.Counting(0, 3), ops.Bind(derived.Span(), lookUp)))
		clone, cloneErr := looked.Clone()
		require.NoError(t, cloneErr)
		for _, v := range []*device.Vector[int]{dst, all, derived, looked, clone} {
			assert.ErrorIs(t, readError(v), ops.ErrPanic)
		}

		syncErr := dev.Sync()
		require.True(t, (err == nil) != (syncErr == nil), "one of the call and Sync reports it")
		err = cmp.Or(err, syncErr)
		assert.ErrorIs(t, err, ops.ErrPanic)
		assert.ErrorContains(t, err, reciprocalPlace())
		assert.ErrorContains(t, err, "divide by zero")
		require.NoError(t, dev.Sync())

		assert.Equal(t, []int{1, 0, 3}, rig.Read(t, src))
		assert.Equal(t, []int{0, 0}, rig.Read(t, all.Slice(3, 5)))
		require.NoError(t, algo.Transform(dev, dst, dst, ops.Negate))
		require.NoError(t, dst.Set(0, 7))
		assert.ErrorIs(t, readError(dst), ops.ErrPanic)
		require.NoError(t, algo.Transform(dev, iter.Reverse(dst), src, ops.Negate))
		assert.Equal(t, []int{-3, 0, -1, 0, 0}, rig.Read(t, all))
	})
}

func TestAPartialWriteOverAFailureSaysThatItDidNotRun(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, values, indices := rig.Zeros[int](t, dev, 3), iter.Counting(7, 3), iter.Counting(0, 3)
		scatter := func(ex device.Executor) error { return algo.Scatter(ex, v, values, indices) }
		graph, err := dev.Record(scatter)
		require.NoError(t, err)
		for name, retry := range map[string]func(device.Executor) error{
			"Scatter": scatter,
			"a graph": graph.Run,
			"CopyRanges": func(ex device.Executor) error {
				return algo.CopyRanges(ex, v, values, indices, indices, iter.Constant(1, 3))
			},
			"a Span": func(ex device.Executor) error {
				return algo.For(ex, 3, ops.BindFor(v.Span(), func(s device.Span[int], i int) { s.Set(i, 7+i) }))
			},
		} {
			require.ErrorIs(t, synced(dev, algo.Transform(dev, v, indices, reciprocal)), ops.ErrPanic)
			err := retry(dev)
			assert.ErrorIs(t, err, ops.ErrPanic, name)
			assert.ErrorContains(t, err, "overwrite the elements whole", name)
			require.NoError(t, dev.Sync(), name)
			require.NoError(t, algo.Fill(dev, v, 0), name)
			require.NoError(t, retry(dev), name)
			assert.Equal(t, []int{7, 8, 9}, rig.Read(t, v), name)
		}
	})
}

func TestPanicsAnywhereInACall(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n = 100_000
		withZero, beyond := iter.Counting(-n/2, n), iter.Counting(1, n)
		type call = func(v *device.Vector[int]) error
		for want, calls := range map[error][]call{
			ops.ErrPanic: {
				func(v *device.Vector[int]) error { return algo.Transform(dev, v, iter.Map(withZero, reciprocal), same) },
				func(v *device.Vector[int]) error {
					return algo.Transform(dev, iter.MapOutput(v, reciprocal), withZero, same)
				},
				func(v *device.Vector[int]) error {
					return algo.MergeSortCopy(dev, v, withZero, func(a, b int) bool { return reciprocal(a) < reciprocal(b) })
				},
				func(v *device.Vector[int]) error {
					return algo.MergeSortCopy(dev, iter.MapOutput(v, reciprocal), withZero, ops.Less)
				},
				func(v *device.Vector[int]) error {
					return algo.For(dev, n, ops.BindFor(v.Span(), func(s device.Span[int], i int) { s.Set(i+1, i) }))
				},
			},
			device.ErrOutOfRange: {
				func(v *device.Vector[int]) error {
					return algo.Transform(dev, v, iter.Permute(beyond, beyond), reciprocal)
				},
				func(v *device.Vector[int]) error { return algo.Transform(dev, iter.Permute(v, withZero), beyond, same) },
				func(v *device.Vector[int]) error { return algo.MergeSort(dev, iter.Permute(v, beyond), ops.Less) },
			},
		} {
			for i, call := range calls {
				v := rig.Zeros[int](t, dev, n)
				assert.ErrorIs(t, synced(dev, call(v)), want, "call %d", i)
				assert.ErrorIs(t, readError(v), want, "call %d", i)
			}
		}
	})
}

func TestAFaultOutlastsManyCallsWithoutSync(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		bad, good := rig.Vector(t, dev, 0), rig.Vector(t, dev, 5)
		err := algo.Transform(dev, bad, bad, reciprocal)
		for range 3*queue.FaultSlots + 1 {
			require.NoError(t, algo.Transform(dev, good, good, reciprocal))
		}
		assert.ErrorIs(t, synced(dev, err), ops.ErrPanic)
		assert.ErrorIs(t, readError(bad), ops.ErrPanic)
		assert.Equal(t, []int{12}, rig.Read(t, good))
	})
}

func TestGoroutinesShareADevice(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		var group sync.WaitGroup
		for id := range 16 {
			group.Go(func() {
				const n = 5000
				v, err := device.New[int](dev, n)
				assert.NoError(t, err)
				assert.NoError(t, algo.Transform(dev, v, iter.Shuffle(n, uint64(id)), ops.Bind(id, ops.Plus[int])))
				assert.NoError(t, algo.MergeSort(dev, v, ops.Less))
				sorted, err := v.Clone()
				assert.NoError(t, err)
				assert.NoError(t, v.Close(), "closing waits for queued work")
				runtime.GC()
				got, err := sorted.ToSlice()
				if assert.NoError(t, err) {
					assert.True(t, slices.IsSorted(got) && got[0] == id && len(slices.Compact(got)) == n)
				}
			})
		}
		group.Wait()
	})
}
