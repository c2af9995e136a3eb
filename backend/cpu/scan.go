package cpu

import (
	"slices"

	"github.com/warpvec/warpvec/internal/ranges"
)

// Scan writes the running results of op, starting anew at the first element and at each of the heads, which may be
// nil. With an init it is exclusive. It finds what each task comes to, and then scans them all at once.
func Scan[T any](dst, src *ranges.View[T], heads Marks, init *T, op func(T, T) T) error {
	tasks := sharesOf(src.Len())
	carries := make([]T, tasks.count) // What comes before each task.
	err := tasks.each(func(task, lo, hi int) {
		if task+1 == tasks.count {
			return
		}
		from := lo
		if heads != nil {
			for from = hi - 1; from > lo && heads[from] == 0; from-- {
				continue
			}
		}
		carries[task+1] = fold(src, from, hi, op)
	})
	if err != nil {
		return err
	}
	if err := serially(func() {
		for task := 1; task < tasks.count; task++ {
			switch lo, hi := tasks.bounds(task - 1); {
			case lo > 0 && (heads == nil || !slices.Contains(heads[lo:hi], 1)):
				carries[task] = op(carries[task-1], carries[task])
			case init != nil:
				carries[task] = op(*init, carries[task])
			}
		}
	}); err != nil {
		return err
	}

	return tasks.each(func(task, lo, hi int) {
		write, sum := dst.NewWriter(), carries[task]
		var buffer []T
		inBlocks(src, lo, hi, func(first int, values []T) {
			out := ranges.Resized(&buffer, len(values))
			for i, x := range values {
				switch head := first+i == 0 || heads != nil && heads[first+i] != 0; {
				case init != nil && head:
					out[i], sum = *init, op(*init, x)
				case init != nil:
					out[i], sum = sum, op(sum, x)
				case head:
					out[i], sum = x, x
				default:
					sum = op(sum, x)
					out[i] = sum
				}
			}
			write(ranges.Block{First: first, Len: len(out)}, out)
		})
	})
}
