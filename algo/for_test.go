package algo_test

import (
	"fmt"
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

func ExampleFor2D() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	const width, height = 3, 2
	matrix, _ := device.FromSlice(dev, []int{1, 2, 3, 4, 5, 6})
	transposed, _ := device.New[int](dev, width*height)

	from, to := matrix.Span(), transposed.Span()
	_ = algo.For2D(dev, width, height, func(x, y int) { to.Set(x*height+y, from.At(y*width+x)) })
	fmt.Println(transposed.ToSlice())
	// Output: [1 4 2 5 3 6] <nil>
}

func ExampleFor3D() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	const side = 2
	cube, _ := device.New[int](dev, side*side*side)

	cells := cube.Span()
	_ = algo.For3D(dev, side, side, side, func(x, y, z int) { cells.Set((z*side+y)*side+x, 100*z+10*y+x) })
	fmt.Println(cube.ToSlice())
	// Output: [0 1 10 11 100 101 110 111] <nil>
}

func ExampleForEachInSegments() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	firstEdges, _ := device.FromSlice(dev, []int{0, 3, 3, 5}) // Vertex 1 has no edges.
	sources, _ := device.New[int](dev, 5)

	sourceOf := sources.Span()
	_ = algo.ForEachInSegments(dev, firstEdges, func(vertex, edge int) { sourceOf.Set(edge, vertex) })
	fmt.Println(sources.ToSlice())
	// Output: [0 0 0 2 2] <nil>
}

func divide2(x, y int)    { _ = x / y }
func divide3(x, _, z int) { _ = x / z }

func TestGridsAreChecked(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		assert.ErrorIs(t, algo.For2D(dev, 0, -1, divide2), device.ErrArgument)
		assert.ErrorIs(t, algo.For2D(dev, 1, 1, nil), device.ErrArgument)
		assert.ErrorIs(t, algo.For3D(dev, math.MaxInt32, math.MaxInt32, 3, divide3), device.ErrTooLarge)
		assert.NoError(t, synced(dev, algo.For3D(dev, math.MaxInt, math.MaxInt, 0, divide3)))
		assert.NoError(t, synced(dev, algo.For3D(dev, 0, math.MaxInt, math.MaxInt, divide3)))
		assert.ErrorIs(t, synced(dev, algo.For2D(dev, 70, 70, divide2)), ops.ErrPanic)
		assert.ErrorIs(t, synced(dev, algo.For3D(dev, 9, 9, 9, divide3)), ops.ErrPanic)
	})
}

func TestSegmentsToVisitAreChecked(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		ignore := func(_, _ int) {}
		assert.ErrorIs(t, algo.ForEachInSegments(dev, rig.Vector[int](t, dev), ignore), device.ErrLength)
		for _, offsets := range [][]int{{-1}, {-1, 3}, {0, 5, 4, 9}, {3, math.MinInt}} {
			assert.ErrorIs(t, synced(dev, algo.ForEachInSegments(dev, rig.Vector(t, dev, offsets...), ignore)), device.ErrOutOfRange, offsets)
		}
		assert.ErrorIs(t, synced(dev, algo.ForEachInSegments(dev, rig.Vector[uint64](t, dev, 0, 1<<63), ignore)), device.ErrOutOfRange)
		assert.NoError(t, synced(dev, algo.ForEachInSegments(dev, rig.Vector(t, dev, 7), divide2)))
		assert.ErrorIs(t, synced(dev, algo.ForEachInSegments(dev, rig.Vector(t, dev, 0, 2), divide2)), ops.ErrPanic)
	})
}

func TestHugeGridsAndSegments(t *testing.T) {
	const side = 1 << 17
	dev := hugeGPU(t, force.Paths{})
	// Each adds up the indices of every 2^24th call.
	sumOf := func(run func(visit func(i int)) error) int {
		sum := rig.Zeros[int](t, dev, 1)
		require.NoError(t, run(ops.BindFor(sum.Span(), func(sum device.Span[int], i int) {
			if i%(1<<24) == 1<<24-1 {
				device.AtomicAdd(sum, 0, i)
			}
		})))
		return rig.Read(t, sum)[0]
	}
	const visited int64 = side * side >> 24
	want := visited*(visited+1)/2<<24 - visited
	assert.EqualValues(t, want, sumOf(func(visit func(int)) error {
		return algo.For2D(dev, side, side, func(x, y int) { visit(y*side + x) })
	}))
	assert.EqualValues(t, want, sumOf(func(visit func(int)) error {
		return algo.For3D(dev, int(visited<<24), 1, 1, func(x, _, _ int) { visit(x) })
	}))
	assert.EqualValues(t, want, sumOf(func(visit func(int)) error {
		offsets := iter.Tabulate(3, func(i int) int { return i * i * side * side / 4 })
		return algo.ForEachInSegments(dev, offsets, func(_, i int) { visit(i) })
	}))
}
