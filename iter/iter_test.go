package iter_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
)

func collect[T any](t *testing.T, dev *device.Device, r iter.Range[T]) []T {
	t.Helper()
	v := rig.Zeros[T](t, dev, r.Len())
	require.NoError(t, algo.Transform(dev, v, r, same[T]))
	return rig.Read(t, v)
}

func TestShuffleIsABijection(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, n := range []int{0, 1, 2, 3, 255, 256, 257, 1000, 1<<16 + 1, 300 * 300, 1<<18 - 1} {
			order := collect(t, dev, iter.Shuffle(n, uint64(n)))
			slices.Sort(order)
			require.Equal(t, collect(t, dev, iter.Counting(0, n)), order)
		}
	})
}

// Users keep a seed in order to repeat a split of their data, so every release must give the orders of the first.
func TestShuffleKeepsItsOrders(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for n, want := range map[int][]int{
			10:        {2, 9, 7, 8},
			1000:      {312, 901, 606, 975},
			100_000:   {44890, 65986, 98744, 17747},
			1<<24 + 1: {13752492, 10170935, 6608834, 16097764},
		} {
			assert.Equal(t, want, collect(t, dev, iter.Slice(iter.Shuffle(n, 7), 0, 4)), "n is %d", n)
		}
	})
}

func TestShuffleReachesEveryOrderEvenly(t *testing.T) {
	dev := rig.CPU(t)
	counts := map[[4]int]int{}
	for seed := range uint64(24 * 200) {
		counts[[4]int(collect(t, dev, iter.Shuffle(4, seed)))]++
	}
	require.Len(t, counts, 24)
	for order, count := range counts {
		assert.InDelta(t, 200, count, 60, "%v", order) // The margin is over four standard deviations.
	}
}

func TestExtremeLengthsAndSteps(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		all := iter.Counting(0, math.MaxInt)
		assert.Equal(t, []int{math.MaxInt - 1, math.MaxInt - 2}, collect(t, dev, iter.Slice(iter.Reverse(all), 0, 2)))
		assert.Equal(t, []int{0, 1 << 62}, collect(t, dev, iter.Stride(all, 1<<62)))
		assert.Equal(t, []int{0}, collect(t, dev, iter.Stride(iter.Stride(all, 1<<62), math.MaxInt)))
		assert.Len(t, collect(t, dev, iter.Slice(iter.Shuffle(math.MaxInt, 1), 5, 9)), 4)
	})
}

func TestALargeConstant(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		var page [16 << 10]byte
		page[0], page[len(page)-1] = 1, 2
		assert.Equal(t, [][16 << 10]byte{page, page}, collect(t, dev, iter.Constant(page, 2)))
	})
}

func TestARangeKeepsTheElementsThatItsVectorHad(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, 1, 2)
		r := iter.Reverse(v)
		require.NoError(t, v.Append(3))
		assert.Equal(t, []int{2, 1}, collect(t, dev, r))
	})
}

func TestLimitsOnNesting(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, 0, 1)
		var deep, bushy iter.Range[int] = v, v
		for range 150 {
			deep = iter.Reverse(iter.Map(deep, func(x int) int { return x + 1 }))
			bushy = iter.Permute(bushy, bushy)
		}
		assert.Equal(t, []int{150, 151}, collect(t, dev, deep))
		assert.ErrorIs(t, algo.Transform(dev, iter.Discard[int](2), bushy, same), device.ErrTooLarge)
		if rig.Backend(dev) != nil {
			assert.ErrorIs(t, algo.Transform(dev, v, iter.Map(deep, same), same), device.ErrTooLarge)
		}
	})
}
