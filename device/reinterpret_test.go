package device_test

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func ExampleReinterpret() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	coordinates, _ := device.FromSlice(dev, []float32{3, 4, 0, 1, 2, 2})

	points := device.Reinterpret[[3]float32](coordinates)
	_ = algo.MergeSort(dev, points, func(a, b [3]float32) bool { return a[0] < b[0] })
	fmt.Println(points.Len())
	fmt.Println(coordinates.ToSlice())
	// Output:
	// 2
	// [1 2 2 3 4 0] <nil>
}

func TestReinterpretSharesMemory(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector[uint32](t, dev, 1, 2, 3, 4, 5)
		bytes := device.Reinterpret[byte](v.Slice(1, 5))
		triples := device.Reinterpret[[3]byte](bytes.Slice(4, 10))
		require.NoError(t, triples.Set(1, [3]byte{0, 9, 0}))
		assert.Equal(t, []uint32{1, 2, 3, 9, 5}, rig.Read(t, v))
		assert.Equal(t, [][3]byte{{3, 0, 0}, {0, 9, 0}}, rig.Read(t, triples))
		assert.Equal(t, []int32{9}, rig.Read(t, device.Reinterpret[int32](bytes.Slice(8, 12))))
		assert.Empty(t, rig.Read(t, device.Reinterpret[[7]uint64](bytes.Slice(5, 5))))

		require.NoError(t, bytes.Close(), "like a slice, it owns nothing")
		grown := device.Reinterpret[uint16](v)
		require.NoError(t, grown.Append(7))
		require.NoError(t, v.Close())
		assert.ErrorIs(t, errorOf(triples.ToSlice()), device.ErrClosed)
		assert.ErrorIs(t, triples.Set(0, [3]byte{}), device.ErrClosed)
		assert.Equal(t, []uint16{5, 0, 7}, rig.Read(t, grown.Slice(8, 11)))
	})
}

func TestEveryUseOfAMisfitFails(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		bytes := rig.Zeros[byte](t, dev, 40)
		for want, misfit := range map[error]*device.Vector[int]{
			device.ErrLength:     device.Reinterpret[int](bytes.Slice(0, 39)),
			device.ErrArgument:   device.Reinterpret[int](bytes.Slice(4, 36)),
			device.ErrOutOfRange: device.Reinterpret[int](bytes.Slice(0, 48)),
		} {
			assert.Zero(t, misfit.Len())
			for _, err := range uses(misfit) {
				assert.ErrorIs(t, err, want)
			}
		}
		assert.ErrorIs(t, errorOf(device.Reinterpret[*int](bytes).ToSlice()), device.ErrElementType)
		assert.ErrorIs(t, errorOf(device.Reinterpret[struct{}](bytes).ToSlice()), device.ErrElementType)
		assert.ErrorIs(t, errorOf(device.Reinterpret[int, byte](nil).ToSlice()), device.ErrArgument)
		assert.ErrorIs(t, algo.Fill(rig.CPU(t), device.Reinterpret[int](bytes), 1), device.ErrWrongDevice)
	})
}

func TestAliasingAcrossTypes(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, [2]int32{1, 2}, [2]int32{3, 4})
		parts := func() *device.Vector[int32] { return device.Reinterpret[int32](v) }
		require.NoError(t, algo.Transform(dev, parts(), parts(), ops.Negate), "in place")
		require.NoError(t, algo.Copy(dev, iter.Stride(parts(), 2), iter.Stride(parts().Slice(1, 4), 2)), "between columns")
		require.NoError(t, algo.Transform(dev, device.Reinterpret[int64](v), v, func(x [2]int32) int64 { return int64(x[0] + x[1]) }))
		assert.Equal(t, [][2]int32{{-4, -1}, {-8, -1}}, rig.Read(t, v))

		first := func(x [2]int32) int32 { return x[0] }
		assert.ErrorIs(t, algo.Transform(dev, parts().Slice(0, 2), v, first), device.ErrAliasing)
		assert.NoError(t, algo.Transform(dev, parts().Slice(2, 3), v.Slice(0, 1), first))

		bytes := device.Reinterpret[byte](v)
		tripleAt := func(i int) []*device.Vector[[3]byte] {
			return []*device.Vector[[3]byte]{device.Reinterpret[[3]byte](bytes.Slice(i, i+3))}
		}
		assert.ErrorIs(t, algo.CopyBatched(dev, tripleAt(0), tripleAt(2)), device.ErrAliasing)
		require.NoError(t, algo.CopyBatched(dev, tripleAt(4), tripleAt(0)))
		require.NoError(t, algo.Copy(dev, tripleAt(1)[0], tripleAt(0)[0]), "contiguous ranges may overlap in any way")
		assert.Equal(t, []uint32{0xfffffcfc, 0xfffffffc}, rig.Read(t, device.Reinterpret[uint32](v.Slice(0, 1))))
	})
}

func TestFailuresCrossTypes(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		pairs := rig.Zeros[[2]int](t, dev, 3)
		parts := device.Reinterpret[int](pairs)
		require.ErrorIs(t, thenSync(dev, algo.Transform(dev, parts.Slice(2, 4), parts.Slice(2, 4), reciprocal)), ops.ErrPanic)
		assert.ErrorIs(t, errorOf(pairs.Get(1)), ops.ErrPanic)
		assert.NoError(t, errorOf(pairs.Get(0)))
		assert.NoError(t, errorOf(parts.Get(4)))

		assert.ErrorIs(t, parts.Set(2, 1), ops.ErrPanic, "half an element does not repair it")
		require.NoError(t, algo.Fill(dev, parts.Slice(2, 4), 7))
		assert.Equal(t, [][2]int{{}, {7, 7}, {}}, rig.Read(t, pairs))

		n, err := algo.Select(dev, parts, iter.Counting(1, 5), func(x int) bool { return x%2 == 1 })
		require.NoError(t, err)
		assert.Equal(t, []int{1, 3, 5, 7}, rig.Read(t, parts.Slice(0, n+1)))
	})
}

func TestStreamsAreOrderedAcrossTypes(t *testing.T) {
	everywhere(t, func(t *testing.T, dev *device.Device) {
		bytes := rig.Zeros[byte](t, dev, 64)
		words := rig.Pinned[uint64](t, dev, 1, 2, 3, 4, 5, 6, 7, 8)
		require.NoError(t, device.Upload(rig.Stream(t, dev), device.Reinterpret[uint64](bytes), words))
		assert.Equal(t, uint64(8), binary.LittleEndian.Uint64(rig.Read(t, bytes.Slice(56, 64))))
	})
}

func TestASliceOfASpanTracksOnlyItsOwnElements(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, 1, 2, 3, 4)
		var middle device.Span[int] = v.Span().Slice(1, 4).Slice(0, 2) //nolint:staticcheck,revive // Package rig has no source.
		require.NoError(t, algo.For(dev, 2, func(i int) { middle.Set(i, -middle.At(i)) }))
		assert.Equal(t, []int{1, -2, -3, 4}, rig.Read(t, v))

		require.ErrorIs(t, thenSync(dev, algo.For(dev, 3, func(i int) { middle.Set(i, 0) })), ops.ErrPanic)
		assert.ErrorIs(t, errorOf(v.Get(2)), ops.ErrPanic)
		assert.NoError(t, errorOf(v.Get(0)))
		assert.NoError(t, errorOf(v.Get(3)))
		assert.PanicsWithError(t, "slice bounds out of range [1:3] with length 2", func() { middle.Slice(1, 3) })
	})
}
