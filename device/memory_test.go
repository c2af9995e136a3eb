package device_test

import (
	"runtime"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/host"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/standin"
	"github.com/warpvec/warpvec/ops"
)

func memoryOf(t *testing.T, dev *device.Device) device.MemoryStats {
	t.Helper()
	stats, err := dev.Memory()
	require.NoError(t, err)
	return stats
}

func sizesOf(t *testing.T, err error) (requested, available int64) {
	t.Helper()
	var sizes *device.OutOfMemoryError
	require.ErrorIs(t, err, device.ErrOutOfMemory)
	require.ErrorAs(t, err, &sizes)
	return sizes.Requested, sizes.Available
}

func TestOutOfMemoryHasTheSizes(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		v, total := rig.Vector(t, dev, 1, 2, 3), memoryOf(t, dev).Total
		requested, available := sizesOf(t, errorOf(device.New[byte](dev, int(total)+1)))
		assert.Equal(t, total+1, requested)
		assert.True(t, 0 < available && available < total, "%d of %d", available, total)

		require.NoError(t, dev.SetMemoryLimit(100))
		requested, available = sizesOf(t, v.Resize(20))
		assert.Equal(t, [2]int64{160, 76}, [2]int64{requested, available})
		assert.Equal(t, []int{1, 2, 3}, rig.Read(t, v))

		exact := rig.Zeros[byte](t, rig.Stream(t, dev), 76)
		require.NoError(t, exact.Close())
		stats := memoryOf(t, dev)
		assert.Equal(t, [3]int64{24, 100, 100}, [3]int64{stats.InUse, stats.Peak, stats.Limit})
		assert.ErrorIs(t, dev.SetMemoryLimit(-1), device.ErrArgument)
		require.NoError(t, dev.SetMemoryLimit(0))
		require.NoError(t, v.Resize(20))
	})
}

func TestScratchCountsTowardsTheLimit(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		const n = 1 << 16
		v := rig.Zeros[float64](t, dev, n) // The CPU may sort integers in place.
		require.NoError(t, v.Set(0, 1))
		require.NoError(t, dev.SetMemoryLimit(12*n))
		sorting := func(ex device.Executor) error { return algo.MergeSort(ex, v, ops.Less) }
		g, err := dev.Record(sorting)
		if err == nil { // The CPU's graphs keep no scratch.
			err = g.Run(dev)
		}
		for _, err := range []error{sorting(dev), err} {
			requested, _ := sizesOf(t, err)
			assert.EqualValues(t, 8*n, requested)
		}
		assert.Equal(t, []float64{1, 0}, rig.Read(t, v.Slice(0, 2)))
		require.NoError(t, dev.SetMemoryLimit(20*n))
		require.NoError(t, sorting(dev))
		require.NoError(t, sorting(dev))
		assert.EqualValues(t, 8*n, memoryOf(t, dev).InUse)
		runtime.KeepAlive(v)
	})
}

func TestALaterPartOfAReplayMakesRoomOnTheCPU(t *testing.T) {
	dev := rig.CPU(t)
	v := rig.Vector(t, dev, 1, 2, 3)
	g, err := dev.Record(func(ex device.Executor) error {
		if err := algo.Transform(ex, v, v, ops.Negate); err != nil {
			return err
		}
		return algo.MergeSort(ex, v, ops.Less)
	})
	require.NoError(t, err)
	require.NoError(t, dev.SetMemoryLimit(48))
	require.NoError(t, errorOf(device.New[int](dev, 3)))
	require.NoError(t, g.Run(dev))
	assert.Equal(t, []int{-3, -2, -1}, rig.Read(t, v))

	require.NoError(t, dev.SetMemoryLimit(47))
	sizesOf(t, g.Run(dev))
	sizesOf(t, errorOf(v.ToSlice()))
}

func TestToSliceNeedsRoomOnTheHost(t *testing.T) {
	const n = 1 << 20
	v := rig.Zeros[byte](t, rig.CPU(t), n)
	defer func(total func() int64) { host.Total = total }(host.Total)
	host.Total = func() int64 { return n }
	requested, _ := sizesOf(t, errorOf(v.ToSlice()))
	assert.EqualValues(t, n, requested)
}

func TestForgottenVectorsMakeRoom(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		kept, size := rig.Vector(t, dev, 1, 2, 3).Slice(1, 3), int(memoryOf(t, dev).Total/32)
		if rig.Backend(dev) == nil {
			size = 1 << 16
			require.NoError(t, dev.SetMemoryLimit(int64(32*size)))
		}
		var loops sync.WaitGroup
		for range 2 {
			s := rig.Stream(t, dev)
			loops.Go(func() {
				for range 32 { // Twice what there is, in all.
					assert.NoError(t, errorOf(device.NewUninitialized[byte](s, size)))
				}
			})
		}
		loops.Wait()
		require.NoError(t, dev.Trim())
		assert.EqualValues(t, 24, memoryOf(t, dev).InUse)
		assert.Equal(t, []int{2, 3}, rig.Read(t, kept), "a slice keeps its vector's memory")
	})
}

func TestTrimReturnsMemory(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		const size = 128 << 20
		require.NoError(t, dev.Trim())
		v := rig.Zeros[byte](t, dev, size)
		require.NoError(t, algo.Transform(dev, v.Slice(0, 1), v.Slice(0, 1), ops.Negate))
		held := memoryOf(t, dev).Held
		runtime.KeepAlive(v)

		require.NoError(t, dev.Trim())
		stats := memoryOf(t, dev)
		assert.Zero(t, stats.InUse, "not even the last call keeps a vector alive")
		assert.Less(t, stats.Held, held-size/2)
	})
}

// onGPUs runs a test on the GPU and on the stand-in driver, which gets the given variables.
func onGPUs(t *testing.T, test func(*testing.T, *device.Device), variables ...string) {
	t.Helper()
	run := func(t *testing.T) { test(t, rig.GPU(t, force.Paths{})) }
	t.Run("cuda", run)
	standin.Build(t).Run(t, "stand-in", run, variables...)
}

func TestARefusedAllocationHoldsNothing(t *testing.T) {
	onGPUs(t, func(t *testing.T, dev *device.Device) {
		v, total := rig.Zeros[byte](t, dev, 1<<20), memoryOf(t, dev).Total
		for _, size := range []int64{total, 2 * total} {
			sizesOf(t, errorOf(device.New[byte](dev, int(size))))
			assert.Less(t, memoryOf(t, dev).Held, total/16)
		}
		runtime.KeepAlive(v)
	})
}

func TestAllocatingPacesTheCollector(t *testing.T) {
	onGPUs(t, func(t *testing.T, dev *device.Device) {
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
		total := memoryOf(t, dev).Total
		for range 200 {
			require.NoError(t, errorOf(device.NewUninitialized[byte](dev, int(total/100))))
		}
		assert.Less(t, memoryOf(t, dev).Peak, total/10)

		var before, after debug.GCStats
		require.NoError(t, dev.Trim())
		debug.ReadGCStats(&before)
		for range 200 {
			require.NoError(t, rig.Zeros[byte](t, dev, int(total/100)).Close())
			require.NoError(t, dev.Sync())
		}
		debug.ReadGCStats(&after)
		assert.Equal(t, before.NumGC, after.NumGC, "a program that closes its vectors pays nothing")
	})
}

func shuffleLarge(x [2048]int32) (y [2048]int32) {
	for i := range x {
		y[uint32(x[i])%2048] += x[(i*7)%2048]
	}
	return y
}

func TestLargeStacksAreCountedAndGivenBack(t *testing.T) {
	onGPUs(t, func(t *testing.T, dev *device.Device) {
		const least = 256 << 20
		v := rig.Zeros[[2048]int32](t, dev, 4)
		call := func(ex device.Executor) error { return algo.Transform(ex, v, v, shuffleLarge) }
		require.NoError(t, dev.SetMemoryLimit(least))
		stacks, _ := sizesOf(t, call(dev))
		sizesOf(t, errorOf(dev.Record(call)))

		require.NoError(t, dev.SetMemoryLimit(0))
		g := record(t, dev, call)
		assert.Greater(t, memoryOf(t, dev).InUse, stacks)
		for _, run := range []func(device.Executor) error{g.Run, call} {
			require.NoError(t, dev.Trim())
			assert.Less(t, memoryOf(t, dev).Held, int64(least))
			require.NoError(t, run(dev))
			require.NoError(t, dev.Sync())
			assert.GreaterOrEqual(t, memoryOf(t, dev).Held, stacks)
			require.NoError(t, g.Close())
		}
		assert.Less(t, memoryOf(t, dev).InUse, int64(least))
		require.NoError(t, dev.Close())
		assert.Less(t, memoryOf(t, rig.GPU(t, force.Paths{})).Held, int64(least))
	}, "STAND_IN_STACK=16384")
}
