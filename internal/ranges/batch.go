package ranges

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
)

// CheckBatch returns the accesses of a call on many contiguous regions, or an error if one that is written overlaps
// any other. The accesses ascend within each buffer and neighbours are joined, which makes them cheap to record.
func CheckBatch(written, read []*memory.Region) ([]Access, error) {
	if slices.ContainsFunc(written, isOfAlias) || slices.ContainsFunc(read, isOfAlias) {
		written, read = inBytes(written), inBytes(read)
	}
	accesses, overlap := appendJoined(nil, written, true)
	if overlap {
		return nil, fmt.Errorf("%w: two destinations share elements", errs.Aliasing)
	}
	writes := len(accesses)
	accesses, _ = appendJoined(accesses, read, false)
	// Both lists are sorted, so walking them as a merge does finds any overlap.
	w, r := accesses[:writes], accesses[writes:]
	for len(w) > 0 && len(r) > 0 {
		switch {
		case w[0].Overlaps(r[0].Region):
			return nil, fmt.Errorf("%w: a destination shares elements with a source", errs.Aliasing)
		case w[0].Len == 0 || r[0].Len > 0 && comparePlaces(&w[0].Region, &r[0].Region) < 0:
			w = w[1:]
		default:
			r = r[1:]
		}
	}
	return accesses, nil
}

func isOfAlias(r *memory.Region) bool { return r.Buffer.IsAlias() }

// inBytes returns the same memory in elements of one byte, so that all the regions of an allocation have one buffer.
func inBytes(regions []*memory.Region) []*memory.Region {
	bytes := make([]*memory.Region, len(regions))
	for i, r := range regions {
		bytes[i] = new(r.As(1))
	}
	return bytes
}

// comparePlaces orders regions by their buffer, in an arbitrary but fixed order, and then by their first element.
func comparePlaces(a, b *memory.Region) int {
	if a.Buffer != b.Buffer {
		return cmp.Compare(reflect.ValueOf(a.Buffer).Pointer(), reflect.ValueOf(b.Buffer).Pointer())
	}
	return a.First - b.First
}

// appendJoined appends accesses to the regions in sorted order, one for each set of regions that touch or overlap. It
// reports whether any two regions share an element.
func appendJoined(accesses []Access, regions []*memory.Region, writing bool) (_ []Access, overlap bool) {
	first := len(accesses)
	for i, r := range regions { // Most batches come in some order, and joining neighbours leaves little to sort.
		if len(accesses) > first && join(&accesses[len(accesses)-1].Region, r, &overlap) {
			continue
		}
		if len(accesses) == cap(accesses) && i > 1 { // Some do not join, so grow once, for the case that no more do.
			accesses = slices.Grow(accesses, len(regions)-i)
		}
		accesses = append(accesses, Access{Region: *r, Reads: !writing, Writes: writing})
	}

	added := accesses[first:]
	slices.SortFunc(added, func(a, b Access) int { return comparePlaces(&a.Region, &b.Region) })
	accesses = accesses[:first]
	for i := range added {
		if i == 0 || !join(&accesses[len(accesses)-1].Region, &added[i].Region, &overlap) {
			accesses = append(accesses, added[i])
		}
	}
	return accesses, overlap
}

// join extends a to cover b if they touch, and reports whether they do. It sets overlap if they share an element.
func join(a, b *memory.Region, overlap *bool) bool {
	shared := min(a.First+a.Len, b.First+b.Len) - max(a.First, b.First)
	if a.Buffer != b.Buffer || shared < 0 {
		return false
	}
	*overlap = *overlap || shared > 0
	a.First = min(a.First, b.First)
	a.Len += b.Len - shared
	return true
}
