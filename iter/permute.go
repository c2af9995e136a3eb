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

// newRedirection returns a function that reads a block of indices and returns the block of values that they name. It
// fails the call if an index is not below n.
func newRedirection[I constraints.Integer](indices *ranges.View[I], n int) func(ranges.Block) ranges.Block {
	read := indices.NewReader()
	var buffer []int
	return func(b ranges.Block) ranges.Block {
		positions := ranges.Resized(&buffer, b.Len)
		for i, index := range read(b) {
			if uint64(index) >= uint64(n) {
				panic(ranges.Failure{Err: fmt.Errorf("%w: index %d in a Permute of %d values", errs.OutOfRange, index, n)})
			}
			positions[i] = int(index)
		}
		return ranges.Block{Len: b.Len, Indices: positions}
	}
}
