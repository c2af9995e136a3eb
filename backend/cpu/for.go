package cpu

import (
	"math"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/ranges"
)

// For calls f once with each position in indices, which count from 0.
func For(indices *ranges.Node, f func(int)) error { return eachInParallel(indices.Len(), f) }

// ForEach calls f once with each element of src.
func ForEach[T any](src *ranges.View[T], f func(T)) error {
	return eachBlock(&src.Node, func() func(ranges.Block) {
		read := src.NewReader()
		return func(block ranges.Block) {
			for _, x := range read(block) {
				f(x)
			}
		}
	})
}

// For2D calls f once with each point of a grid.
func For2D(width, height int, f func(x, y int)) error {
	return eachRowPart(width, height, func(row, lo, hi int) {
		for x := lo; x < hi; x++ {
			f(x, row)
		}
	})
}

// For3D is For2D in three dimensions.
func For3D(width, height, depth int, f func(x, y, z int)) error {
	return eachRowPart(width, height*depth, func(row, lo, hi int) {
		y, z := row%height, row/height
		for x := lo; x < hi; x++ {
			f(x, y, z)
		}
	})
}

// eachRowPart divides the points of a grid among the cores, and visits each share a row at a time, from x = lo up to hi.
func eachRowPart(width, rows int, visit func(row, lo, hi int)) error {
	return inParallel(width*rows, func() func(lo, hi int) {
		return func(lo, hi int) {
			for row := lo / width; row*width < hi; row++ {
				visit(row, max(lo-row*width, 0), min(hi-row*width, width))
			}
		}
	})
}

// ForEachInSegments calls f once with each index between two adjacent offsets, and with the number of that segment.
func ForEachInSegments[I constraints.Integer](s *Scratch, offsets *ranges.View[I], f func(segment, i int)) error {
	bounds, err := readOffsets(s, offsets, math.MaxInt)
	if err != nil {
		return err
	}
	first := bounds[0]
	for i := range bounds {
		bounds[i] -= first // eachPart counts from the start of the first segment.
	}
	return eachPart(bounds[1:], bounds[len(bounds)-1], math.MaxInt, func() func(segment, offset, length int) {
		return func(segment, offset, length int) {
			start := first + bounds[segment] + offset
			for i := range length {
				f(segment, start+i)
			}
		}
	})
}
