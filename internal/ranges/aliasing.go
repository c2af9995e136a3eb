package ranges

import (
	"fmt"
	"slices"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
)

// checkAliasing enforces the one rule on overlap: a destination may share elements only with a range in Call.Src, and
// only at the same indices. What an operator reaches through a Span is not checked.
func checkAliasing(accesses []Access) error {
	for i := range accesses {
		written := &accesses[i]
		if written.role != destination {
			continue
		}
		for j := range accesses {
			other := &accesses[j]
			if i == j || other.role == throughSpan || !written.Overlaps(other.Region) {
				continue
			}
			switch {
			case other.role == noAlias:
				return fmt.Errorf("%w: this algorithm's destination may share no element with that source", errs.Aliasing)
			case other.role != source:
				return fmt.Errorf("%w: the destination uses the same elements twice", errs.Aliasing)
			case written.Buffer != other.Buffer || !sameIndexing(written.Window, other.Window) || !slices.EqualFunc(written.via, other.via, sameElements):
				return fmt.Errorf("%w: the destination and a source share elements, but not at the same indices",
					errs.Aliasing)
			}
		}
	}
	return nil
}

// sameIndexing reports whether two windows agree at every index that both have. Their lengths may differ, as a destination
// for output of unknown length may be shorter or longer than its source.
func sameIndexing(a, b memory.Window) bool {
	return a.First == b.First && (a.Step == b.Step || min(a.Len, b.Len) == 1)
}

// sameElements reports whether two readable nodes are sure to have equal elements. Funcs cannot be compared, so two
// different Mapped nodes never are.
func sameElements(a, b *Node) bool {
	return a == b || a.Kind == b.Kind && a.Kind != Mapped && a.Region == b.Region &&
		slices.EqualFunc(a.Children, b.Children, sameElements)
}
