package plan

import "github.com/warpvec/warpvec/internal/ranges"

var (
	differencesTemplate = template("Differences")

	firstOfTilesKernel = kernelKind{"difference.cuh", template("FirstOfTiles")}
	differenceKernel   = kernelKind{"difference.cuh", template("AdjacentDifference")}
)

// AdjacentDifference plans dst[0] = src[0] and dst[i] = op(src[i], src[i-1]).
func (p *Plan) AdjacentDifference(dst, src *ranges.Node, op any, inPlace bool) {
	shape := p.tuneDifference(src)
	tiles := divideUp(src.Len(), shape.slots())
	addResults := func(l *Launch) {
		l.open(differencesTemplate)
		l.nest(src, reading, nil)
		l.operator(op)
		l.close()
	}

	var firsts uint64
	if inPlace {
		firsts = p.reserve(tiles * src.Size())
		l := p.add(firstOfTilesKernel)
		addResults(l)
		l.constants(shape.slots())
		l.address(firsts)
		l.address(p.faults)
		l.words(tiles)
		l.finish(divideUp(tiles, firstOfTilesThreads), block{threads: firstOfTilesThreads, releasesEarly: true})
	}

	l := p.add(differenceKernel)
	l.nest(dst, writing, nil)
	addResults(l)
	l.constants(shape.threads, shape.items, oneIf(inPlace))
	l.address(firsts)
	l.address(p.faults)
	l.words(src.Len())
	l.finish(tiles, block{threads: shape.threads, resident: shape.resident})
}
