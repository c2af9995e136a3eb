package device_test

import (
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
)

func errorOf[T any](_ T, err error) error { return err }

// thenSync adds to the error of a call what the next Sync returns. The CPU reports a fault in the first, a GPU in the second.
func thenSync(ex device.Executor, err error) error { return errors.Join(err, ex.Sync()) }

func TestTransfers(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector[int16](t, dev, 0, 1, 2, 3, 4, 5)
		clone, err := v.Slice(1, 4).Clone()
		require.NoError(t, err)
		require.NoError(t, v.Slice(1, 5).Slice(1, 3).CopyFrom([]int16{20, 30}))
		require.NoError(t, v.Set(5, 50))

		assert.Equal(t, []int16{0, 1, 20, 30, 4, 50}, rig.Read(t, v))
		assert.Equal(t, []int16{1, 2, 3}, rig.Read(t, clone))
		assert.Empty(t, rig.Read(t, v.Slice(6, 6)))
		assert.Empty(t, rig.Read(t, rig.Vector[int16](t, dev)))
		x, err := v.Get(3)
		require.NoError(t, err)
		assert.EqualValues(t, 30, x)
	})
}

func TestNewZeroesReusedMemory(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		require.NoError(t, rig.Vector(t, dev, slices.Repeat([]byte{7}, 1001)...).Close())
		assert.Equal(t, make([]byte, 1001), rig.Read(t, rig.Zeros[byte](t, dev, 1001)))
	})
}

func TestValuesCrossesChunks(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, n := range []int{0, 1, 1 << 17, 1<<18 + 5} {
			want := make([]int, n)
			for i := range want {
				want[i] = i
			}
			v, got := rig.Vector(t, dev, want...), []int{}
			for x, err := range v.Values() {
				if err != nil {
					require.NoError(t, err)
				}
				got = append(got, x)
			}
			require.Equal(t, want, got)
			for _, err := range v.Values() {
				require.NoError(t, err)
				require.NoError(t, dev.Sync(), "the body may use the device")
				break
			}
		}
	})
}

func TestGrowingActsAsAppend(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, 1, 2, 3)
		before := v.Slice(0, 2)
		require.NoError(t, v.Append(4))
		require.NoError(t, v.Set(0, 10))
		assert.Equal(t, []int{1, 2}, rig.Read(t, before), "it keeps the old memory")

		require.NoError(t, v.Resize(1))
		require.NoError(t, v.Resize(3))
		assert.Equal(t, []int{10, 0, 0}, rig.Read(t, v))

		grown := v.Slice(0, 1)
		require.NoError(t, grown.Append(7))
		assert.Equal(t, []int{10, 0, 0}, rig.Read(t, v))
		require.NoError(t, v.Close())
		assert.Equal(t, []int{10, 7}, rig.Read(t, grown))
		assert.ErrorIs(t, errorOf(before.ToSlice()), device.ErrClosed)
	})
}

func TestCloseFreesWhatAVectorHasOutgrown(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, 1)
		g := record(t, dev, func(ex device.Executor) error { return algo.Transform(ex, v, v, increment) })
		for n := 2; n < 1<<16; n *= 2 {
			require.NoError(t, v.Resize(n))
		}
		require.NoError(t, g.Run(dev))
		assert.Equal(t, []int{1}, rig.Read(t, v.Slice(0, 1)), "the graph keeps the old memory")
		require.NoError(t, v.Close())
		assert.Zero(t, memoryOf(t, dev).InUse)
		assert.ErrorIs(t, g.Run(dev), device.ErrClosed)
	})
}

func TestAppendFromManyGoroutines(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, want := rig.Zeros[int](t, dev, 0), make([]int, 200)
		var group sync.WaitGroup
		for i := range want {
			want[i] = i
			group.Go(func() {
				assert.NoError(t, v.Append(i))
				assert.NoError(t, errorOf(v.ToSlice()))
			})
		}
		group.Wait()
		assert.ElementsMatch(t, want, rig.Read(t, v))
	})
}

func TestBadArguments(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, 1, 2, 3)
		for want, errs := range map[error][]error{
			device.ErrArgument: {errorOf(device.New[int](dev, -1)), v.Resize(-1)},
			device.ErrElementType: {
				errorOf(device.New[string](dev, 1)), errorOf(device.New[struct{ P [2]*int }](dev, 0)),
				errorOf(device.FromSlice(dev, []any{1})), errorOf(device.New[struct{}](dev, 1)),
			},
			device.ErrLength: {v.CopyFrom([]int{1}), v.CopyTo(nil)},
			device.ErrOutOfRange: {
				errorOf(v.Get(3)), v.Set(-1, 0), v.Set(math.MaxInt, 0), errorOf(v.Slice(2, 1).ToSlice()),
				errorOf(v.Slice(0, 4).Slice(0, 0).Clone()), v.Slice(-1, 1).Append(1),
			},
			device.ErrTooLarge: {
				errorOf(device.New[int](dev, math.MaxInt)), v.Resize(math.MaxInt), errorOf(device.New[[1<<15 + 1]byte](dev, 1)),
			},
			device.ErrOutOfMemory: {errorOf(device.New[int](dev, 1<<44)), v.Resize(1 << 44)},
		} {
			for i, err := range errs {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		assert.Equal(t, []int{1, 2, 3}, rig.Read(t, v))
	})
}

func uses(v *device.Vector[int]) []error {
	errs := []error{errorOf(v.ToSlice()), errorOf(v.Clone()), errorOf(v.Get(0)), v.Set(0, 1), v.Append(1), v.Resize(0)}
	for _, err := range v.Values() {
		errs = append(errs, err)
	}
	return errs
}

func TestNilAndZeroVectors(t *testing.T) {
	for _, v := range []*device.Vector[int]{nil, {}} {
		for i, err := range uses(v) {
			assert.ErrorIs(t, err, device.ErrArgument, "use %d", i)
		}
		assert.Zero(t, v.Len()+v.Span().Len())
		assert.NoError(t, v.Close())
	}
}

func TestClose(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, 1, 2, 3)
		slice := v.Slice(0, 2)
		require.NoError(t, slice.Close())
		assert.Equal(t, []int{1, 2}, rig.Read(t, slice))

		require.NoError(t, v.Close())
		require.NoError(t, v.Close())
		for i, err := range append(uses(v), uses(slice)...) {
			assert.ErrorIs(t, err, device.ErrClosed, "use %d", i)
		}
	})
}
