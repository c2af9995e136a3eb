package plan

import (
	"math"
	"reflect"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	pieceTableTemplate   = template("PieceTable")
	copyElementsTemplate = template("CopyElements")
	copyChunksTemplate   = template("CopyChunks")
	repeatKeysTemplate   = template("RepeatKeys")

	measureBatchesTemplate = template("MeasureBatches")
	expandTemplate         = template("Expand")
	sumBatchesKernel       = kernelKind{"expand.cuh", template("SumBatches")}
)

// expansion is pieces of work whose sizes only the GPU knows: see expand.cuh.
type expansion struct {
	header   string
	addJob   func(*Launch)
	shape    expandShape
	pieces   int
	expected int    // About the most units that there can be. It only sizes the grid.
	limit    int    // The units to work on at most.
	total    uint64 // Where to write how many there are, if not 0.
}

func (p *Plan) expand(e expansion) {
	batches := divideUp(e.pieces, e.shape.slots())
	counts := p.reserve(8 * batches)
	start := func(kernel token) *Launch {
		l := p.add(kernelKind{e.header, kernel})
		e.addJob(l)
		l.constants(e.shape.threads, e.shape.items)
		l.words(e.pieces)
		l.address(counts)
		l.address(p.faults)
		return l
	}
	start(measureBatchesTemplate).finish(batches,
		block{threads: e.shape.threads, releasesEarly: batches <= p.target.Multiprocessors})

	if batches > 1 || e.total != 0 {
		shape := tuneSumBatches(batches)
		l := p.add(sumBatchesKernel)
		l.constants(shape.threads, shape.items)
		l.words(batches)
		l.address(counts)
		l.address(p.faults)
		l.address(e.total)
		l.finish(1, block{threads: shape.threads, releasesEarly: true})
	}

	l := start(expandTemplate)
	l.constants(e.shape.minShare, maxExpandShare)
	l.words(e.limit)
	blocks := divideUp(e.expected, e.shape.minShare) + divideUp(batches*e.shape.slots(), e.shape.minShare)
	if batches == 0 {
		blocks = 0
	}
	blocks = min(blocks, expandBlocksPerMultiprocessor*p.target.Multiprocessors)
	l.finish(blocks, block{threads: e.shape.threads, resident: e.shape.resident})
}

// CopyRanges plans the copying of lengths[i] elements from src[srcStarts[i]:] to dst[dstStarts[i]:].
func (p *Plan) CopyRanges(dst, src, dstStarts, srcStarts, lengths *ranges.Node) {
	p.copyPieces(dst, src, [3]*ranges.Node{dstStarts, srcStarts, lengths}, dst.Len())
	p.canFault = true
}

// CopyBatched plans the copying of each source to its destination. All are contiguous, and none is empty.
func (p *Plan) CopyBatched(dsts, srcs []*memory.Region) {
	n := len(dsts)
	if n == 0 {
		return
	}
	// They are pieces of one range: all of memory.
	word := wordFor(dsts[0].Buffer.ElementSize)
	size, words := uint64(word.Size()), 0
	table := make([]uint64, 3*n)
	for i, dst := range dsts {
		table[i], table[n+i], table[2*n+i] = dst.Address()/size, srcs[i].Address()/size, uint64(dst.Size())/size
		words += int(table[2*n+i])
	}
	address := p.uploaded(memory.Bytes(table))
	var columns [3]*ranges.Node
	for i := range columns {
		columns[i] = array(reflect.TypeFor[uint64](), n, address+uint64(8*n*i))
	}
	all := array(word, math.MaxInt, 0)
	p.copyPieces(all, all, columns, words)
}

// copyPieces takes the columns of a PieceTable, and about the most elements that they can name.
func (p *Plan) copyPieces(dst, src *ranges.Node, columns [3]*ranges.Node, elements int) {
	plain := dst.Contiguous() && src.Contiguous()
	e := expansion{header: "copy_ranges.cuh", pieces: columns[0].Len(), expected: elements, limit: math.MaxInt}
	e.shape = p.tuneCopyPieces(dst.Size(), plain)
	if plain {
		e.expected = elements * dst.Size() / chunk
	}
	e.addJob = func(l *Launch) {
		if plain {
			l.open(copyChunksTemplate)
			l.constants(dst.Size())
			l.address(dst.Region.Address())
			l.address(src.Region.Address())
		} else {
			l.open(copyElementsTemplate)
			l.nest(dst, writing, nil)
			l.nest(src, reading, nil)
		}
		l.open(pieceTableTemplate)
		for _, column := range columns {
			l.nest(column, reading, nil)
		}
		l.words(dst.Len(), src.Len())
		l.close()
		if l.constants(e.shape.rounds); plain {
			l.constants(shortPieceChunks)
		}
		l.close()
	}
	p.expand(e)
}

// RunLengthDecode plans the writing of each key as often as its count says. The answer is the sum of the counts.
func (p *Plan) RunLengthDecode(dst, keys, counts *ranges.Node) {
	p.expand(expansion{
		header: "decode.cuh", shape: p.tuneDecode(), pieces: keys.Len(),
		expected: dst.Len(), limit: dst.Len(), total: p.answer,
		addJob: func(l *Launch) {
			l.open(repeatKeysTemplate)
			l.nest(dst, writing, nil)
			l.nest(keys, reading, nil)
			l.nest(counts, reading, nil)
			l.close()
		},
	})
	p.canFault = true
}
