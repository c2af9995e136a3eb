package plan

import (
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	visitorTemplate        = template("Visitor")
	streamsTemplate        = template("Streams")
	transformShapeTemplate = template("TransformShape")
)

var transformKernel = kernelKind{"transform.cuh", template("Transform")}

// Transform plans dst[i] = f(sources[i]...). If f is nil it copies the one source, and if dst is nil, f has no result.
func (p *Plan) Transform(dst *ranges.Node, f any, sources ...*ranges.Node) {
	n := sources[0].Len()
	l, s := p.addTransform()
	if dst == nil {
		l.open(visitorTemplate)
		l.operator(f)
		l.close()
		l.nest(sources[0], reading, nil)
		p.finishTransform(l, n, p.tuneFor(n, sources[0].Size()))
		return
	}
	l.nest(dst, writing, s)
	if f == nil {
		l.nest(sources[0], reading, s)
	} else {
		l.mapped(dst.Element, f, sources, s)
	}
	p.finishTransform(l, n, p.tuneTransform(s, dst.Size()))
}

// addTransform starts a launch. The caller adds the destination and the source, and calls finishTransform.
func (p *Plan) addTransform() (*Launch, *streams) {
	p.streams = streams{leaves: p.streams.leaves[:0]}
	return p.add(transformKernel), &p.streams
}

func (p *Plan) finishTransform(l *Launch, n int, shape transformShape) {
	s := &p.streams
	for _, bounds := range [][2]int{{0, s.outputs}, {s.outputs, len(s.leaves)}} {
		l.open(streamsTemplate)
		for i := bounds[0]; i < bounds[1]; i++ {
			l.stream(i, s.leaves[i])
		}
		l.close()
	}
	l.open(transformShapeTemplate)
	l.constants(int(shape.engine), shape.threads, shape.items, shape.groups)
	l.close()

	head := 0
	switch {
	case shape.items*shape.groups > shape.threads && p.transformsSingly(n):
		head = n
	case s.outputs > 0:
		head = min(n, unalignedHead(s.leaves[0], shape.items))
	}
	groups, tail := (n-head)/shape.items, (n-head)%shape.items
	l.address(p.faults)
	l.words(head, groups, tail)
	for _, leaf := range s.leaves {
		l.address(leaf.Region.Address() + uint64(head*leaf.Size()))
	}
	l.address(0)
	blocks := max(divideUp(groups, shape.groups), divideUp(head+tail, shape.threads))
	l.finish(blocks, block{threads: shape.threads, sharedBytes: shape.sharedBytes(s)})
}

// unalignedHead returns how many elements come before the first that starts an aligned group.
func unalignedHead(leaf *ranges.Node, items int) int {
	size, head := leaf.Size(), 0
	for (leaf.Region.Address()+uint64(head*size))&uint64(alignmentFor(items*size)-1) != 0 {
		head++
	}
	return head
}

// transformShape is TransformShape in transform.cuh.
type transformShape struct {
	engine                 force.LoadMethod
	threads, items, groups int
}

func (shape transformShape) sharedBytes(s *streams) int {
	if shape.engine == force.Loads {
		return 0
	}
	bytes := 0
	for _, input := range s.leaves[s.outputs:] {
		bytes += roundUp(shape.groups*shape.items*input.Size(), line) + line
	}
	return bytes
}
