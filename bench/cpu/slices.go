package main

import (
	"cmp"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
)

// cellsBesideSlices sets MergeSortFunc on one core beside slices.SortFunc, which is not stable, on a 32nd of the length.
func cellsBesideSlices() []cell {
	sorting := func(name string, compare func(a, b int32) int) cell {
		return cell{"CPUBesideSlices/" + name, func(w *work.Space, n int) (baseline, ours float64) {
			input, keys, plain := work.Collect(w, randomNumbers[int32](n/32, 1)), work.Allocate[int32](w, n/32), make([]int32, n/32)
			baseline = medianTime(w, func() error { return input.CopyTo(plain) }, func() error {
				slices.SortFunc(plain, compare)
				return nil
			})
			return baseline, onOneCore(func() float64 {
				return medianTime(w, func() error { return algo.Copy(w.Ex, keys, input) },
					func() error { return algo.MergeSortFunc(w.Ex, keys, compare) })
			})
		}}
	}
	return []cell{
		sorting("numbers", cmp.Compare[int32]),
		sorting("by-a-key", func(a, b int32) int { return cmp.Compare(a>>4, b>>4) }),
		sorting("without-a-key", func(a, b int32) int { return cmp.Compare(crossProduct(a, b), crossProduct(b, a)) }),
	}
}
