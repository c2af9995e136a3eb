package plan

import "github.com/warpvec/warpvec/internal/ranges"

var scanKernel = kernelTemplate{"device/scan.cuh", template("Scan")}

// Scan plans a scan that restarts at each of the heads, unless heads is the zero Flagging. It is exclusive if the
// fold has an Init.
func (p *Plan) Scan(dst, src *ranges.Node, heads Flagging, fold Fold) {
	p.suppose(&dst, &src, &heads.keys)
	if !p.canCombine(src) {
		return
	}
	if !scansInOnePass(src) {
		v := p.newLevel(src, fold)
		v.keys = heads
		p.scanWide(v, scanOutput(dst, fold))
		return
	}
	shape := p.tunePass(src.Len(), src, false, heads.keys)
	tiles := divideUp(src.Len(), shape.length())
	back := p.lookBack(tiles, 0, sumSize(src.Size(), heads.keys != nil))
	l := p.add(scanKernel)
	l.output("dst", dst)
	l.input("src", src)
	l.flaggedKeys(heads)
	l.fold(fold)
	l.finishPass(shape, tiles, src.Len(), back)
}
