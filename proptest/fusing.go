package proptest

import (
	"fmt"
)

// fusedULPs is, for each size of float, the distance at which half the digits agree.
var fusedULPs = map[int]uint64{32: 1 << 12, 64: 1 << 26}

// maxOutlierShare is the share of results, averaged over the trials, that may be further off than fusedULPs.
const maxOutlierShare = 0.05

// fusing allows for a model that rounds x*y + z once, where the GPU rounds twice. No tolerance covers all that follows
// from that: the sum may cancel, overflow or decide a branch. But it seldom does, so such results are only counted.
type fusing struct {
	trials   int
	outliers float64 // Summed as shares of their trials, not counted, since a long trial may repeat one input throughout.
	example  error   // The first outlier.
}

func (f *fusing) addOutlier(length int, difference error) {
	f.outliers += 1 / float64(length)
	if f.example == nil {
		f.example = difference
	}
}

// checkOutliers returns an error if there were too many outliers. f may be nil.
func (f *fusing) checkOutliers() error {
	if f == nil || f.outliers <= maxOutlierShare*float64(f.trials) {
		return nil
	}
	return fmt.Errorf("%.0f%% of the results are far from Go's (%w). Go fuses multiply-adds in this build and a GPU "+
		"does not; to compare exactly, convert each product, as in float32(x*y) + z, or test with "+
		"-gcflags=all=-d=fmahash=n", 100*f.outliers/float64(f.trials), f.example)
}
