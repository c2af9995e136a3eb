package cpu

import "github.com/warpvec/warpvec/internal/ranges"

// Select copies the elements for which keep is true, as many as dst holds, and returns how many there are.
func Select[T any](s *Scratch, dst, src *ranges.View[T], keep func(T) bool, inPlace bool) (int, error) {
	src, err := snapshot(s, src, inPlace)
	if err != nil {
		return 0, err
	}
	selected, err := matchFlags(s, src, keep)
	if err != nil {
		return 0, err
	}
	return selected.count(1), compact(dst, src, selected, 1)
}

// SelectFlagged is Select for the elements at whose index keep is true.
func SelectFlagged[T any](s *Scratch, dst, src *ranges.View[T], keep *ranges.View[bool], inPlace bool) (int, error) {
	src, err := snapshot(s, src, inPlace)
	if err != nil {
		return 0, err
	}
	selected, err := givenFlags(s, keep)
	if err != nil {
		return 0, err
	}
	return selected.count(1), compact(dst, src, selected, 1)
}

// Partition sends each element to the part of the first test that it passes, or else to the last part, and returns the
// parts' sizes. dsts is either one range, in which the parts follow each other, or one range for each part.
func Partition[T any](
	s *Scratch, dsts []*ranges.View[T], src *ranges.View[T], tests []func(T) bool, inPlace bool,
) (sizes [3]int, err error) {
	src, err = snapshot(s, src, inPlace)
	if err != nil {
		return sizes, err
	}
	matches, err := matchFlags(s, src, tests...)
	if err != nil {
		return sizes, err
	}
	parts := len(tests) + 1
	dst := dsts[0]
	for part := range parts {
		switch {
		case len(dsts) > 1:
			dst = dsts[part]
		case part > 0:
			dst = dst.Cut(sizes[part-1], dst.Len())
		}
		flag := byte((part + 1) % parts) // The last part has the elements that pass no test, whose flag is 0.
		sizes[part] = matches.count(flag)
		if err := compact(dst, src, matches, flag); err != nil {
			return sizes, err
		}
	}
	return sizes, nil
}
