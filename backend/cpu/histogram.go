package cpu

import (
	"reflect"
	"runtime"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/bins"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// HistogramEven counts src in bins of equal width.
func HistogramEven[I constraints.Integer, T bins.Number](
	s *Scratch, counts *ranges.View[I], src *ranges.View[T], even bins.Even,
) error {
	tally := tallies[src.Element.Kind()]
	return histogram(s, counts, src, func(private []int, samples []T) { tally(private, memory.Bytes(samples), &even) })
}

// tallies has the loops of HistogramEven, which take the samples' bytes. They are instantiated here because Go would not inline
// package bins into them in a user's package, which does not import that.
var tallies = map[reflect.Kind]func(counts []int, samples []byte, even *bins.Even){
	reflect.Int8: tallyIntegers[int8], reflect.Int16: tallyIntegers[int16], reflect.Int32: tallyIntegers[int32],
	reflect.Uint8: tallyIntegers[uint8], reflect.Uint16: tallyIntegers[uint16], reflect.Uint32: tallyIntegers[uint32],
	reflect.Int64: tallyIntegers[int64], reflect.Int: tallyIntegers[int],
	reflect.Uint64: tallyIntegers[uint64], reflect.Uint: tallyIntegers[uint], reflect.Uintptr: tallyIntegers[uintptr],
	reflect.Float32: tallyFloats[float32], reflect.Float64: tallyFloats[float64],
}

// These loops are unrolled by hand, which makes them up to a third faster. Go would not inline a function that did it for them.

func tallyFloats[T constraints.Float](counts []int, samples []byte, even *bins.Even) {
	b := even.Floats
	tally := func(sample T) {
		if x := float64(sample); x >= b.Lo && x < b.Hi {
			counts[b.Bin(x)]++
		}
	}
	rest := memory.As[T](samples)
	for ; len(rest) > 4; rest = rest[4:] {
		tally(rest[0])
		tally(rest[1])
		tally(rest[2])
		tally(rest[3])
	}
	for _, sample := range rest {
		tally(sample)
	}
}

func tallyIntegers[T constraints.Integer](counts []int, samples []byte, even *bins.Even) {
	b := even.Integers
	if b.IsNarrow() {
		tally := func(sample T) {
			if offset := uint64(sample) - b.Lo; offset < b.Width {
				counts[b.NarrowBin(offset)]++
			}
		}
		rest := memory.As[T](samples)
		for ; len(rest) > 4; rest = rest[4:] {
			tally(rest[0])
			tally(rest[1])
			tally(rest[2])
			tally(rest[3])
		}
		for _, sample := range rest {
			tally(sample)
		}
		return
	}
	tally := func(sample T) {
		if offset := uint64(sample) - b.Lo; offset < b.Width {
			counts[b.Bin(offset)]++
		}
	}
	rest := memory.As[T](samples)
	for ; len(rest) > 4; rest = rest[4:] {
		tally(rest[0])
		tally(rest[1])
		tally(rest[2])
		tally(rest[3])
	}
	for _, sample := range rest {
		tally(sample)
	}
}

// HistogramRange counts src in the bins between edges.
func HistogramRange[I constraints.Integer, T bins.Number](
	s *Scratch, counts *ranges.View[I], src, edges *ranges.View[T],
) error {
	bounds, err := elementsOf(s, edges)
	if err != nil {
		return err
	}
	last := len(bounds) - 1
	for i, edge := range bounds {
		inOrder := edge <= bounds[min(i+1, last)] // This is false for a NaN, even if it is the only edge.
		if !inOrder {
			return errs.BadEdges
		}
	}
	return histogram(s, counts, src, func(private []int, samples []T) {
		for _, sample := range samples {
			if sample >= bounds[0] && sample < bounds[last] {
				private[lastNotAbove(bounds[:last], sample)]++
			}
		}
	})
}

// lastNotAbove returns the index of the last edge that is at most x, as the first must be. It bisects by arithmetic,
// since a branch on the samples would be unpredictable.
func lastNotAbove[T bins.Number](edges []T, x T) int {
	found := 0
	for n := len(edges); n > 1; n -= n / 2 {
		var reached int
		if edges[found+n/2] <= x {
			reached = 1
		}
		found += n / 2 & -reached
	}
	return found
}

// histogram gives each task a private histogram for its share of the samples, and then adds those up. Where there are
// many bins there are fewer tasks, so that adding up costs no more than reading the samples does.
func histogram[I constraints.Integer, T any](
	s *Scratch, counts *ranges.View[I], src *ranges.View[T], tally func(private []int, samples []T),
) error {
	if counts.Len() == 0 {
		return nil
	}
	tasks := sharesOf(src.Len())
	tasks.count = min(tasks.count, max(1, src.Len()/counts.Len()), 2*runtime.GOMAXPROCS(0))
	const padding = 16 // This many unused counters keep two tasks' histograms off the same cache line.
	privates, err := takeEach[int](s, tasks.count, func(int) int { return counts.Len() + padding })
	if err != nil {
		return err
	}
	err = tasks.each(func(task, lo, hi int) {
		inBlocks(src, lo, hi, func(_ int, samples []T) { tally(privates[task], samples) })
	})
	if err != nil {
		return err
	}
	return produce(counts, func() func(ranges.Block, []I) {
		return func(block ranges.Block, out []I) {
			for i := range out {
				total := 0
				for _, private := range privates {
					total += private[block.First+i]
				}
				out[i] = checkedCount[I](total)
			}
		}
	})
}
