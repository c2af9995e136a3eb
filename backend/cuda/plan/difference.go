package plan

import "github.com/warpvec/warpvec/internal/ranges"

var (
	differencesTemplate = template("Differences")

	firstOfTilesKernel = kernelTemplate{"device/difference.cuh", template("FirstOfTiles")}
	differenceKernel   = kernelTemplate{"device/difference.cuh", template("AdjacentDifference")}
)

// AdjacentDifference plans dst[0] = src[0] and dst[i] = op(src[i], src[i-1]).
func (p *Plan) AdjacentDifference(dst, src *ranges.Node, op any, inPlace bool) {
	p.suppose(&dst, &src)
	if !inPlace && dst.Contiguous() && src.Contiguous() && src.Len() > 0 && dst.Size() > chunk && needsStaging(dst.Size()) {
		n := src.Len() - 1
		p.Transform(subrange(dst, 0, 1), nil, subrange(src, 0, 1))
		p.Transform(subrange(dst, 1, n), op, subrange(src, 1, n), subrange(src, 0, n))
		return
	}
	shape := p.tuneDifference(src)
	tiles := divideUp(src.Len(), shape.length())
	addResults := func(l *Launch) {
		l.begin("results", differencesTemplate)
		l.input("src", src)
		l.operator("op", op)
		l.end()
	}

	var firsts uint64
	if inPlace {
		firsts = p.reserve(tiles * src.Size())
		l := p.add(firstOfTilesKernel)
		addResults(l)
		l.constants(shape.length())
		l.pointer("firsts", firsts)
		l.faults()
		l.index("tiles", tiles)
		l.finish(divideUp(tiles, firstOfTilesThreads), block{threads: firstOfTilesThreads, releasesEarly: true})
	}

	l := p.add(differenceKernel)
	l.output("dst", dst)
	addResults(l)
	l.constants(shape.threads, shape.items, oneIf(inPlace))
	l.pointer("firsts", firsts)
	l.faults()
	l.index("n", src.Len())
	l.finish(tiles, block{threads: shape.threads, resident: shape.resident})
}
