package cpu

import "github.com/warpvec/warpvec/internal/ranges"

// AdjacentDifference sets dst[0] = src[0] and dst[i] = op(src[i], src[i-1]). They may be the same range.
func AdjacentDifference[T any](dst, src *ranges.View[T], op func(current, previous T) T, inPlace bool) error {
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
	loop := loopOf(op)
	return tasks.each(func(task, lo, hi int) {
		out, previous := newOutput(dst), before[task]
		var saved []T
		inBlocks(src, lo, hi, func(first int, in []T) {
			if inPlace {
				saved = append(saved[:0], in...)
				in = saved
			}
			out.fill(first, len(in), func(out []T) {
				out[0] = in[0]
				if first > 0 {
					out[0] = op(in[0], previous)
				}
				loop(out[1:], in[1:], in)
			})
			previous = in[len(in)-1]
		})
	})
}
