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
	newBlockReader(src).each(lo, hi, visit)
}

// blockReader is a reader that one goroutine keeps for many calls of inBlocks.
type blockReader[T any] struct {
	read   ranges.Reader[T]
	length int
}

func newBlockReader[T any](src *ranges.View[T]) blockReader[T] {
	return blockReader[T]{src.NewReader(), blockLength(&src.Node)}
}

func (r blockReader[T]) each(lo, hi int, visit func(first int, values []T)) {
	for lo < hi {
		block := ranges.Block{First: lo, Len: min(r.length, hi-lo)}
		visit(lo, r.read(block))
		lo += block.Len
	}
}

// output is one goroutine's way to write a range, straight into its memory if that is contiguous.
type output[T any] struct {
	length int
	direct []T
	write  ranges.Writer[T]
	buffer []T
}

func newOutput[T any](dst *ranges.View[T]) *output[T] {
	return &output[T]{length: dst.Len(), direct: dst.Slice(), write: dst.NewWriter()}
}

// fill has compute set n elements from first on, or as many as the range holds.
func (o *output[T]) fill(first, n int, compute func(out []T)) {
	switch n = min(n, o.length-first); {
	case n <= 0:
	case o.direct != nil:
		compute(o.direct[first:][:n])
	default:
		compute(ranges.Resized(&o.buffer, n))
		o.write(ranges.Block{First: first, Len: n}, o.buffer)
	}
}

// put writes values from first on, as far as the range reaches.
func (o *output[T]) put(first int, values []T) {
	if n := min(len(values), o.length-first); n > 0 {
		o.write(ranges.Block{First: first, Len: n}, values[:n])
	}
}

// produce fills dst a block at a time, straight into its memory if that is contiguous. newProducer is called once on
// each goroutine, and returns the function that computes a block.
func produce[U any](dst *ranges.View[U], newProducer func() func(ranges.Block, []U)) error {
	return eachBlock(&dst.Node, func() func(ranges.Block) {
		compute, out := newProducer(), newOutput(dst)
		return func(block ranges.Block) { out.fill(block.First, block.Len, func(out []U) { compute(block, out) }) }
	})
}

// tabulate writes as many of f(0) to f(n-1) as dst holds.
func tabulate[T any](dst *ranges.View[T], n int, f func(int) T) error {
	return produce(dst.Cut(0, min(n, dst.Len())), func() func(ranges.Block, []T) {
		return func(block ranges.Block, out []T) { ranges.ApplyAt(out, block.First, f) }
	})
}
