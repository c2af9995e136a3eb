package memory

import "slices"

// allocation returns the buffer that b is an alias of, or else b.
func (b *Buffer) allocation() *Buffer {
	if b.base != nil {
		return b.base
	}
	return b
}

// IsAlias reports whether the buffer divides another's memory into elements of its own.
func (b *Buffer) IsAlias() bool { return b.base != nil }

// alias returns the buffer whose elements have this size and start offset bytes into the allocation b, where offset is
// less than size. There is only one such buffer, so that its regions can be compared by their windows.
func (b *Buffer) alias(size, offset int) *Buffer {
	if size == b.ElementSize && offset == 0 {
		return b
	}
	for {
		known := b.aliases.Load()
		var all []*Buffer
		if known != nil {
			all = *known
		}
		if i := slices.IndexFunc(all, func(a *Buffer) bool { return a.ElementSize == size && a.offset == offset }); i >= 0 {
			return all[i]
		}
		made := &Buffer{ElementSize: size, Len: (b.Size() - offset) / size, Address: b.Address + uint64(offset), base: b, offset: offset}
		b.aliases.CompareAndSwap(known, new(append(slices.Clip(all), made)))
	}
}

// ByteBounds returns the shortest interval [lo, hi) of bytes in its allocation that holds the region.
func (r Region) ByteBounds() (lo, hi int) {
	w := r.Ascending()
	return r.Buffer.offset + w.First*r.Buffer.ElementSize, r.Buffer.offset + (w.Last()+1)*r.Buffer.ElementSize
}

// As returns the memory of a contiguous region as elements of a size that divides its own.
func (r Region) As(size int) Region {
	lo, hi := r.ByteBounds()
	return Region{r.Buffer.allocation().alias(size, lo%size), Window{lo / size, 1, (hi - lo) / size}}
}

// InAllocation returns the shortest contiguous region of the allocation that holds a region of an alias, and reports
// whether the two are the same bytes.
func (r Region) InAllocation() (_ Region, exact bool) {
	base := r.Buffer.base
	if r.Len == 0 {
		return Region{base, Whole(0)}, true
	}
	lo, hi := r.ByteBounds()
	size := base.ElementSize
	first, end := lo/size, (hi+size-1)/size
	return Region{base, Window{first, 1, end - first}}, r.Size() == (end-first)*size
}

// Allocated is InAllocation for any region.
func (r Region) Allocated() Region {
	if r.Buffer.IsAlias() {
		r, _ = r.InAllocation()
	}
	return r
}
