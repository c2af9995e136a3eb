package memory

import "unsafe"

// Span is what a device.Span holds. A kernel receives its bytes as they are and uses the first two fields.
type Span struct {
	Address uint64         // Of the first element on a GPU. On the CPU, its offset in the buffer.
	Len     int            // In elements.
	Host    unsafe.Pointer // The first element, on the CPU; nil on a GPU.
	Region  *Region        // Keeps the memory alive and says whose it is; nil in a zero Span.
}

// Slice returns elements lo up to hi, which have the given size. Operators call it, so it allocates no new Region.
func (s Span) Slice(lo, hi, size int) Span {
	part := Span{Address: s.Address + uint64(lo*size), Len: hi - lo, Region: s.Region}
	if s.Host != nil && lo < hi { // Go allows no pointer past the end of an allocation.
		part.Host = unsafe.Add(s.Host, lo*size)
	}
	return part
}

// Elements returns the part of s.Region that s covers.
func (s Span) Elements() Region {
	r := *s.Region
	if s.Len != r.Len {
		first := int(s.Address-r.Address()) / r.Buffer.ElementSize
		r.Window = r.Narrow(Window{First: first, Step: 1, Len: s.Len})
	}
	return r
}

// SpanUse is a Span that an operator holds.
type SpanUse struct {
	Span
	Written bool // Whether the operator may write through it.
}
