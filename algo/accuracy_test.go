package algo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

type point struct{ X [2]float32 }

func TestLongFloatSumsAreAccurate(t *testing.T) {
	n := 1<<25 + 12345
	if testing.Short() {
		n = 1<<21 + 12345
	}
	const term, tolerance = float32(0.1), 2e-6
	terms := iter.Constant(term, n)
	keys := iter.Map(iter.Counting(0, n), func(i int) bool { return i >= 1000 })
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		check := func(name string, count int, got float32, err error) {
			require.NoError(t, err, name)
			assert.InEpsilon(t, float64(count)*float64(term), got, tolerance, "%s of %d terms", name, count)
		}
		sum, err := algo.Reduce(dev, terms, 0, ops.Plus)
		check("Reduce", n, sum, err)

		out := rig.Zeros[float32](t, dev, n)
		err = algo.SegmentedReduce(dev, out.Slice(0, 1), terms, rig.Vector(t, dev, 1000, n), 0, ops.Plus)
		check("SegmentedReduce", n-1000, rig.Read(t, out.Slice(0, 1))[0], err)
		_, err = algo.ReduceByKey(dev, iter.Discard[bool](2), out, keys, terms, ops.Equal, ops.Plus)
		check("ReduceByKey", n-1000, rig.Read(t, out.Slice(1, 2))[0], err)

		for _, scan := range []struct {
			name    string
			skipped int // How many of the first i elements are not in result i.
			run     func() error
		}{
			{"InclusiveScan", -1, func() error { return algo.InclusiveScan(dev, out, terms, ops.Plus) }},
			{"ExclusiveScanByKey", 1000, func() error {
				return algo.ExclusiveScanByKey(dev, out, keys, terms, 0, ops.Equal, ops.Plus)
			}},
			{"a scan of structs", -1, func() error {
				return algo.InclusiveScan(dev, iter.MapOutput(out, func(p point) float32 { return p.X[1] }),
					iter.Constant(point{[2]float32{0, term}}, n),
					func(a, b point) point { return point{[2]float32{0, a.X[1] + b.X[1]}} })
			}},
		} {
			err := scan.run()
			got := rig.Read(t, out)
			for i := n - 1; i > 1001; i -= 1 + i/50 {
				check(scan.name, i-scan.skipped, got[i], err)
			}
		}
	})
}
