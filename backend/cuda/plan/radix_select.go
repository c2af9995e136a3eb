package plan

import (
	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/internal/translate"
)

var (
	countNextDigitKernel = kernelTemplate{"device/radix_select.cuh", template("CountNextDigit")}
	takeLeastKernel      = kernelTemplate{"device/radix_select.cuh", template("TakeLeast")}
	selectionTemplate    = template("Selection")
)

// selectLeast returns the k values whose elements come first in a stable sort by one word of keys. It keeps their order.
func (p *Plan) selectLeast(values, elements *ranges.Node, k int, keys *translate.Keys) *ranges.Node {
	words, order := wordRange(keys, 0, elements), keys.OrderOf(0)
	if keys.IsWhole(elements.Size()) { // The elements themselves can be read in whole chunks.
		words = elements
	}
	n, digits := elements.Len(), divideUp(8*order.Size, selectBits)
	share := p.selectShare(n)
	blocks := divideUp(n, share)
	state := p.zeroed(digits*digitCountsBytes + blocks*8)
	s := selection{words, order, k, share, state}

	for counted := range digits {
		l := p.add(countNextDigitKernel)
		s.addTo(l, counted)
		l.finish(blocks, block{threads: selectThreads, sharedBytes: 4 << selectBits, releasesEarly: true})
	}
	taken := p.plainScratch(values.Element, k)
	l := p.add(takeLeastKernel)
	s.addTo(l, digits)
	l.input("src", values)
	l.pointer("posted", state+uint64(digits*digitCountsBytes))
	l.pointer("taken", taken.Region.Address())
	l.finish(blocks, block{threads: selectThreads})
	return taken
}

// selection is Selection in device/radix_select.cuh.
type selection struct {
	words    *ranges.Node
	order    radix.Order
	k, share int
	digits   uint64
}

func (s selection) addTo(l *Launch, counted int) {
	l.begin("selection", selectionTemplate)
	l.word("order.flip", s.order.Flip)
	l.input("keys", s.words)
	l.radixOrder(s.order)
	l.faults()
	l.index("shares.n", s.words.Len())
	l.index("shares.length", s.share)
	l.index("k", s.k)
	l.index("counted", counted)
	l.pointer("digits", s.digits)
	l.end()
}
