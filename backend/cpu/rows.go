package cpu

import (
	"math"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/radix"
)

// rows is elements as their bytes, with a spare buffer. Generic code would add a radix sort to a program for each type that it sorts.
type rows struct {
	buffers [2][]byte
	size    int
}

func (r rows) len() int { return len(r.buffers[0]) / r.size }

// rowSorter sorts rows stably by their words, which come with a spare buffer too.
type rowSorter func(words [2][]byte, r rows, order radix.Order) error

// carryingSorters has those that move the rows with their words, by the size of a row.
var carryingSorters = map[int]rowSorter{
	1: sortCarrying[[1]byte], 2: sortCarrying[[2]byte], 4: sortCarrying[[4]byte], 8: sortCarrying[[8]byte],
	12: sortCarrying[[12]byte], 16: sortCarrying[[16]byte], 24: sortCarrying[[24]byte],
}

func sortCarrying[Row any](words [2][]byte, r rows, order radix.Order) error {
	return sortBits(words, [2][]Row{memory.As[Row](r.buffers[0]), memory.As[Row](r.buffers[1])}, order)
}

// byIndices returns a sorter that moves indices with the words, and the rows only afterwards.
func byIndices(indices [2][]uint32) rowSorter {
	return func(words [2][]byte, r rows, order radix.Order) error {
		tasks := sharesOf(r.len())
		err := tasks.each(func(_, lo, hi int) {
			copy(r.buffers[1][lo*r.size:], r.buffers[0][lo*r.size:hi*r.size])
			for i := lo; i < hi; i++ {
				indices[0][i] = uint32(i)
			}
		})
		if err != nil {
			return err
		}
		if err := sortBits(words, indices, order); err != nil {
			return err
		}
		return tasks.each(func(_, lo, hi int) {
			for i := lo; i < hi; i++ {
				copy(r.buffers[0][i*r.size:], r.buffers[1][int(indices[0][i])*r.size:][:r.size])
			}
		})
	}
}

// sorterFor returns nil if the rows need indices, and there is no room for those.
func sorterFor(s *Scratch, r rows) rowSorter {
	if sort, ok := carryingSorters[r.size]; ok || uint64(r.len()) > math.MaxUint32 {
		return sort
	}
	indices, err := takeEach[uint32](s, 2, func(int) int { return r.len() })
	if err != nil {
		return nil
	}
	return byIndices([2][]uint32(indices))
}
