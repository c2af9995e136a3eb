package device_test

import (
	"errors"
	"math/rand/v2"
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

func record(t *testing.T, dev *device.Device, calls func(ex device.Executor) error) *device.Graph {
	t.Helper()
	g, err := dev.Record(calls)
	require.NoError(t, err)
	return g
}

func TestAGraphReplaysOnNewData(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n = 30_000
		random := rand.New(rand.NewPCG(1, 1))
		in, out := rig.Pinned(t, dev, make([]int, n)...), rig.Pinned(t, dev, make([]int, n)...)
		v, replays := rig.Zeros[int](t, dev, n), rig.Vector(t, dev, 0)
		before := memoryOf(t, dev).InUse
		g := record(t, dev, func(ex device.Executor) error {
			if err := device.Upload(ex, v, in); err != nil {
				return err
			}
			if err := algo.MergeSort(ex, v, ops.Less); err != nil {
				return err
			}
			if err := algo.InclusiveScan(ex, v, v, ops.Plus); err != nil {
				return err
			}
			if err := algo.InclusiveScan(ex, v, v, ops.Plus); err != nil {
				return err
			}
			if err := // It shares the first one's scratch.
				algo.Transform(ex, replays, replays, increment); err != nil {
				return err
			}
			return device.Download(ex, out, v)
		})
		assert.Equal(t, []int{0}, rig.Read(t, replays), "recording runs nothing")

		for _, ex := range []device.Executor{dev, rig.Stream(t, dev), dev} {
			want := make([]int, n)
			for i := range want {
				want[i] = random.IntN(1000)
			}
			copy(rig.Elements(t, in), want)
			require.NoError(t, g.Run(dev))
			require.NoError(t, g.Run(ex))
			slices.Sort(want)
			for range 2 {
				for i := 1; i < n; i++ {
					want[i] += want[i-1]
				}
			}
			require.True(t, slices.Equal(want, rig.Elements(t, out)))
		}
		require.NoError(t, g.Run(dev))
		require.NoError(t, g.Close())
		require.NoError(t, g.Close())
		assert.Equal(t, []int{7}, rig.Read(t, replays))
		assert.Equal(t, before, memoryOf(t, dev).InUse)
	})
}

func TestAFailedReplayDoesNotSpoilTheNext(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		in, between, out := rig.Vector(t, dev, 0, 1), rig.Zeros[int](t, dev, 2), rig.Zeros[int](t, dev, 1)
		g := record(t, dev, func(ex device.Executor) error {
			if err := algo.Transform(ex, between, in, reciprocal); err != nil {
				return err
			}
			return algo.Transform(ex, out, iter.Permute(between, between.Slice(0, 1)), increment)
		})
		assert.ErrorIs(t, thenSync(dev, g.Run(dev)), ops.ErrPanic)
		assert.ErrorIs(t, errorOf(out.ToSlice()), ops.ErrPanic)

		require.NoError(t, in.CopyFrom([]int{1, 1}))
		assert.ErrorIs(t, thenSync(dev, g.Run(dev)), device.ErrOutOfRange)

		require.NoError(t, in.CopyFrom([]int{60, 2}))
		require.NoError(t, g.Run(dev))
		require.NoError(t, dev.Sync())
		assert.Equal(t, []int{31}, rig.Read(t, out))
	})
}

func TestAReplayRecoversATemporaryWrittenInPieces(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, interleaved := range []bool{false, true} {
			in, tmp := rig.Vector(t, dev, 0, 1), rig.Zeros[int](t, dev, 4)
			computed, filled := iter.Stride(tmp.Slice(0, 2), 1), iter.Stride(tmp.Slice(2, 4), 1)
			if interleaved {
				computed, filled = iter.Stride(tmp, 2), iter.Stride(tmp.Slice(1, 4), 2)
			}
			g := record(t, dev, func(ex device.Executor) error {
				if err := algo.Transform(ex, computed, in, reciprocal); err != nil {
					return err
				}
				if err := algo.Fill(ex, filled, 1); err != nil {
					return err
				}
				return algo.InclusiveScan(ex, tmp, tmp, ops.Max)
			})
			assert.ErrorIs(t, thenSync(dev, g.Run(dev)), ops.ErrPanic)
			assert.ErrorIs(t, errorOf(tmp.ToSlice()), ops.ErrPanic)
			require.NoError(t, in.CopyFrom([]int{2, 3}))
			require.NoError(t, g.Run(dev))
			require.NoError(t, dev.Sync())
			assert.Equal(t, []int{30, 30, 30, 30}, rig.Read(t, tmp))
		}
	})
}

func TestWhatAGraphDoesNotOverwriteIsAnInput(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, out := rig.Zeros[int](t, dev, 3), rig.Zeros[int](t, dev, 3)
		g := record(t, dev, func(ex device.Executor) error {
			if err := algo.Fill(ex, v.Slice(0, 1), 1); err != nil {
				return err
			}
			if err := algo.Fill(ex, v.Slice(2, 3), 3); err != nil {
				return err
			}
			return algo.Copy(ex, out, v)
		})
		assert.ErrorIs(t, thenSync(dev, algo.Transform(dev, v, v, reciprocal)), ops.ErrPanic)
		require.NoError(t, g.Run(dev))
		for _, err := range []error{errorOf(out.ToSlice()), errorOf(algo.Reduce(dev, out, 0, ops.Plus))} {
			assert.ErrorIs(t, err, ops.ErrPanic)
			assert.ErrorContains(t, err, "overwrite the elements whole")
		}
		require.NoError(t, v.Set(1, 2))
		require.NoError(t, g.Run(dev))
		assert.Equal(t, []int{1, 2, 3}, rig.Read(t, out))
	})
}

func TestPinnedMemoryMadeWhileWarmingUpHoldsZeros(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		var placeholder *device.Pinned[int]
		require.NoError(t, dev.Warm(func(ex device.Executor) error {
			placeholder = rig.Pinned(t, ex, 1, 2, 3)
			assert.Equal(t, []int{0, 0}, rig.Elements(t, placeholder.Slice(1, 3)))
			return device.Upload(ex, rig.Zeros[int](t, ex, 3), placeholder)
		}))
		assert.ErrorIs(t, errorOf(placeholder.Elements()), device.ErrClosed)
	})
}

func TestWhatCannotBeRecorded(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		v, empty := rig.Vector(t, dev, 1, 2), record(t, dev, func(device.Executor) error { return nil })
		require.NoError(t, empty.Run(dev))
		for i, call := range []func(device.Executor) error{
			func(ex device.Executor) error { return errorOf(algo.Reduce(ex, v, 0, ops.Plus)) },
			func(ex device.Executor) error { return errorOf(device.New[int](ex, 1)) },
			func(ex device.Executor) error { return errorOf(device.FromSlice(ex, []int{1})) },
			func(ex device.Executor) error { return errorOf(device.NewPinned[int](ex, 1)) },
			device.Executor.Sync,
			empty.Run,
		} {
			g, err := dev.Record(func(ex device.Executor) error {
				assert.NoError(t, algo.MergeSort(ex, v, ops.Greater))
				assert.ErrorIs(t, call(ex), device.ErrNotRecordable, "case %d", i)
				return nil
			})
			assert.ErrorIs(t, err, device.ErrNotRecordable, "case %d: an error that is ignored counts", i)
			assert.Nil(t, g)
		}
		assert.Equal(t, []int{1, 2}, rig.Read(t, v))
	})
}

func TestBadGraphs(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		v, gone, own := rig.Vector(t, dev, 1, 2), rig.Vector(t, dev, 1), errors.New("own")
		var escaped device.Executor
		incrementing := func(v *device.Vector[int]) func(device.Executor) error {
			return func(ex device.Executor) error {
				escaped = ex
				return algo.Transform(ex, v, v, increment)
			}
		}
		good, closed := record(t, dev, incrementing(v)), record(t, dev, incrementing(v))
		stale := record(t, dev, incrementing(gone))
		unequal := func(ex device.Executor) error { return algo.Copy(ex, v, v.Slice(0, 1)) }
		require.NoError(t, closed.Close())
		require.NoError(t, gone.Close())
		assert.Panics(t, func() { _, _ = dev.Record(func(device.Executor) error { panic(own) }) })
		brief := rig.Vector(t, dev, 1)
		_, err := dev.Record(func(ex device.Executor) error {
			if err := device.Download(ex, rig.Pinned(t, dev, 0), brief); err != nil {
				return err
			}
			return brief.Close()
		})
		assert.ErrorIs(t, err, device.ErrClosed, "the driver must not be given an address that has been freed")
		for want, errs := range map[error][]error{
			own: {errorOf(dev.Record(func(device.Executor) error { return own }))},
			device.ErrArgument: {
				errorOf(dev.Record(nil)), dev.Warm(nil), (*device.Device)(nil).Warm(incrementing(v)), good.Run(nil),
				(*device.Graph)(nil).Run(dev), new(device.Graph).Run(dev),
			},
			device.ErrClosed: {
				closed.Run(dev), stale.Run(dev), incrementing(v)(escaped), dev.Warm(incrementing(gone)),
			},
			device.ErrLength:      {errorOf(dev.Record(unequal))},
			device.ErrWrongDevice: {good.Run(rig.CPU(t)), errorOf(rig.CPU(t).Record(incrementing(v)))},
		} {
			for i, err := range errs {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		assert.Equal(t, []int{1, 2}, rig.Read(t, v))
	})
}

// Each call keeps the closure that the CPU runs, and the plan that a GPU does, so neither may be good only once.
func TestAlgorithmsReplayAsTheyRun(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n = 6000
		src, offsets := rig.Zeros[int](t, dev, n), rig.Vector(t, dev, 0, 10, 10, 5000, n)
		low, high := iter.Counting(0, n/2), iter.Counting(7, n/2)
		type vector = *device.Vector[int]
		for name, call := range map[string]func(ex device.Executor, dst vector) error{
			"CopyBatched": func(ex device.Executor, dst vector) error {
				dsts, srcs := []vector{dst.Slice(0, 5), dst.Slice(9, n)}, []vector{src.Slice(1, 6), src.Slice(0, n-9)}
				defer clear(dsts)
				defer clear(srcs)
				return algo.CopyBatched(ex, dsts, srcs)
			},
			"Copy onto itself": func(ex device.Executor, dst vector) error {
				return algo.Copy(ex, dst.Slice(1, n), dst.Slice(0, n-1))
			},
			"ExclusiveScan": func(ex device.Executor, dst vector) error {
				return algo.ExclusiveScan(ex, dst, dst, 1, ops.Plus)
			},
			"Fill": func(ex device.Executor, dst vector) error {
				return algo.Fill(ex, dst, 3)
			},
			"HistogramEven": func(ex device.Executor, dst vector) error {
				return algo.HistogramEven(ex, dst.Slice(0, 9), src, 0, 999)
			},
			"RadixSort": func(ex device.Executor, dst vector) error {
				return algo.RadixSort(ex, dst)
			},
			"TopK": func(ex device.Executor, dst vector) error {
				return algo.TopK(ex, dst.Slice(0, 9), src, ops.Less)
			},
			"Merge": func(ex device.Executor, dst vector) error {
				return algo.Merge(ex, dst, low, high, ops.Less)
			},
			"ReduceInto": func(ex device.Executor, dst vector) error {
				return algo.ReduceInto(ex, dst.Slice(0, 1), src, 1, ops.Plus)
			},
			"SegmentedReduce": func(ex device.Executor, dst vector) error {
				return algo.SegmentedReduce(ex, dst.Slice(0, 4), src, offsets, 0, ops.Plus)
			},
			"SegmentedSort": func(ex device.Executor, dst vector) error {
				return algo.SegmentedSort(ex, dst, offsets, ops.Less)
			},
		} {
			live, replayed := rig.Zeros[int](t, dev, n), rig.Zeros[int](t, dev, n)
			g := record(t, dev, func(ex device.Executor) error { return call(ex, replayed) })
			for round := range uint64(2) {
				data := rand.New(rand.NewPCG(round, 1)).Perm(2 * n)[:n]
				require.NoError(t, src.CopyFrom(data))
				require.NoError(t, live.CopyFrom(data))
				require.NoError(t, replayed.CopyFrom(data))
				require.NoError(t, call(dev, live))
				require.NoError(t, g.Run(dev))
				assert.True(t, slices.Equal(rig.Read(t, live), rig.Read(t, replayed)), name)
			}
		}
	})
}

func TestWarmingUpRunsNothingAndTakesNoMemory(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, 1, 2)
		var placeholder *device.Vector[int]
		require.NoError(t, dev.Warm(func(ex device.Executor) error {
			placeholder = rig.Zeros[int](t, ex, 1<<36)
			sum, err := algo.Reduce(ex, v, 5, ops.Plus)
			assert.Zero(t, sum)
			if err != nil {
				return err
			}
			if err := algo.Transform(ex, v, v, increment); err != nil {
				return err
			}
			if err := algo.InclusiveScan(ex, placeholder, placeholder, ops.Plus); err != nil {
				return err
			}
			if err := placeholder.Set(0, 1); err != nil {
				return err
			}
			if _, err := placeholder.Get(0); err != nil {
				return err
			}
			if _, err := placeholder.Clone(); err != nil {
				return err
			}
			return ex.Sync()
		}))
		assert.Equal(t, []int{1, 2}, rig.Read(t, v))
		assert.EqualValues(t, 16, memoryOf(t, dev).Peak)
		assert.ErrorIs(t, errorOf(placeholder.Get(0)), device.ErrClosed)
		assert.ErrorIs(t, algo.Transform(dev, placeholder, placeholder, increment), device.ErrClosed)
		assert.NoError(t, placeholder.Close())
	})
}
