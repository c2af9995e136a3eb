package plan

import (
	"math"
	"slices"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	visitorTemplate        = template("Visitor")
	transformShapeTemplate = template("TransformShape")
)

var transformKernel = kernelTemplate{"device/transform.cuh", template("Transform")}

// Transform plans dst[i] = f(sources[i]...). If f is nil, it copies the one source. If dst is nil, it only calls f.
func (p *Plan) Transform(dst *ranges.Node, f any, sources ...*ranges.Node) {
	if p.supposed != nil {
		sources = slices.Clone(sources)
		for i := range sources {
			p.suppose(&dst, &sources[i])
		}
	}
	n := sources[0].Len()
	l, leaves := p.addTransform()
	if dst == nil {
		l.begin("dst", visitorTemplate)
		l.operator("f", f)
		l.end()
		l.input("src", sources[0])
		p.finishTransform(l, n, p.tuneForEach(l, n, sources[0].Size()))
		return
	}
	l.addRange("dst", dst, writing, leaves)
	if f == nil {
		l.addRange("src", sources[0], reading, leaves)
	} else {
		l.mapped("src", dst.Element, f, sources, leaves)
	}
	if l.makesOwnAccesses(sources) {
		p.finishTransform(l, n, p.tuneFor(l, n, dst.Size()))
	} else {
		p.finishTransform(l, n, p.tuneTransform(l, leaves, dst.Size()))
	}
}

// addTransform starts a launch. The caller adds the destination and the source, and calls finishTransform.
func (p *Plan) addTransform() (*Launch, *vectorizedLeaves) {
	p.leaves = vectorizedLeaves{nodes: p.leaves.nodes[:0]}
	l := p.add(transformKernel)
	l.maxInlined = math.MaxInt // The tuning gives a thread fewer items instead.
	return l, &p.leaves
}

func (p *Plan) finishTransform(l *Launch, n int, shape transformShape) {
	leaves := &p.leaves
	l.leafList(leaves.nodes[:leaves.outputs], 0)
	l.leafList(leaves.inputs(), leaves.outputs)
	l.open(transformShapeTemplate)
	l.constants(int(shape.loadMethod), shape.threads, shape.items, shape.groups, oneIf(shape.stagesOutputs))
	l.close()

	head := 0
	switch {
	case shape.items*shape.groups > shape.threads && p.transformsSingly(n):
		head = n
	case leaves.outputs > 0:
		head = min(n, unalignedHead(leaves.nodes[0], shape.items))
	}
	groups, tail := (n-head)/shape.items, (n-head)%shape.items
	l.faults()
	l.index("head", head)
	l.index("groups", groups)
	l.index("tail", tail)
	l.leafData(leaves.nodes, head)
	blocks := max(divideUp(groups, shape.groups), divideUp(head+tail, shape.threads))
	l.finish(blocks, block{threads: shape.threads, sharedBytes: shape.sharedBytes(leaves)})
}

// unalignedHead returns how many elements come before the first that starts an aligned group.
func unalignedHead(leaf *ranges.Node, items int) int {
	size := leaf.Size()
	head := 0
	for (leaf.Region.Address()+uint64(head*size))&uint64(alignmentFor(items*size)-1) != 0 {
		head++
	}
	return head
}

// transformShape is TransformShape in device/transform.cuh.
type transformShape struct {
	loadMethod             force.LoadMethod
	threads, items, groups int
	stagesOutputs          bool
}

func (shape transformShape) sharedBytes(leaves *vectorizedLeaves) int {
	bytes := 0
	for i, leaf := range leaves.nodes {
		if isOutput := i < leaves.outputs; isOutput && shape.stagesOutputs || !isOutput && shape.loadMethod != force.Loads {
			bytes += transformStageBytes(shape.groups*shape.items, leaf.Size())
		}
	}
	return bytes
}
