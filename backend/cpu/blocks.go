package cpu

import "github.com/warpvec/warpvec/internal/ranges"

// blockLength returns how many of a range's elements make a block, which is to fit in the first-level cache.
func blockLength(r *ranges.Node) int { return min(1024, max(1, 8<<10/r.Size())) }

// eachBlock divides a range into blocks, and visits them on all cores. newVisitor is called once on each goroutine.
func eachBlock(r *ranges.Node, newVisitor func() func(ranges.Block)) error {
	length := blockLength(r)
	return inParallel(r.Len(), func() func(lo, hi int) {
		visit := newVisitor()
		return func(lo, hi int) {
			for lo < hi {
				block := ranges.Block{First: lo, Len: min(length, hi-lo)}
				visit(block)
				lo += block.Len
			}
		}
	})
}

// inBlocks reads elements lo up to hi a block at a time, in order.
func inBlocks[T any](src *ranges.View[T], lo, hi int, visit func(first int, values []T)) {
	read := src.NewReader()
	length := blockLength(&src.Node)
	for lo < hi {
		block := ranges.Block{First: lo, Len: min(length, hi-lo)}
		visit(lo, read(block))
		lo += block.Len
	}
}

// produce fills dst a block at a time, straight into its memory if that is contiguous. newProducer is called once on
// each goroutine, and returns the function that computes a block.
func produce[U any](dst *ranges.View[U], newProducer func() func(ranges.Block, []U)) error {
	if direct := dst.Slice(); direct != nil {
		return eachBlock(&dst.Node, func() func(ranges.Block) {
			fill := newProducer()
			return func(block ranges.Block) { fill(block, direct[block.First:][:block.Len]) }
		})
	}
	return eachBlock(&dst.Node, func() func(ranges.Block) {
		fill := newProducer()
		write := dst.NewWriter()
		var buffer []U
		return func(block ranges.Block) {
			fill(block, ranges.Resized(&buffer, block.Len))
			write(block, buffer)
		}
	})
}

// tabulate writes as many of f(0) to f(n-1) as dst holds.
func tabulate[T any](dst *ranges.View[T], n int, f func(int) T) error {
	return produce(dst.Cut(0, min(n, dst.Len())), func() func(ranges.Block, []T) {
		return func(block ranges.Block, out []T) {
			for i := range out {
				out[i] = f(block.First + i)
			}
		}
	})
}
