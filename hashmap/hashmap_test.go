package hashmap_test

import (
	"embed"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/hashmap"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

func Example() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	prices, _ := hashmap.New[int32, float64](dev, 100)
	products, _ := device.FromSlice(dev, []int32{7, 8, 7, 9})
	amounts, _ := device.FromSlice(dev, []float64{1, 2, 1.5, 3})
	_ = prices.Insert(dev, products, amounts) // The later price of 7 wins.
	_ = prices.Delete(dev, products.Slice(3, 4))

	values, _ := device.New[float64](dev, 4)
	found, _ := device.New[bool](dev, 4)
	_ = prices.Lookup(dev, values, found, products)
	fmt.Println(prices.Len())
	fmt.Println(values.ToSlice())
	fmt.Println(found.ToSlice())
	// Output:
	// 2
	// [1.5 2 1.5 0] <nil>
	// [true true true false] <nil>
}

func ExampleMap_View() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	squares, _ := hashmap.New[int, int](dev, 10)
	_ = squares.Insert(dev, iter.Tabulate(10, func(i int) int { return i * i }), iter.Counting(0, 10))
	roots := squares.View()
	fmt.Println(algo.Count(dev, iter.Counting(0, 50), func(x int) bool {
		root, isSquare := roots.Get(x)
		return isSquare && root%2 == 1
	}))
	// Output: 4 <nil>
}

func ExampleMap_Entries() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	m, _ := hashmap.New[int, bool](dev, 0)
	_ = m.Insert(dev, iter.Counting(5, 3), iter.Constant(true, 3))
	keys, _, _ := m.Entries(dev)
	_ = algo.Sort(dev, keys)
	fmt.Println(keys.ToSlice())
	// Output: [5 6 7] <nil>
}

func newMap(t *testing.T, ex device.Executor, capacity int) *hashmap.Map[int, int] {
	t.Helper()
	m, err := hashmap.New[int, int](ex, capacity)
	require.NoError(t, err)
	return m
}

func valueOr0(v hashmap.View[int, int], key int) int {
	value, _ := v.Get(key)
	return value
}

// sumThrough adds the values of the keys below n.
func sumThrough(ex device.Executor, v hashmap.View[int, int], n int) (int, error) {
	return algo.Reduce(ex, iter.Tabulate(n, ops.Bind(v, valueOr0)), 0, ops.Plus)
}

func TestAViewLastsUntilTheMapMustGrow(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		m := newMap(t, dev, 10)
		view := m.View()
		for round := range 20 { // Neither repeated keys nor deleted ones take room for good.
			keys := iter.Tabulate(1000, func(i int) int { return 10*round + i%10 })
			require.NoError(t, m.Delete(dev, iter.Counting(10*round-10, 10)))
			require.NoError(t, m.Insert(dev, keys, iter.Counting(0, 1000)))
			sum, err := sumThrough(dev, view, 200)
			require.NoError(t, err)
			require.Equal(t, 9945, sum)
		}
		require.NoError(t, m.Insert(dev, iter.Counting(0, 100), iter.Constant(1, 100)))
		_, err := sumThrough(dev, view, 200)
		assert.ErrorIs(t, err, device.ErrClosed)
		sum, err := sumThrough(dev, m.View(), 200)
		require.NoError(t, err)
		assert.Equal(t, 10045, sum)
	})
}

func TestAFailedInsertChangesNothing(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		m := newMap(t, dev, 4)
		require.NoError(t, m.Insert(dev, iter.Counting(0, 2), iter.Counting(10, 2)))
		assert.ErrorIs(t, m.Insert(dev, iter.Counting(0, 3), iter.Counting(0, 2)), device.ErrLength)
		assert.ErrorIs(t, m.Insert(dev, iter.Counting(0, 3), iter.Tabulate(3, func(i int) int { return 1 / (i - 1) })), ops.ErrPanic)
		_ = dev.Sync() // A GPU reports the panic here too.

		refusals := 0
		for limit := int64(1 << 12); m.Len() == 2; limit += limit / 4 {
			sum, err := sumThrough(dev, m.View(), 2000)
			require.NoError(t, err)
			require.Equal(t, 21, sum)
			require.NoError(t, dev.SetMemoryLimit(limit))
			if err := m.Insert(dev, iter.Counting(0, 2000), iter.Constant(1, 2000)); err != nil {
				require.ErrorIs(t, err, device.ErrOutOfMemory)
				refusals++
			}
			require.NoError(t, dev.SetMemoryLimit(0))
		}
		assert.Equal(t, 2000, m.Len())
		assert.Positive(t, refusals)
	})
}

func TestAScopeClosesAMapThatHasGrown(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		scope := device.NewScope(dev)
		m := newMap(t, scope, 0)
		require.NoError(t, m.Insert(dev, iter.Counting(0, 500), iter.Counting(0, 500)))
		require.NoError(t, scope.Close())
		memory, err := dev.Memory()
		require.NoError(t, err)
		assert.Zero(t, memory.InUse)

		none := iter.Counting(0, 0)
		_, _, entriesErr := m.Entries(dev)
		for _, err := range []error{m.Insert(dev, none, none), m.Delete(dev, none), entriesErr} {
			assert.ErrorIs(t, err, device.ErrClosed)
		}
		assert.NoError(t, m.Close())
	})
}

func TestBadMapsAreRefused(t *testing.T) {
	dev, none := rig.CPU(t), iter.Counting(0, 0)
	for _, m := range []*hashmap.Map[int, int]{nil, new(hashmap.Map[int, int])} {
		assert.ErrorIs(t, m.Insert(dev, none, none), device.ErrArgument)
		assert.Zero(t, m.Len())
		sum, err := sumThrough(dev, m.View(), 3)
		assert.NoError(t, err)
		assert.Zero(t, sum)
	}
	_, negative := hashmap.New[int, int](dev, -1)
	_, huge := hashmap.New[int, int](dev, 1<<62)
	_, strings := hashmap.New[string, int](dev, 1)
	assert.ErrorIs(t, negative, device.ErrArgument)
	assert.ErrorIs(t, huge, device.ErrTooLarge)
	assert.ErrorIs(t, strings, device.ErrElementType)
	assert.ErrorContains(t, strings, "strvec.Encode")
}

func TestWarmChangesNoEntry(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		m := newMap(t, dev, 4)
		require.NoError(t, m.Insert(dev, iter.Counting(0, 2), iter.Counting(10, 2)))
		view := m.View()
		require.NoError(t, dev.Warm(func(ex device.Executor) error {
			return errors.Join(m.Insert(ex, iter.Counting(0, 1<<30), iter.Counting(0, 1<<30)), m.Delete(ex, iter.Counting(0, 9)))
		}))
		sum, err := sumThrough(dev, view, 100)
		require.NoError(t, err)
		assert.Equal(t, 21, sum)
		assert.Equal(t, 2, m.Len())
	})
}

// A GPU first sorts so many rows by their place in so large a table.
func TestTheLastOfManyRowsWins(t *testing.T) {
	const keys, rows = 1 << 21, 3 << 20
	dev := rig.GPU(t, force.Paths{})
	m := newMap(t, dev, keys)
	require.NoError(t, m.Insert(dev, iter.Tabulate(rows, func(i int) int { return i % keys }), iter.Counting(0, rows)))
	assert.Equal(t, keys, m.Len())
	view := m.View()
	right, err := algo.Count(dev, iter.Counting(rows-keys, keys), func(row int) bool { return valueOr0(view, row%keys) == row })
	require.NoError(t, err)
	assert.Equal(t, keys, right)
}
