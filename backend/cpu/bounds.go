package cpu

import (
	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/ranges"
)

// Bounds sets each element of dst to how many elements of sorted go before its needle or, if upper is set, do not
// go after it. A block's searches advance in step, so that their cache misses overlap.
func Bounds[T any, I constraints.Integer](
	dst *ranges.View[I], sorted, needles *ranges.View[T], less func(a, b T) bool, upper bool,
) error {
	return produce(dst, func() func(ranges.Block, []I) {
		readNeedles, readSorted := needles.NewReader(), sorted.NewReader()
		var buffer []int
		return func(block ranges.Block, out []I) {
			// The bound of needle i is among the `candidates` indices that start at bounds[i].
			sought := readNeedles(block)
			bounds := ranges.Resized(&buffer, block.Len)
			clear(bounds)
			for candidates := uint(sorted.Len()) + 1; candidates > 1; candidates -= candidates / 2 {
				half := int(candidates / 2)
				for i := range bounds {
					bounds[i] += half - 1
				}
				probes := readSorted(ranges.Block{Len: len(bounds), Indices: bounds})
				bisect(bounds, probes, sought, half, less, upper)
			}
			for i, bound := range bounds {
				out[i] = I(bound)
			}
		}
	})
}

// bisect takes one step of each search. On entry a position is that of its probe, the last candidate of the lower half.
// It moves to the start of the half that holds the bound. The if in the loop compiles without a branch.
func bisect[T any](positions []int, probes, needles []T, half int, less func(a, b T) bool, upper bool) {
	first, second := probes, needles
	if upper {
		first, second = needles, probes
	}
	for i := range positions {
		step := 1 - half
		if less(first[i], second[i]) != upper {
			step = 1
		}
		positions[i] += step
	}
}
