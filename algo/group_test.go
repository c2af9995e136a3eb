package algo_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// These tests have enough rows for every block of a GPU, and so for buckets that are cut, hot groups and further rounds.

const groupedRows = 1<<21 + 3

// skew says how rows spread over so many groups.
type skew struct{ kind, groups int }

var skewNames = []string{"uniform", "Zipf", "sorted", "short runs", "changing hot groups", "rare groups"}

func groupOf(s skew, row int) int {
	uniform := ops.Random{}.IntN(row, s.groups)
	switch s.kind {
	case 1:
		return int(math.Pow(float64(s.groups), ops.Random{}.Float64(row))) - 1
	case 2:
		return row * s.groups / groupedRows
	case 3:
		return ops.Random{}.IntN(row/37, s.groups)
	case 4:
		return ops.Random{}.IntN(row/3000*3+uniform%3, s.groups)
	case 5:
		return uniform * (row % 1000 / 999)
	}
	return uniform
}

func isUnlike(p iter.Pair[int64, int64]) bool { return p.First != p.Second }
func isNotZero(x int64) bool                  { return x != 0 }

func TestGroupsOfManyRows(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		counts := []int{5, 3000, 20_000, 1 << 19}
		if dev.Info().GPU {
			counts = append(counts, 1<<25-9) // These take two passes.
		}
		for _, groups := range counts {
			for kind, name := range skewNames {
				t.Run(fmt.Sprint(groups, " ", name), func(t *testing.T) { checkGroups(t, dev, skew{kind, groups}) })
			}
		}
	})
}

func checkGroups(t *testing.T, dev *device.Device, s skew) {
	scope := device.NewScope(dev)
	defer scope.Close()
	zeros := func() *device.Vector[int64] {
		v, err := device.New[int64](scope, s.groups)
		require.NoError(t, err)
		return v
	}
	want := zeros()
	countWrong := func(got *device.Vector[int64]) int {
		n, err := algo.Count(scope, iter.Zip(got, want), isUnlike)
		require.NoError(t, err)
		return n
	}
	indices, err := algo.Collect(scope, iter.Tabulate(groupedRows, ops.Bind(s, groupOf)))
	require.NoError(t, err)
	values, sums := iter.Counting[int64](1, groupedRows), want.Span()
	require.NoError(t, algo.ForEach(scope, iter.Zip(indices, values), func(row iter.Pair[int, int64]) {
		device.AtomicAdd(sums, row.First, row.Second)
	}))

	byIndex := zeros()
	require.NoError(t, algo.ReduceByIndex(scope, byIndex, indices, values, ops.Plus))
	assert.Zero(t, countWrong(byIndex), "ReduceByIndex")

	keys, totals, err := algo.GroupBy(scope, indices, values, ops.Plus)
	require.NoError(t, err)
	byKey := zeros()
	require.NoError(t, algo.Copy(scope, iter.Permute(byKey, keys), totals))
	assert.Zero(t, countWrong(byKey), "GroupBy")
	distinct, err := algo.Count(scope, want, isNotZero)
	require.NoError(t, err)
	assert.Equal(t, distinct, keys.Len())
}

func TestEachNaNIsAGroup(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n = 1 << 19
		_, rows, err := algo.GroupBy(dev, iter.Constant(math.NaN(), n), iter.Counting(0, n), ops.Plus)
		require.NoError(t, err)
		require.Equal(t, n, rows.Len())
		require.NoError(t, algo.Sort(dev, rows))
		requireEqual(t, dev, rows, func(i int) int { return i })
	})
}

func TestGroupBySumsFloatsAccurately(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n = 1 << 24
		_, sums, err := algo.GroupBy(dev, iter.Constant(1, n), iter.Constant[float32](0.1, n), ops.Plus)
		require.NoError(t, err)
		assert.InEpsilon(t, 0.1*n, rig.Read(t, sums)[0], 1e-4)
	})
}
