package cpu

import "github.com/warpvec/warpvec/internal/ranges"

// AdjacentDifference sets dst[0] = src[0] and dst[i] = op(src[i], src[i-1]). They may be the same range.
func AdjacentDifference[T any](dst, src *ranges.View[T], op func(current, previous T) T) error {
	// Each task needs the element before its share. In place another task overwrites that, so these are read first.
	tasks := sharesOf(src.Len())
	before := make([]T, tasks.count)
	err := serially(func() {
		read := src.NewReader()
		for task := 1; task < tasks.count; task++ {
			lo, _ := tasks.bounds(task)
			before[task] = read(ranges.Block{First: lo - 1, Len: 1})[0]
		}
	})
	if err != nil {
		return err
	}
	return tasks.each(func(task, lo, hi int) {
		write := dst.NewWriter()
		previous := before[task]
		var buffer []T
		inBlocks(src, lo, hi, func(first int, in []T) {
			out := ranges.Resized(&buffer, len(in))
			out[0] = in[0]
			if first > 0 {
				out[0] = op(in[0], previous)
			}
			apply2(out[1:], in[1:], in, op)
			previous = in[len(in)-1]
			write(ranges.Block{First: first, Len: len(in)}, out)
		})
	})
}
