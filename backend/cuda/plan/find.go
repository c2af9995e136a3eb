package plan

import "github.com/warpvec/warpvec/internal/ranges"

var findKernel = kernelTemplate{"device/find.cuh", template("Find")}

// Find plans a search of a range of bool. Its answer is the index of the first true element, or -1.
func (p *Plan) Find(src *ranges.Node) {
	p.suppose(&src)
	state := p.zeroed(findStateBytes)
	l := p.add(findKernel)
	l.input("src", src)
	l.constants(findItems)
	l.faults()
	l.index("n", src.Len())
	l.pointer("state", state)
	l.pointer("answer", p.answer)
	blocks := min(divideUp(src.Len(), findThreads*findItems), findResident*p.target.Multiprocessors)
	l.finish(max(1, blocks), block{threads: findThreads})
}
