package memory

import (
	"iter"
	"sort"
)

// Concatenation is several slices taken as one.
type Concatenation struct {
	parts [][]byte
	ends  []int
}

// Concatenate copies no bytes.
func Concatenate(parts [][]byte) Concatenation {
	ends, end := make([]int, len(parts)), 0
	for i, part := range parts {
		end += len(part)
		ends[i] = end
	}
	return Concatenation{parts, ends}
}

// Between yields the bytes from lo up to hi, in slices that are not empty, each with the index of its first.
func (c Concatenation) Between(lo, hi int) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for i, at := sort.SearchInts(c.ends, lo), lo; at < hi; i++ {
			rest := c.parts[i][len(c.parts[i])-(c.ends[i]-at):]
			if len(rest) > 0 && !yield(at, rest[:min(len(rest), hi-at)]) {
				return
			}
			at = c.ends[i]
		}
	}
}
