package memory

import "unsafe"

// Span is what a device.Span holds. A kernel receives its bytes as they are and uses the first two fields.
type Span struct {
	Address uint64         // Of the first element, on a GPU.
	Len     int            // In elements.
	Host    unsafe.Pointer // The first element, on the CPU; nil on a GPU.
	Region  *Region        // Keeps the memory alive and says whose it is; nil in a zero Span.
}

// SpanUse is a Span that an operator holds.
type SpanUse struct {
	Span
	Written bool // Whether the operator may write through it.
}
