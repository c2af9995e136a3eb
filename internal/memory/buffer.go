package memory

import (
	"sync/atomic"
	"unsafe"
)

// Buffer is one allocation, on the host or on a GPU, or else an alias of one. Its device's lock guards Err.
type Buffer struct {
	Owner       *Account // It identifies the device. It is nil in the buffer of an invalid span.
	ElementSize int
	Len         int
	Address     uint64 // Where a GPU finds it.
	Err         error  // Why it cannot be used, if it cannot.
	QueueState  any    // What package queue records about the buffer. No other package looks into it.

	host atomic.Pointer[byte] // Its Go memory, if it has some. It is atomic because taking a Span takes no lock.

	base    *Buffer                   // For an alias, the allocation. It alone has an Owner, an Err, a QueueState and Go memory.
	offset  int                       // For an alias, how many bytes into that it starts.
	aliases atomic.Pointer[[]*Buffer] // For an allocation, those that have been made of it.
}

// Size returns the buffer's bytes.
func (b *Buffer) Size() int { return b.Len * b.ElementSize }

// Whole returns the region of all the buffer's elements.
func (b *Buffer) Whole() Region { return Region{b, Whole(b.Len)} }

// Occupy makes host the buffer's Go memory.
func (b *Buffer) Occupy(host []byte) { b.host.Store(unsafe.SliceData(host)) }

// Vacate lets go of the buffer's Go memory.
func (b *Buffer) Vacate() { b.host.Store(nil) }

// data returns the start of the buffer's Go memory, or nil if it has none.
func (b *Buffer) data() unsafe.Pointer {
	if start := b.allocation().host.Load(); start != nil {
		return unsafe.Add(unsafe.Pointer(start), b.offset)
	}
	return nil
}

// Elements returns all of an open buffer on the host.
func Elements[T any](b *Buffer) []T { return unsafe.Slice((*T)(b.data()), b.Len) }

// HostBytes returns the memory of a contiguous region of an open buffer on the host.
func (r Region) HostBytes() []byte {
	all := unsafe.Slice((*byte)(r.Buffer.data()), r.Buffer.Size())
	return all[r.First*r.Buffer.ElementSize:][:r.Size()]
}

// Bytes returns the memory of s, whose elements hold no pointers.
func Bytes[T any](s []T) []byte { return As[byte](s) }

// As returns the memory of s as elements of another type. Neither holds pointers, and To needs no more alignment.
func As[To, From any](s []From) []To {
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0])/unsafe.Sizeof(to))
}

// Span returns a contiguous region as operators see it.
func (r *Region) Span() Span {
	span := Span{Address: r.Address(), Len: r.Len, Region: r}
	if host := r.Buffer.data(); host != nil && r.Len > 0 {
		span.Host = unsafe.Add(host, r.First*r.Buffer.ElementSize)
	}
	return span
}

// InvalidSpan returns an empty span that carries err to the call that uses it.
func InvalidSpan(err error) Span {
	return (&Region{Buffer: &Buffer{Err: err}, Window: Whole(0)}).Span()
}
