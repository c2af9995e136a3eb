package ranges

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/internal/errs"
)

// CheckApart returns an error if one of many contiguous accesses writes what another touches.
func CheckApart(accesses []Access) error {
	type place struct {
		buffer       uintptr
		first, index int
	}
	places := make([]place, len(accesses)) // Far cheaper to sort than the accesses.
	for i := range accesses {
		places[i] = place{reflect.ValueOf(accesses[i].Buffer).Pointer(), accesses[i].First, i}
	}
	slices.SortFunc(places, func(a, b place) int {
		if a.buffer != b.buffer {
			return cmp.Compare(a.buffer, b.buffer)
		}
		return a.first - b.first
	})

	var touchedTo, writtenTo int
	for i, p := range places {
		if i > 0 && p.buffer != places[i-1].buffer {
			touchedTo, writtenTo = 0, 0
		}
		a := &accesses[p.index]
		if a.Len == 0 {
			continue
		}
		if a.First < writtenTo || a.Writes && a.First < touchedTo {
			return fmt.Errorf("%w: a destination shares element %d of its vector with another range", errs.Aliasing, a.First)
		}
		if touchedTo = max(touchedTo, a.First+a.Len); a.Writes {
			writtenTo = touchedTo
		}
	}
	return nil
}
