package plan

import (
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	positionsTemplate    = template("Positions")
	discardTemplate      = template("Discard")
	sinkTemplate         = template("Sink")
	mappedOutputTemplate = template("MappedOutput")
	zippedTemplate       = template("Zipped")
	permutedTemplate     = template("Permuted")
	mappedTemplate       = template("Mapped")
	stridedTemplate      = template("Strided")
	denseTemplate        = template("Dense")
	streamTemplate       = template("Stream")
)

// streams collects the leaves that a kernel moves in groups: see streams.cuh.
type streams struct {
	leaves    []*ranges.Node
	outputs   int  // The first so many leaves are written.
	scattered bool // Some memory is written that is no stream.
}

// direction is whether a range is read or written.
type direction bool

const (
	reading direction = false
	writing direction = true
)

// maxDepth stays within how deeply NVRTC nests templates.
const maxDepth = 150

// nest adds a range, as the templates of ranges.cuh. If s is not nil, contiguous leaves become streams.
func (l *Launch) nest(n *ranges.Node, dir direction, s *streams) {
	if n.Depth > maxDepth {
		l.plan.fail(fmt.Errorf("%w: ranges are nested %d deep, and a GPU takes %d", errs.TooLarge, n.Depth, maxDepth))
		return
	}
	switch n.Kind {
	case ranges.Stored:
		l.stored(n, dir, s)
		return
	case ranges.Positions:
		l.open(positionsTemplate)
		l.element(n.Element)
		l.words(n.Region.First, n.Region.Step)
	case ranges.Sink:
		if n.Write == nil {
			l.open(discardTemplate)
			l.element(n.Element)
			l.words(0)
			break
		}
		l.open(sinkTemplate)
		l.words(n.Region.First, n.Region.Step)
		l.operator(n.Write)
	case ranges.Mapped:
		if dir == reading {
			l.mapped(n.Element, n.Read, n.Children, s)
			return
		}
		l.open(mappedOutputTemplate)
		l.operator(n.Write)
		l.nest(n.Children[0], writing, s)
	case ranges.Zipped:
		l.open(zippedTemplate)
		l.element(n.Element)
		for _, column := range n.Children {
			l.nest(column, dir, s)
		}
	case ranges.Permuted:
		values, indices := n.Children[0], n.Children[1]
		l.open(permutedTemplate)
		l.element(n.Element)
		l.nest(values, dir, nil)
		if dir == writing && s != nil { // Inputs may not come among the outputs.
			s.scattered, s = true, nil
		}
		l.nest(indices, reading, s)
		l.words(values.Len())
		l.plan.canFault = true
	}
	l.close()
}

func (l *Launch) mapped(result reflect.Type, f any, sources []*ranges.Node, s *streams) {
	l.open(mappedTemplate)
	l.element(result)
	l.operator(f)
	for _, source := range sources {
		l.nest(source, reading, s)
	}
	l.close()
}

func (l *Launch) stored(n *ranges.Node, dir direction, s *streams) {
	l.address(n.Region.Address())
	switch {
	case !n.Contiguous():
		l.open(stridedTemplate)
		l.words(n.Region.Step)
		if s != nil && dir == writing {
			s.scattered = true
		}
	case s == nil:
		l.open(denseTemplate)
	default:
		l.stream(len(s.leaves), n)
		s.leaves = append(s.leaves, n)
		if dir == writing {
			s.outputs++
		}
		return
	}
	l.element(n.Element)
	l.close()
}

func (l *Launch) stream(number int, n *ranges.Node) {
	l.open(streamTemplate)
	l.constants(number)
	l.element(n.Element)
	l.close()
}
