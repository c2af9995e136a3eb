package iter

import (
	"fmt"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Permute returns the range whose element i is values[indices[i]]: a gather when read, a scatter when written.
// It is writable if values is. Writing through repeated indices is a race.
//
// An index out of range fails the call that meets it with device.ErrOutOfRange, as an operator's panic would.
func Permute[T any, I constraints.Integer](values Range[T], indices Range[I]) Range[T] {
	v, order := ranges.Of(values), ranges.Of(indices)
	return &ranges.View[T]{
		Node:   ranges.Derive[T](ranges.Permuted, order.Len(), &v.Node, &order.Node),
		Narrow: func(w memory.Window) *ranges.View[T] { return ranges.Of(Permute(v, order.Narrow(w))) },
		NewReader: func() ranges.Reader[T] {
			read := v.NewReader()
			redirect := newRedirection(order, v.Len())
			return func(b ranges.Block) []T { return read(redirect(b)) }
		},
		NewWriter: func() ranges.Writer[T] {
			write := v.NewWriter()
			redirect := newRedirection(order, v.Len())
			return func(b ranges.Block, values []T) { write(redirect(b), values) }
		},
	}
}

// PermuteOr is a read-only [Permute] whose element is missing wherever the index is -1, as it is for a row that
// algo.LeftJoin has not matched. values is not read there, and may be empty.
func PermuteOr[T any, I constraints.Signed](values Range[T], indices Range[I], missing T) Range[T] {
	v, order := ranges.Of(values), ranges.Of(indices)
	return &ranges.View[T]{
		Node:   ranges.Derive[T](ranges.Permuted, order.Len(), &v.Node, &order.Node, &ranges.Of(Constant(missing, 1)).Node),
		Narrow: func(w memory.Window) *ranges.View[T] { return ranges.Of(PermuteOr(v, order.Narrow(w), missing)) },
		NewReader: func() ranges.Reader[T] {
			readValues, readIndices := v.NewReader(), order.NewReader()
			var positions []int
			var buffer []T
			return func(b ranges.Block) []T {
				indices := readIndices(b)
				positions = positions[:0]
				for _, index := range indices {
					if index != -1 {
						positions = append(positions, checkedIndex(index, v.Len()))
					}
				}
				var found []T
				if len(positions) > 0 {
					found = readValues(ranges.Block{Len: len(positions), Indices: positions})
				}
				elements := ranges.Resized(&buffer, b.Len)
				for i, index := range indices {
					if index == -1 {
						elements[i] = missing
					} else {
						elements[i], found = found[0], found[1:]
					}
				}
				return elements
			}
		},
	}
}

// newRedirection returns a function that reads a block of indices and returns the block of values that they name.
func newRedirection[I constraints.Integer](indices *ranges.View[I], n int) func(ranges.Block) ranges.Block {
	read := indices.NewReader()
	var buffer []int
	return func(b ranges.Block) ranges.Block {
		positions := ranges.Resized(&buffer, b.Len)
		for i, index := range read(b) {
			positions[i] = checkedIndex(index, n)
		}
		return ranges.Block{Len: b.Len, Indices: positions}
	}
}

// checkedIndex fails the call unless index is one of n.
func checkedIndex[I constraints.Integer](index I, n int) int {
	if uint64(index) >= uint64(n) {
		panic(indexFailure(index, n))
	}
	return int(index)
}

// indexFailure is apart so that checkedIndex is small enough to be inlined.
func indexFailure[I constraints.Integer](index I, n int) ranges.Failure {
	return ranges.Failure{Err: fmt.Errorf("%w: index %d in a Permute of %d values", errs.OutOfRange, index, n)}
}
