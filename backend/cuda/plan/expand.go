package plan

import (
	"math"
	"math/bits"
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
	sumBatchesKernel       = kernelTemplate{"device/expand.cuh", template("SumBatches")}
)

// expansion describes pieces of work whose sizes only the GPU knows. device/expand.cuh explains how they are balanced.
type expansion struct {
	header   string        // The one that defines the job.
	addJob   func(*Launch) // It adds the member `job`.
	shape    expandShape
	pieces   int
	expected int    // An estimate of the most units that there can be. It only sizes the grid.
	limit    int    // The most units to work on.
	total    uint64 // If not 0, the address at which to write the number of units.
}

func (p *Plan) expand(e expansion) {
	batches := divideUp(e.pieces, e.shape.length())
	counts := p.reserve(batches * indexBytes)
	start := func(kernel token, countsName string) *Launch {
		l := p.add(kernelTemplate{e.header, kernel})
		e.addJob(l)
		l.constants(e.shape.threads, e.shape.items)
		l.index("pieces", e.pieces)
		l.pointer(countsName, counts)
		l.faults()
		return l
	}
	l := start(measureBatchesTemplate, "counts")
	l.word("max_light", uint64(p.maxLightBatch(batches, e.shape)))
	l.finish(batches, block{threads: e.shape.threads, releasesEarly: batches <= p.target.Multiprocessors})

	if batches > 1 || e.total != 0 {
		shape := tuneSumBatches(batches)
		l := p.add(sumBatchesKernel)
		l.constants(shape.threads, shape.items)
		l.index("batches", batches)
		l.pointer("counts", counts)
		l.faults()
		l.pointer("total", e.total)
		l.finish(1, block{threads: shape.threads, releasesEarly: true})
	}

	l = start(expandTemplate, "batch_ends")
	l.constants(e.shape.minShare, maxExpandShare)
	l.word("limit", uint64(e.limit))
	blocks := divideUp(e.expected, e.shape.minShare) + divideUp(batches*e.shape.length(), e.shape.minShare)
	if batches == 0 {
		blocks = 0
	}
	blocks = min(blocks, expandBlocksPerMultiprocessor*p.target.Multiprocessors)
	l.finish(blocks, block{threads: e.shape.threads, resident: e.shape.resident})
}

// CopyRanges plans the copying of lengths[i] elements from src[srcStarts[i]:] to dst[dstStarts[i]:].
func (p *Plan) CopyRanges(dst, src, dstStarts, srcStarts, lengths *ranges.Node) {
	p.suppose(&dst, &dstStarts, &srcStarts, &lengths)
	p.copyPieces(dst, src, [3]*ranges.Node{dstStarts, srcStarts, lengths}, dst.Len())
	p.canFault = true
}

// CopyBatched plans the copying of each source to its destination. All are contiguous, and none is empty.
func (p *Plan) CopyBatched(dsts, srcs []*memory.Region) {
	n := len(dsts)
	if n == 0 {
		return
	}
	// Treat them as pieces of one range, which is all of memory.
	word := wordFor(dsts[0].Buffer.ElementSize)
	shift := bits.TrailingZeros(uint(word.Size())) // Dividing would take most of this loop's time.
	words := 0
	table := make([]uint64, 3*n)
	for i, dst := range dsts {
		table[i] = dst.Address() >> shift
		table[n+i] = srcs[i].Address() >> shift
		table[2*n+i] = uint64(dst.Size()) >> shift
		words += int(table[2*n+i])
	}
	if p.supposed != nil {
		n = p.supposed.lengths[0]
		table = make([]uint64, 3*max(1, min(n, longUploadBytes)))
	}
	address := p.uploaded(memory.Bytes(table))
	var columns [3]*ranges.Node
	for i := range columns {
		columns[i] = array(reflect.TypeFor[uint64](), n, address+uint64(8*n*i))
	}
	all := array(word, math.MaxInt, 0)
	p.copyPieces(all, all, columns, words)
}

// copyPieces plans the copies that the columns of a PieceTable list. elements estimates the most that they can cover.
func (p *Plan) copyPieces(dst, src *ranges.Node, columns [3]*ranges.Node, elements int) {
	plain := dst.Contiguous() && src.Contiguous()
	e := expansion{header: "device/copy_ranges.cuh", pieces: columns[0].Len(), expected: elements, limit: math.MaxInt}
	e.shape = p.tuneCopyPieces(dst.Size(), plain)
	if plain {
		e.expected = elements * dst.Size() / chunk
	}
	e.addJob = func(l *Launch) {
		if plain {
			l.begin("job", copyChunksTemplate)
			l.constants(dst.Size())
			l.word("dst", dst.Region.Address())
			l.word("src", src.Region.Address())
		} else {
			l.begin("job", copyElementsTemplate)
			l.output("dst", dst)
			l.input("src", src)
		}
		l.begin("table", pieceTableTemplate)
		l.columns("columns", []*ranges.Node{columns[0], columns[1], columns[2]}, reading, nil)
		l.word("dst_length", uint64(dst.Len()))
		l.word("src_length", uint64(src.Len()))
		l.end()
		l.constants(e.shape.rounds)
		if plain {
			l.constants(shortPieceChunks)
		}
		l.end()
	}
	p.expand(e)
}

// RunLengthDecode plans the writing of each key as often as its count says. The answer is the sum of the counts.
func (p *Plan) RunLengthDecode(dst, keys, counts *ranges.Node) {
	p.suppose(&dst, &keys, &counts)
	p.expand(expansion{
		header: "device/decode.cuh", shape: p.tuneDecode(), pieces: keys.Len(),
		expected: dst.Len(), limit: dst.Len(), total: p.answer,
		addJob: func(l *Launch) {
			l.begin("job", repeatKeysTemplate)
			l.output("dst", dst)
			l.input("keys", keys)
			l.input("counts", counts)
			l.end()
		},
	})
	p.canFault = true
}
