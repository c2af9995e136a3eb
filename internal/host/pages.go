package host

import (
	"os"
	"runtime"
	"slices"
	"sync"
)

const hugePageSize = 2 << 20

// InParallel divides some memory among the cores, if it is long enough to be worth that.
func InParallel(memory []byte, work func(offset int, share []byte)) {
	length := (len(memory)/runtime.GOMAXPROCS(0)/hugePageSize + 1) * hugePageSize
	var workers sync.WaitGroup
	next := 0
	for share := range slices.Chunk(memory, length) {
		offset := next
		workers.Go(func() { work(offset, share) })
		next += length
	}
	workers.Wait()
}

// Populate has the system provide the pages of some zeroed memory, which starts on a page.
func Populate(zeros []byte) {
	if len(zeros) < hugePageSize {
		return
	}
	adviseHugePages(zeros)
	InParallel(zeros, func(_ int, share []byte) {
		for i := 0; i < len(share); i += os.Getpagesize() {
			share[i] = 0
		}
	})
}
