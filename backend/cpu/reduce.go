package cpu

import "github.com/warpvec/warpvec/internal/ranges"

// Reduce returns the total of init and then src. init may be nil if src is not empty.
func Reduce[T any](src *ranges.View[T], init *T, op func(T, T) T) (total T, err error) {
	tasks := sharesOf(src.Len())
	sums := make([]T, tasks.count)
	if err := tasks.each(func(task, lo, hi int) { sums[task] = fold(src, lo, hi, op) }); err != nil {
		return total, err
	}
	err = serially(func() {
		tree := newPairwise(op)
		tree.add(sums...)
		switch {
		case len(sums) == 0:
			total = *init
		case init == nil:
			total = tree.finish()
		default:
			total = op(*init, tree.finish())
		}
	})
	return total, err
}

// ReduceInto writes the result of Reduce to the one element of dst.
func ReduceInto[T any](dst, src *ranges.View[T], init *T, op func(T, T) T) error {
	total, err := Reduce(src, init, op)
	if err != nil {
		return err
	}
	return serially(func() { dst.NewWriter()(ranges.Block{Len: 1}, []T{total}) })
}

// fold returns the total of elements lo up to hi, of which there must be at least one.
func fold[T any](src *ranges.View[T], lo, hi int, op func(T, T) T) T {
	tree := newPairwise(op)
	inBlocks(src, lo, hi, func(_ int, values []T) { tree.add(values...) })
	return tree.finish()
}
