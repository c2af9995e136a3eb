package algo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// A sample seldom misleads, and the CPU hardly ever sorts, so this calls those methods itself.
func TestEachMethodOfGrouping(t *testing.T) {
	const n, distinct = 300_000, 100_000
	type key = [2]int32
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		g := grouper[key, int]{device.NewScope(dev), ops.Plus[int]}
		defer g.scope.Close()
		model, want := make([]key, n), map[key]int{}
		for i := range model {
			model[i] = key{7, int32(i % distinct)}
			want[model[i]] += i
		}
		keys, values := rig.Vector(t, dev, model...), iter.Counting(0, n)
		check := func(result groups[key, int], err error) {
			require.NoError(t, err)
			got, sums := map[key]int{}, rig.Read(t, result.values)
			for i, key := range rig.Read(t, result.keys) {
				got[key] = sums[i]
			}
			assert.Len(t, sums, distinct)
			assert.True(t, assert.ObjectsAreEqual(want, got), "the groups differ")
		}
		for _, estimate := range []int{1, distinct / 2, distinct - 1000} {
			check(g.inRounds(g.scope, keys, values, estimate))
		}
		check(g.bySorting(g.scope, keys, values))
	})
}
