package cpu

import (
	"encoding/binary"
	"math/bits"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// These algorithms write one result for each run of equal keys, as many as a destination holds, and return the number of runs.

// Unique writes the first element of each run.
func Unique[T any](s *Scratch, dst, src *ranges.View[T], equal func(a, b T) bool, inPlace bool) (int, error) {
	return eachRun(s, dst, src, equal, inPlace, func() runValues {
		return func(int, int, []int32) (step func(), write func(int)) { return func() {}, func(int) {} }
	})
}

// UniqueByKey writes the first key and the first value of each run.
func UniqueByKey[K, V any](
	s *Scratch, dstKeys *ranges.View[K], dstValues *ranges.View[V], keys *ranges.View[K], values *ranges.View[V],
	equal func(a, b K) bool, inPlace bool,
) (int, error) {
	values, err := snapshot(s, values, inPlace)
	if err != nil {
		return 0, err
	}
	return eachRun(s, dstKeys, keys, equal, inPlace, func() runValues {
		blocks, out := newBlockReader(values), newOutput(dstValues)
		var firsts []V
		return func(lo, hi int, heads []int32) (step func(), write func(int)) {
			firsts = firsts[:0]
			blocks.each(lo, hi, func(first int, values []V) {
				for len(firsts) < len(heads) && lo+int(heads[len(firsts)]) < first+len(values) {
					firsts = append(firsts, values[lo+int(heads[len(firsts)])-first])
				}
			})
			return func() {}, func(run int) { out.put(run, firsts) }
		}
	})
}

// RunLengthEncode writes the first element and the length of each run.
func RunLengthEncode[T any, I constraints.Integer](
	s *Scratch, dstKeys *ranges.View[T], dstLengths *ranges.View[I], src *ranges.View[T], equal func(a, b T) bool,
	inPlace bool,
) (int, error) {
	lastHead := 0
	return eachRun(s, dstKeys, src, equal, inPlace, func() runValues {
		out := newOutput(dstLengths)
		var bounds []int // Of the runs that are known to have ended.
		return func(lo, hi int, heads []int32) (step func(), write func(int)) {
			bounds = append(bounds[:0], 0)
			for _, head := range heads[oneIf(lo == 0):] {
				bounds = append(bounds, lo+int(head))
			}
			if hi == src.Len() {
				bounds = append(bounds, hi)
			}
			step = func() {
				bounds[0] = lastHead
				lastHead = bounds[len(bounds)-1]
			}
			return step, func(run int) {
				out.fill(max(0, run-1), len(bounds)-1, func(lengths []I) {
					for i := range lengths {
						lengths[i] = checkedCount[I](bounds[i+1] - bounds[i])
					}
				})
			}
		}
	})
}

// checkedCount fails the call unless I can hold n.
func checkedCount[I constraints.Integer](n int) I {
	if int(I(n)) != n {
		panic(ranges.Failure{Err: errs.CountOverflow})
	}
	return I(n)
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// ReduceByKey writes the first key of each run, and the total of its values.
func ReduceByKey[K, V any](
	s *Scratch, dstKeys *ranges.View[K], dstValues *ranges.View[V], keys *ranges.View[K], values *ranges.View[V],
	equal func(a, b K) bool, op func(a, b V) V, inPlace bool,
) (int, error) {
	values, err := snapshot(s, values, inPlace)
	if err != nil {
		return 0, err
	}
	c := newCombiner(op)
	open := c.newTree() // The parts of the last run so far, one from each chunk.
	return eachRun(s, dstKeys, keys, equal, inPlace, func() runValues {
		r, out := partReducer[V]{pairwise: c.newTree(), blocks: newBlockReader(values)}, newOutput(dstValues)
		return func(lo, hi int, heads []int32) (step func(), write func(int)) {
			totals := r.reduce(lo, hi, heads)
			step = func() {
				if len(heads) == 0 || heads[0] > 0 {
					open.addLeaf(totals[0])
				}
				if len(heads) > 0 {
					if lo > 0 {
						totals[0] = open.finish()
					}
					open.addLeaf(totals[len(heads)])
				}
				if hi == keys.Len() {
					totals[len(heads)] = open.finish()
				}
			}
			return step, func(run int) {
				out.put(max(0, run-1), totals[oneIf(lo == 0):len(heads)+oneIf(hi == keys.Len())])
			}
		}
	})
}

// partReducer reduces the parts into which heads divide a chunk.
type partReducer[T any] struct {
	*pairwise[T]
	blocks blockReader[T]
	totals []T
}

// reduce returns the total before the first head, which means nothing if that part is empty, and then the total from each head on.
func (r *partReducer[T]) reduce(lo, hi int, heads []int32) []T {
	totals, part := ranges.Resized(&r.totals, len(heads)+1), 0
	r.blocks.each(lo, hi, func(first int, values []T) {
		start := 0
		for ; part < len(heads) && lo+int(heads[part]) < first+len(values); part++ {
			end := lo + int(heads[part]) - first
			switch {
			case !r.isEmpty(): // The part began in an earlier block.
				r.add(values[:end])
				totals[part] = r.finish()
			case start < end:
				totals[part] = r.totalOf(values[start:end])
			}
			start = end
		}
		r.add(values[start:])
	})
	totals[part] = r.finish()
	return totals
}

// runValues works out the values of the runs in one chunk, given the positions of its heads. It returns the step to take in the
// order of the chunks, and the function that then writes the values, given the number of the chunk's first run.
type runValues func(lo, hi int, heads []int32) (step func(), write func(run int))

// eachRun finds the runs of keys, and writes the first key of each. newValues is called once on each goroutine.
func eachRun[K any](
	s *Scratch, dst, keys *ranges.View[K], equal func(a, b K) bool, inPlace bool, newValues func() runValues,
) (runs int, err error) {
	if err := checkSelectable(keys.Len()); err != nil {
		return 0, err
	}
	keys, err = snapshot(s, keys, inPlace)
	if err != nil {
		return 0, err
	}
	const minElementSize = 8 // So that a chunk's heads and values fit in the cache too.
	err = eachChunk(keys.Len(), max(keys.Size(), minElementSize), func() func(lo, hi int, inOrder inOrder) {
		finder, out, values := headFinder[K]{blocks: newBlockReader(keys), compare: loopOf(equal)}, newOutput(dst), newValues()
		return func(lo, hi int, inOrder inOrder) {
			heads, firsts := finder.find(lo, hi)
			step, write := values(lo, hi, heads)
			var run int
			if inOrder(func() {
				run = runs
				runs += len(heads)
				step()
			}) {
				out.put(run, firsts)
				write(run)
			}
		}
	})
	return runs, err
}

// headFinder finds the heads in one chunk after another.
type headFinder[K any] struct {
	blocks  blockReader[K]
	compare func(equal []bool, a, b []K)
	equal   []bool
	heads   []int32
	keys    []K
}

// find returns the heads' positions in the chunk, and their keys.
func (f *headFinder[K]) find(lo, hi int) ([]int32, []K) {
	heads, keys := ranges.Resized(&f.heads, hi-lo), ranges.Resized(&f.keys, hi-lo)
	count := 0
	if lo == 0 {
		heads[0], keys[0] = 0, readBetween(f.blocks.read, 0, 1)[0]
		count++
	}
	for first := max(1, lo); first < hi; first += f.blocks.length {
		block := readBetween(f.blocks.read, first-1, min(hi, first+f.blocks.length)) // It starts with the key before.
		f.compare(ranges.Resized(&f.equal, len(block)-1), block, block[1:])
		found := heads[count:][:listFalse(heads[count:], f.equal)]
		for i, head := range found {
			keys[count+i], found[i] = block[head+1], head+int32(first-lo)
		}
		count += len(found)
	}
	return heads[:count], keys[:count]
}

// listFalse writes the position of each false element, and returns their number.
func listFalse(positions []int32, elements []bool) (count int) {
	const allTrue = 0x0101010101010101
	bytes := memory.Bytes(elements)
	for first := 0; first < len(bytes); first += 64 {
		var mask uint64 // A bit for each false one among 64, so that the loop over those is seldom mispredicted.
		at, group := 0, bytes[first:min(len(bytes), first+64)]
		for ; len(group) >= 8; at, group = at+8, group[8:] {
			const gather = 0x0102040810204080 // A product with this has the lowest bit of each byte in its top byte.
			mask |= (binary.LittleEndian.Uint64(group) ^ allTrue) * gather >> 56 << (at & 63)
		}
		for i, element := range group {
			mask |= uint64(element^1) << (at + i)
		}
		for ; mask != 0; mask &= mask - 1 {
			positions[count] = int32(first + bits.TrailingZeros64(mask))
			count++
		}
	}
	return count
}
