package ranges

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/memory"
)

func TestCheckBatchIsExact(t *testing.T) {
	const length = 24
	random := rand.New(rand.NewPCG(1, 1))
	buffers := []*memory.Buffer{{}, {}}
	type element struct {
		buffer   *memory.Buffer
		position int
	}
	tally := func(counts map[element]int, r memory.Region) {
		for i := range r.Len {
			counts[element{r.Buffer, r.At(i)}]++
		}
	}
	draw := func() (regions []*memory.Region, counts map[element]int) {
		counts = map[element]int{}
		for range random.IntN(5) {
			window := memory.Window{First: random.IntN(length), Step: 1, Len: random.IntN(5)}
			regions = append(regions, &memory.Region{Buffer: buffers[random.IntN(2)], Window: window})
			tally(counts, *regions[len(regions)-1])
		}
		return regions, counts
	}
	for range 5000 {
		written, writes := draw()
		read, reads := draw()
		overlap := false
		for e, count := range writes {
			overlap = overlap || count > 1 || reads[e] > 0
		}
		accesses, err := CheckBatch(written, read)
		require.Equal(t, overlap, err != nil, "writing %v and reading %v", writes, reads)
		if overlap {
			continue
		}
		seen := map[bool]map[element]int{false: {}, true: {}}
		for _, a := range accesses {
			tally(seen[a.Writes], a.Region)
		}
		for e := range reads {
			reads[e] = 1
		}
		require.Equal(t, map[bool]map[element]int{false: reads, true: writes}, seen)
	}
}
