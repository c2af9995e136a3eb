package plan

import (
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

var clearKernel = kernelTemplate{"device/clear.cuh", template("Clear")}

// reserve returns scratch memory that lasts for the call.
func (p *Plan) reserve(size int) uint64 {
	if p.err != nil || size == 0 {
		return 0
	}
	if address := p.shared.take(size); address != 0 {
		return address
	}
	address, err := p.scratch.Allocate(size)
	if err != nil {
		p.fail(err)
		return 0
	}
	if p.shared != nil {
		*p.shared = append(*p.shared, scratchBlock{address, size, true})
	}
	return address
}

// sharedScratch is memory that serves several steps of a call in turn.
type sharedScratch []scratchBlock

type scratchBlock struct {
	address uint64
	size    int
	taken   bool
}

// sharing calls step, which may reserve again what earlier steps have from the same scratch.
func (p *Plan) sharing(scratch *sharedScratch, step func()) {
	slices.SortFunc(*scratch, func(a, b scratchBlock) int { return a.size - b.size })
	for i := range *scratch {
		(*scratch)[i].taken = false
	}
	p.shared = scratch
	step()
	p.shared = nil
}

// take returns a free block that fits without wasting most of it, or 0.
func (s *sharedScratch) take(size int) uint64 {
	if s == nil {
		return 0
	}
	i := slices.IndexFunc(*s, func(b scratchBlock) bool { return !b.taken && b.size >= size && b.size/4 <= size })
	if i < 0 {
		return 0
	}
	(*s)[i].taken = true
	return (*s)[i].address
}

// zeroed is reserve for memory that starts at zero.
func (p *Plan) zeroed(size int) uint64 {
	address := p.reserve(size)
	p.clear(address, divideUp(size, chunk), chunk)
	return address
}

// clear plans zeroing count units of up to a chunk each. It uses a kernel, since a memset would hold up the next
// launch.
func (p *Plan) clear(address uint64, count, unitSize int) {
	l := p.add(clearKernel)
	l.constants(unitSize)
	l.pointer("words", address)
	l.index("count", count)
	l.finish(divideUp(count, clearThreads), block{threads: clearThreads, releasesEarly: true})
}

// scratchLike returns scratch memory for n's elements. Zipped columns stay apart, which spares the padding
// between them and lets one kernel serve a sort's passes in both directions.
func (p *Plan) scratchLike(n *ranges.Node) *ranges.Node { return p.scratchColumns(n, n.Len()) }

func (p *Plan) scratchColumns(like *ranges.Node, length int) *ranges.Node {
	switch like.Kind {
	case ranges.Permuted:
		return p.scratchColumns(like.Children[0], length)
	case ranges.Zipped:
		n := &ranges.Node{Kind: ranges.Zipped, Element: like.Element, Region: memory.Region{Window: memory.Whole(length)}}
		for _, column := range like.Children {
			n.Children = append(n.Children, p.scratchColumns(column, length))
		}
		return n
	}
	return p.plainScratch(like.Element, length)
}

func (p *Plan) plainScratch(element reflect.Type, length int) *ranges.Node {
	return array(element, length, p.reserve(length*int(element.Size())))
}

// Snapshot returns the range to read in place of src: a copy in scratch if one is needed, and otherwise src itself.
func (p *Plan) Snapshot(src *ranges.Node, needed bool) *ranges.Node {
	p.suppose(&src)
	if !needed {
		return src
	}
	copied := p.scratchLike(src)
	p.Transform(copied, nil, src)
	return copied
}
