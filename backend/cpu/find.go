package cpu

import (
	"sync/atomic"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Find returns the index of the first true element, or -1.
func Find(src *ranges.View[bool]) (int, error) {
	var best atomic.Int64 // The least index found so far. No block beyond it is read.
	best.Store(int64(src.Len()))
	err := inParallel(src.Len(), func() func(lo, hi int) {
		read := src.NewReader()
		length := blockLength(&src.Node)
		return func(lo, hi int) {
			for ; lo < hi && int64(lo) < best.Load(); lo += length {
				i := flags(memory.Bytes(read(ranges.Block{First: lo, Len: min(length, hi-lo)}))).first()
				for old := best.Load(); i >= 0 && int64(lo+i) < old; old = best.Load() {
					best.CompareAndSwap(old, int64(lo+i))
				}
			}
		}
	})
	if found := int(best.Load()); found < src.Len() {
		return found, err
	}
	return -1, err
}
