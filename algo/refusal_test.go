package algo_test

import (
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

func TestRefusalsChangeNothing(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, w := rig.Vector(t, dev, 3, 2, 1, 0), rig.Vector(t, dev, 0, 1, 2, 3)
		foreign, closed := rig.Zeros[int](t, rig.CPU(t), 4), rig.Zeros[int](t, dev, 4)
		closedSpan := closed.Span()
		require.NoError(t, closed.Close())
		into := func(dst iter.Range[int]) error { return algo.Transform(dev, dst, w, ops.Negate) }
		from := func(src iter.Range[int]) error { return algo.Transform(dev, v, src, ops.Negate) }
		pairs := iter.Constant(iter.Pair[int, int]{}, 4)
		const endless = 1 << 39

		for want, errs := range map[error][]error{
			device.ErrArgument: {
				from(nil), into((*device.Vector[int])(nil)), from(iter.Stride(w, 0)), from(iter.Counting(0, -1)),
				into(iter.Discard[int](-1)), from(iter.Shuffle(-1, 0)), from(iter.Map[int, int](w, nil)),
				into(iter.MapOutput[int](v, nil)), into(iter.MapReadWrite(v, same, nil)), into(iter.TabulateOutput[int](4, nil)),
				from(iter.Reverse(iter.Map(iter.Permute(w, iter.Stride(w, -1)), same))),
				algo.Transform[int, int](dev, v, w, nil), algo.Transform(nil, v, w, same), algo.MergeSortFunc(dev, v, nil),
				algo.MergeSortByKey(dev, v, w, nil), algo.For(dev, -1, func(int) {}), algo.For(dev, 1, nil),
				algo.Transform(dev, v, w, ops.Bind[int, int, int](1, nil)), algo.For(dev, 1, ops.BindFor[int, int](1, nil)),
				algo.MergeSort(dev, v, ops.Bind2[int, int, int, bool](1, nil)),
				algo.Transform3(dev, v, w, w, w, ops.Bind3[int, int, int, int, int](1, nil)),
				into(iter.TabulateOutput(4, ops.BindFor2[int, int](1, nil))),
			},
			device.ErrLength: {
				from(w.Slice(0, 3)), algo.Transform2(dev, v, w, w.Slice(0, 0), ops.Plus),
				algo.MergeSortCopy(dev, v, w.Slice(1, 4), ops.Less), algo.MergeSortByKey(dev, v, w.Slice(1, 4), ops.Less),
			},
			device.ErrOutOfRange: {
				from(w.Slice(1, 5)), into(iter.Slice(v, 3, 2)), from(iter.Tabulate(4, ops.Bind(w.Slice(0, 9).Span(), lookUp))),
			},
			device.ErrReadOnly: {
				into(iter.Counting(0, 4)), into(iter.Map(v, same)), into(iter.Permute(iter.Constant(0, 4), w)),
				algo.MergeSortByKey(dev, v, iter.Counting(0, 4), ops.Less),
			},
			device.ErrWriteOnly: {
				from(iter.Discard[int](4)), into(iter.Permute(v, iter.Discard[int](4))),
				algo.MergeSort(dev, iter.MapOutput(v, same[int]), ops.Less),
			},
			device.ErrWrongDevice: {
				from(foreign), into(iter.Permute(v, foreign)), algo.Transform(dev, v, w, ops.Bind(foreign.Span(), lookUp)),
			},
			device.ErrClosed: {from(closed), into(iter.Reverse(closed)), from(iter.Map(w, ops.Bind(closedSpan, lookUp)))},
			device.ErrElementType: {
				algo.Transform(dev, v, iter.Constant([]int{1}, 4), func([]int) int { return 0 }),
				algo.Transform(dev, iter.Discard[*int](4), w, func(int) *int { return nil }),
			},
			device.ErrAliasing: {
				from(iter.Reverse(v)), from(iter.Permute(v, w)), algo.Transform(dev, v.Slice(1, 4), v.Slice(0, 3), same),
				into(iter.Permute(v, v)), algo.Transform(dev, iter.Zip(v, v), pairs, same),
				algo.Transform(dev, iter.Permute(v, w), iter.Permute(v, iter.Reverse(w)), same),
				algo.MergeSortByKey(dev, v, v, ops.Less), algo.MergeSortCopy(dev, v, iter.Reverse(v), ops.Less),
			},
			device.ErrOutOfMemory: {algo.MergeSortCopy(dev, iter.Discard[int](endless), iter.Counting(0, endless), ops.Less)},
		} {
			for i, err := range errs {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		assert.Equal(t, []int{3, 2, 1, 0}, rig.Read(t, v))
		assert.Equal(t, []int{0, 1, 2, 3}, rig.Read(t, w))
	})
}

func TestOverlapThatIsAllowed(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, 1, 0, 2, 0, 3, 0)
		even, odd := iter.Stride(v, 2), iter.Stride(v.Slice(1, 6), 2)
		require.NoError(t, algo.Transform(dev, odd, even, ops.Negate))
		require.NoError(t, algo.MergeSortByKey(dev, odd, even, ops.Less))
		assert.Equal(t, []int{3, -3, 2, -2, 1, -1}, rig.Read(t, v))

		require.NoError(t, algo.Transform(dev, iter.Zip(even, odd), iter.Zip(odd, even), same))
		assert.Equal(t, []int{-3, 3, -2, 2, -1, 1}, rig.Read(t, v))

		indices := rig.Vector(t, dev, 4, 0)
		require.NoError(t, algo.Transform(dev, iter.Permute(v, indices), iter.Permute(v, indices.Slice(0, 2)), ops.Negate))
		require.NoError(t, algo.Transform(dev, indices, iter.Permute(v, indices), same))
		assert.Equal(t, []int{1, 3}, rig.Read(t, indices))
	})
}

func TestOutputOfUnknownLengthInPlaceMayBeShorterOrLonger(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, -1, 2, -3, 4, 5, 6)
		n, err := algo.Select(dev, v, v.Slice(0, 4), isPositive)
		require.NoError(t, err)
		assert.Equal(t, 2, n)
		assert.Equal(t, []int{2, 4, -3, 4, 5, 6}, rig.Read(t, v))

		n, err = algo.Select(dev, v.Slice(0, 3), v, isPositive)
		require.ErrorIs(t, err, device.ErrLength)
		assert.Equal(t, 5, n)
		assert.Equal(t, []int{2, 4, 4, 4, 5, 6}, rig.Read(t, v))

		counts := rig.Zeros[int](t, dev, 4)
		_, err = algo.RunLengthEncode(dev, iter.Reverse(v.Slice(2, 6)), counts, iter.Reverse(v))
		require.NoError(t, err)
		assert.Equal(t, []int{2, 4, 2, 4, 5, 6}, rig.Read(t, v))
		assert.Equal(t, []int{1, 1, 3, 1}, rig.Read(t, counts))

		_, err = algo.Select(dev, v.Slice(0, 1), iter.Stride(v, 2), isPositive)
		require.ErrorIs(t, err, device.ErrLength)
		_, err = algo.Select(dev, v.Slice(0, 2), iter.Stride(v, 2), isPositive)
		require.ErrorIs(t, err, device.ErrAliasing)
	})
}

func TestTruncatedCallsCanBeToldFromRefusedOnes(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, -1, 2, -3, -4, 5)
		selected, rejected := rig.Zeros[int](t, dev, 5), rig.Zeros[int](t, dev, 2)
		n, err := algo.Split(dev, selected, rejected, v, isPositive)
		require.ErrorIs(t, err, device.ErrShortDestination)
		require.ErrorIs(t, err, device.ErrLength)
		assert.Equal(t, []int{-1, -3}, rig.Read(t, rejected))

		require.NoError(t, rejected.Resize(v.Len()-n))
		_, err = algo.Split(dev, selected, rejected, v, isPositive)
		require.NoError(t, err)
		assert.Equal(t, []int{-1, -3, -4}, rig.Read(t, rejected))

		_, err = algo.Partition(dev, rejected, v, isPositive)
		require.ErrorIs(t, err, device.ErrLength)
		assert.NotErrorIs(t, err, device.ErrShortDestination)
	})
}

func TestASpanThatAPanickingOperatorOnlyReadsStaysReadable(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		in, out := rig.Vector(t, dev, 1, 2), rig.Zeros[int](t, dev, 3)
		var from, to device.Span[int] = in.Span(), out.Span() //nolint:staticcheck // Package rig is not registered.
		err := algo.ForEach(dev, iter.Counting(0, 3), func(i int) { to.Set(i, lookUp(from, i)) })
		require.ErrorIs(t, synced(dev, err), ops.ErrPanic)
		assert.Equal(t, []int{1, 2}, rig.Read(t, in))
		assert.ErrorIs(t, readError(out), ops.ErrPanic)
	})
}

// An operator cannot read scale on a GPU, since it is assigned.
var scale int

func init() { scale = 2 }

func TestScaleIsRefused(t *testing.T) {
	assert.ErrorIs(t, ops.Check(func(x int) int { return scale * x }), ops.ErrUntranslatable)
}

func TestAGPURefusesWhatItCannotRun(t *testing.T) {
	dev := rig.GPU(t, force.Paths{})
	v := rig.Vector(t, dev, 2, 1)
	scaled := func(x int) int { return scale * x }
	for _, r := range []*device.Vector[int]{v, v.Slice(0, 0)} {
		err := algo.Transform(dev, r, r, scaled)
		assert.ErrorIs(t, err, ops.ErrUntranslatable)
		assert.ErrorContains(t, err, "refusal_test.go:")
		assert.ErrorIs(t, algo.MergeSortCopy(dev, iter.MapOutput(r, scaled), r, ops.Less), ops.ErrUntranslatable)
	}
	assert.Equal(t, []int{2, 1}, rig.Read(t, v))

	endless := iter.Counting(0, math.MaxInt)
	assert.ErrorIs(t, algo.Transform(dev, iter.Discard[int](math.MaxInt), endless, same), device.ErrTooLarge)
	assert.ErrorIs(t, algo.MergeSortCopy(dev, iter.Discard[int](math.MaxInt), endless, ops.Less), device.ErrTooLarge)
}

func TestAnOperatorThatUsesItsDeviceGetsAnError(t *testing.T) {
	dev := rig.CPU(t)
	v := rig.Zeros[int](t, dev, 5000)
	err := algo.Transform(dev, v, v, func(i int) int {
		if _, err := v.Get(i); err != nil {
			panic(err)
		}
		return i
	})
	assert.ErrorContains(t, err, "an operator may not use a device")
}
