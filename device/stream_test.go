package device_test

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/standin"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func increment(x int) int  { return x + 1 }
func reciprocal(x int) int { return 60 / x }

// everywhere is rig.Both, and the stand-in driver too, for a test that does not look at what kernels write.
func everywhere(t *testing.T, test func(*testing.T, *device.Device)) {
	t.Helper()
	rig.Both(t, test)
	standin.Build(t).Run(t, "stand-in", func(t *testing.T) {
		dev := rig.GPU(t, force.Paths{})
		test(t, dev)
		require.NoError(t, dev.Close())
		assert.Zero(t, standin.Live(), "leaked")
	})
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, time.Millisecond)
}

// Random copies between slices, on random streams, must act as if they were all on one.
func TestStreamsOrderThemselves(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		const n = 200
		random := rand.New(rand.NewPCG(1, 1))
		executors := []device.Executor{dev, rig.Stream(t, dev), rig.Stream(t, dev), rig.Stream(t, dev)}
		anyExecutor := func() device.Executor { return executors[random.IntN(len(executors))] }
		onHost, onDevice := [2][]int{random.Perm(n), random.Perm(n)}, [2][]int{random.Perm(n), random.Perm(n)}
		pinned := [2]*device.Pinned[int]{rig.Pinned(t, dev, onHost[0]...), rig.Pinned(t, dev, onHost[1]...)}
		vectors := [2]*device.Vector[int]{rig.Vector(t, dev, onDevice[0]...), rig.Vector(t, dev, onDevice[1]...)}

		for range 5000 {
			length, i, j := random.IntN(20), random.IntN(2), random.IntN(2)
			a, b := random.IntN(n-length), random.IntN(n-length)
			p, pModel := pinned[i].Slice(a, a+length), onHost[i][a:a+length]
			v, vModel := vectors[j].Slice(b, b+length), onDevice[j][b:b+length]
			switch choice := random.IntN(200); {
			case choice == 0:
				require.Equal(t, pModel, rig.Elements(t, p))
				copy(pModel, random.Perm(length))
				copy(rig.Elements(t, p), pModel)
			case choice == 1:
				require.Equal(t, vModel, rig.Read(t, v))
			case choice == 2:
				copy(vModel, random.Perm(length))
				require.NoError(t, v.CopyFrom(vModel))
			case choice == 3: // The old one is freed while streams still use it.
				clone, err := vectors[j].Clone()
				require.NoError(t, err)
				require.NoError(t, vectors[j].Close())
				vectors[j] = clone
			case choice == 4:
				old := executors[1].(*device.Stream)
				executors[1] = rig.Stream(t, dev)
				require.NoError(t, old.Close())
			case choice%2 == 0:
				require.NoError(t, device.Upload(anyExecutor(), v, p))
				copy(vModel, pModel)
			default:
				require.NoError(t, device.Download(anyExecutor(), p, v))
				copy(pModel, vModel)
			}
		}
		for i := range 2 {
			assert.Equal(t, onHost[i], rig.Elements(t, pinned[i]))
			assert.Equal(t, onDevice[i], rig.Read(t, vectors[i]))
		}
	})
}

func TestFreeingWaitsForEveryStream(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		a, b, p := rig.Stream(t, dev), rig.Stream(t, dev), rig.Pinned(t, dev, 0, 0)
		for i := range 20 { // Trim waits for the streams in no fixed order.
			v := rig.Vector(t, dev, i)
			require.NoError(t, device.Download(a, p.Slice(0, 1), v))
			require.NoError(t, device.Download(b, p.Slice(1, 2), v))
			require.NoError(t, v.Close())
			require.NoError(t, dev.Trim())
			require.Equal(t, []int{i, i}, rig.Elements(t, p))
		}
	})
}

func TestKernelsOnSeveralStreams(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n, rounds = 1 << 18, 12
		streams := []*device.Stream{rig.Stream(t, dev), rig.Stream(t, dev), rig.Stream(t, dev)}
		v, copies := rig.Zeros[int](t, streams[0], n), rig.Zeros[int](t, streams[1], rounds*n)
		for i := range rounds {
			require.NoError(t, algo.Transform(streams[i%3], v, v, increment))
			require.NoError(t, algo.Transform(streams[(i+2)%3], copies.Slice(i*n, (i+1)*n), v, increment))
		}
		require.NoError(t, v.Close())
		for i, part := range slices.Collect(slices.Chunk(rig.Read(t, copies), n)) {
			assert.Equal(t, [2]int{i + 2, i + 2}, [2]int{slices.Min(part), slices.Max(part)})
		}
	})
}

func TestAFailureCrossesStreamsAndIsReportedByEach(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		a, b := rig.Stream(t, dev), rig.Stream(t, dev)
		bad, derived, pinned := rig.Vector(t, a, 0), rig.Zeros[int](t, b, 1), rig.Pinned(t, dev, 0)
		early := algo.Transform(a, bad, bad, reciprocal)
		require.NoError(t, algo.Transform(b, derived, bad, increment))
		require.NoError(t, device.Download(dev, pinned, derived))

		assert.ErrorIs(t, b.Sync(), ops.ErrPanic)
		assert.NoError(t, b.Sync())
		assert.ErrorIs(t, errorOf(derived.ToSlice()), ops.ErrPanic)
		assert.ErrorIs(t, errorOf(pinned.Elements()), ops.ErrPanic)
		assert.ErrorIs(t, dev.Sync(), ops.ErrPanic)
		assert.ErrorIs(t, errors.Join(early, a.Sync()), ops.ErrPanic)

		good := rig.Vector(t, dev, 5)
		for range queue.FaultSlots + 1 { // The slot that held the fault comes round again.
			require.NoError(t, algo.Transform(a, good, good, reciprocal))
		}
		require.NoError(t, device.Download(b, pinned, good))
		assert.Equal(t, []int{12}, rig.Elements(t, pinned))

		early = algo.Transform(b, bad, iter.Counting(0, 1), reciprocal)
		assert.ErrorIs(t, errors.Join(early, dev.Close()), ops.ErrPanic, "closing the device reports for its streams")
	})
}

func TestSkippedWorkIsReportedToWhoeverQueuedIt(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		bad := rig.Vector(t, dev, 0)
		out, err := device.New[int](dev, 1)
		require.NoError(t, err)
		span := out.Span()
		for name, call := range map[string]func(device.Executor) error{
			"ForEach":   func(ex device.Executor) error { return algo.ForEach(ex, bad, func(int) {}) },
			"Span":      func(ex device.Executor) error { return algo.ForEach(ex, bad, func(x int) { span.Set(0, x) }) },
			"Discard":   func(ex device.Executor) error { return algo.Copy(ex, iter.Discard[int](1), bad) },
			"Transform": func(ex device.Executor) error { return algo.Transform(ex, out, bad, increment) },
		} {
			for _, known := range []bool{false, true} {
				require.NoError(t, algo.Fill(dev, out, 0))
				early := algo.Transform(dev, bad, iter.Counting(0, 1), reciprocal)
				if known {
					early = errors.Join(early, dev.Sync())
				}
				s := rig.Stream(t, dev)
				assert.ErrorIs(t, errors.Join(call(s), s.Close()), ops.ErrPanic, name)
				assert.ErrorIs(t, errors.Join(early, dev.Sync()), ops.ErrPanic, name)
			}
		}
		assert.ErrorIs(t, algo.ForEach(dev, bad, func(int) {}), ops.ErrPanic, "even where it has been reported")
	})
}

func TestVectorsOutliveTheirStream(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		s := rig.Stream(t, dev)
		v := rig.Vector(t, s, 1, 2)
		require.NoError(t, s.Close())
		require.NoError(t, v.Append(3))
		assert.Equal(t, []int{1, 2, 3}, rig.Read(t, v))
		assert.Same(t, dev, s.Device())
		for _, err := range []error{s.Sync(), errorOf(device.New[int](s, 1)), algo.Transform(s, v, v, increment)} {
			assert.ErrorIs(t, err, device.ErrClosed)
		}
	})
}

func TestBadStreamsAndPinnedMemory(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		v, p, closed := rig.Vector(t, dev, 1, 2), rig.Pinned(t, dev, 3, 4), rig.Pinned(t, dev, 5, 6)
		kept, other := rig.Elements(t, closed), rig.CPU(t)
		require.NoError(t, closed.Close())
		require.NoError(t, closed.Close())
		require.NoError(t, p.Slice(0, 1).Close())
		assert.Equal(t, []int{5, 6}, kept, "it is still Go's memory")
		var noContext context.Context
		for want, errs := range map[error][]error{
			device.ErrArgument: {
				(*device.Stream)(nil).Sync(), new(device.Stream).Close(), errorOf((*device.Device)(nil).NewStream()),
				dev.SyncContext(noContext), errorOf(device.NewPinned[int](nil, 1)),
				errorOf(device.NewPinned[int](dev, -1)),
				device.Upload(nil, v, p), device.Upload(dev, v, nil), device.Download(dev, p, nil),
				errorOf(new(device.Pinned[int]).Elements()),
			},
			device.ErrClosed:      {device.Upload(dev, v, closed), errorOf(closed.Slice(0, 1).Elements())},
			device.ErrElementType: {errorOf(device.NewPinned[string](dev, 1))},
			device.ErrLength:      {device.Upload(dev, v, p.Slice(0, 1)), device.Download(dev, p, v.Slice(0, 1))},
			device.ErrOutOfMemory: {errorOf(device.NewPinned[int](dev, 1<<44))},
			device.ErrOutOfRange:  {errorOf(p.Slice(1, 3).Elements())},
			device.ErrWrongDevice: {
				device.Upload(rig.Stream(t, other), v, p), device.Upload(dev, v, rig.Pinned(t, other, 1, 2)),
			},
		} {
			for i, err := range errs {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		assert.Equal(t, []int{1, 2}, rig.Read(t, v))
		assert.Empty(t, rig.Elements(t, rig.Pinned[int](t, dev)))
	})
}

func TestLongTransfers(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		want := make([]byte, 19<<20+5)
		_, _ = rand.NewChaCha8([32]byte{}).Read(want)
		v := rig.Vector(t, dev, want...)
		require.NoError(t, v.Slice(3, 3+4<<20).CopyFrom(want[1:][:4<<20]))
		copy(want[3:], want[1:][:4<<20])
		assert.True(t, slices.Equal(want, rig.Read(t, v)))
		assert.True(t, slices.Equal(want[7:], rig.Read(t, v.Slice(7, v.Len()))))
	})
}

func TestABusyCPUStreamHoldsUpOnlyWhatNeedsIt(t *testing.T) {
	dev := rig.CPU(t)
	a, b, v := rig.Stream(t, dev), rig.Stream(t, dev), rig.Vector(t, dev, 1, 2)
	first, second := v.Slice(0, 1), v.Slice(1, 2)
	started, release, done := make(chan error), make(chan bool), make(chan error)
	go func() {
		done <- algo.Transform(a, first, first, func(x int) int {
			for _, err := range []error{algo.Transform(b, v, v, increment), v.Close(), a.Close(), dev.Close()} {
				started <- err
			}
			<-release
			return 10 * x
		})
	}()
	for range 4 {
		require.ErrorIs(t, <-started, device.ErrArgument, "an operator would wait for itself")
	}
	require.NoError(t, algo.Transform(b, second, second, increment))
	go func() { done <- algo.Transform(b, v, v, increment) }()
	close(release)
	require.NoError(t, cmp.Or(<-done, <-done))
	assert.Equal(t, []int{11, 4}, rig.Read(t, v))
}

func TestWaiting(t *testing.T) {
	libraries := standin.Build(t)
	libraries.Run(t, "holds up no other stream", func(t *testing.T) {
		dev := rig.GPU(t, force.Paths{})
		a, b := rig.Stream(t, dev), rig.Stream(t, dev)
		slow, pinned := rig.Vector(t, dev, 1), rig.Pinned(t, dev, 0)
		require.NoError(t, dev.Warm(func(ex device.Executor) error { // Loading a kernel would wait.
			return errors.Join(algo.Transform(ex, slow, slow, increment), algo.Transform(ex, slow, slow, reciprocal))
		}))
		release, done := standin.Hold(), make(chan error)
		require.NoError(t, device.Download(a, pinned, slow))
		require.NoError(t, algo.Transform(a, slow, slow, reciprocal))
		go func() { done <- a.Sync() }()
		go func() { done <- errorOf(slow.ToSlice()) }()
		eventually(t, func() bool { return standin.Blocked() == 2 })

		assert.Equal(t, []int{1}, rig.Elements(t, pinned), "the copy ahead of the kernel has ended")
		for _, ex := range []device.Executor{dev, b} {
			v := rig.Vector(t, ex, 2)
			assert.Equal(t, []int{2}, rig.Read(t, v))
			assert.NoError(t, v.Close())
			assert.NoError(t, ex.Sync())
		}
		assert.NoError(t, algo.Transform(a, slow, slow, increment), "nor a call on its own")
		release()
		assert.NoError(t, cmp.Or(<-done, <-done))
	})
	libraries.Run(t, "ends with its context", func(t *testing.T) {
		dev := rig.GPU(t, force.Paths{})
		v, release := rig.Vector(t, dev, 1), standin.Hold()
		require.NoError(t, algo.Transform(dev, v, v, increment))
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { done <- dev.SyncContext(ctx) }()
		eventually(t, func() bool { return standin.Blocked() == 1 })
		cancel()
		assert.ErrorIs(t, <-done, context.Canceled)
		goroutines := runtime.NumGoroutine()
		for range 100 {
			brief, cancel := context.WithTimeout(t.Context(), 100*time.Microsecond)
			assert.ErrorIs(t, dev.SyncContext(brief), context.DeadlineExceeded)
			cancel()
		}
		assert.Less(t, runtime.NumGoroutine(), goroutines+10)
		assert.NoError(t, algo.Transform(dev, v, v, increment))
		release()
		assert.NoError(t, dev.SyncContext(t.Context()))
	})
	libraries.Run(t, "is not needed to free what is forgotten", func(t *testing.T) {
		func() {
			dev, err := device.Open("cuda")
			require.NoError(t, err)
			s, err := dev.NewStream()
			require.NoError(t, err)
			v, p := rig.Vector(t, s, 1), rig.Pinned(t, s, 1)
			g, err := dev.Record(func(ex device.Executor) error { return algo.Transform(ex, v, v, increment) })
			require.NoError(t, err)
			require.NoError(t, g.Run(s))
			require.NoError(t, algo.Transform(dev, v, v, increment))
			require.NoError(t, device.Download(s, p, v))
		}()
		eventually(t, func() bool {
			runtime.GC()
			return standin.Live() == 0
		})
	})
}

func TestACanceledWaitLeavesFailuresForTheNext(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, 0)
		early := algo.Transform(dev, v, v, reciprocal)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		assert.ErrorIs(t, dev.SyncContext(ctx), context.Canceled)
		assert.ErrorIs(t, errors.Join(early, dev.SyncContext(t.Context())), ops.ErrPanic)
	})
}
