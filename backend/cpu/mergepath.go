package cpu

import "runtime"

// minMergeShare is the fewest elements that are worth merging on another core.
const minMergeShare = 1 << 11

// mergeTasks returns how many tasks should merge or sort n elements.
func mergeTasks(n int) int { return max(1, min(4*runtime.GOMAXPROCS(0), n/minMergeShare)) }

// partition is a part of a merge that can be done by itself: the sorted runs [a, aEnd) and [b, bEnd).
type partition struct{ a, aEnd, b, bEnd int }

func (p partition) length() int { return p.aEnd - p.a + p.bEnd - p.b }

// splitAt divides a partition at a position in each run.
func (p partition) splitAt(a, b int) (head, rest partition) {
	return partition{p.a, a, p.b, b}, partition{a, p.aEnd, b, p.bEnd}
}

// split divides a partition after its first count outputs, by a merge path search. bFirst reports whether the element
// at position b of the second run goes before that at position a of the first.
func (p partition) split(count int, bFirst func(a, b int) bool) (head, rest partition) {
	lo, hi := max(0, count-(p.bEnd-p.b)), min(count, p.aEnd-p.a) // Between lo and hi of those outputs come from a.
	for lo < hi {
		middle := lo + (hi-lo)/2
		if bFirst(p.a+middle, p.b+count-1-middle) {
			hi = middle
		} else {
			lo = middle + 1
		}
	}
	return p.splitAt(p.a+lo, p.b+count-lo)
}

// merge merges a partition of keys into out. Of equal keys, those of the first run come first.
//
// Random keys make a branch on less unpredictable, so each step chooses by arithmetic. Each step then has to wait for
// the one before. So a second chain of steps merges backwards from the far end, and the processor overlaps the two.
func merge[T any](out, keys []T, p partition, less func(a, b T) bool) {
	a, aLast, b, bLast := p.a, p.aEnd-1, p.b, p.bEnd-1
	front, back := 0, len(out)-1
	if len(out) > 32 && a <= aLast && b <= bLast && !less(keys[b], keys[aLast]) { // The runs are already in order.
		fromA := copy(out, keys[a:p.aEnd])
		copy(out[fromA:], keys[b:p.bEnd])
		return
	}
	// With two elements left in each run, the chains cannot take the same one. The ifs compile without branches.
	for a < aLast && b < bLast {
		var bFirst, aLater int
		if less(keys[b], keys[a]) {
			bFirst = 1
		}
		out[front] = keys[a+(b-a)&-bFirst]
		a, b, front = a+1-bFirst, b+bFirst, front+1
		if less(keys[bLast], keys[aLast]) {
			aLater = 1
		}
		out[back] = keys[bLast+(aLast-bLast)&-aLater]
		aLast, bLast, back = aLast-aLater, bLast-1+aLater, back-1
	}
	for ; a <= aLast && b <= bLast; front++ {
		var bFirst int
		if less(keys[b], keys[a]) {
			bFirst = 1
		}
		out[front] = keys[a+(b-a)&-bFirst]
		a, b = a+1-bFirst, b+bFirst
	}
	if a > aLast {
		a, aLast = b, bLast
	}
	copy(out[front:], keys[a:aLast+1])
}
