// Package memory describes a device's memory, without allocating any.
//
//   - A [Buffer] is one allocation. An alias is a buffer that divides the same memory into other elements.
//   - A [Window] is evenly spaced positions, as a slice with a step has. A [Region] is a window of a buffer.
//   - A [Span] is a contiguous region as an operator sees it.
//   - An [Account] counts the bytes that a device has allocated, and enforces its limit.
package memory

// Region is a set of evenly spaced elements of a buffer, in an order.
type Region struct {
	Buffer *Buffer
	Window
}

// Window picks Len positions: First, First+Step and so on. Step is negative for a reversal, and never 0.
type Window struct{ First, Step, Len int }

// Whole is the window of the first n positions.
func Whole(n int) Window { return Window{Step: 1, Len: n} }

// At returns the window's i-th position.
func (w Window) At(i int) int { return w.First + i*w.Step }

// Narrow returns the positions of w that inner picks.
func (w Window) Narrow(inner Window) Window {
	switch inner.Len {
	case 0:
		return Whole(0)
	case 1: // The step of one position means nothing, and the product of the steps might overflow.
		return Window{w.At(inner.First), 1, 1}
	}
	return Window{w.At(inner.First), w.Step * inner.Step, inner.Len}
}

// Last returns the window's last position.
func (w Window) Last() int { return w.At(w.Len - 1) }

// Ascending returns the same positions in increasing order.
func (w Window) Ascending() Window {
	if w.Step < 0 {
		return Window{w.Last(), -w.Step, w.Len}
	}
	return w
}

// Split divides an ascending window into its positions before, between and after the ends of another.
func (w Window) Split(by Window) (before, within, after Window) {
	below := func(limit int) int { return min(w.Len, (max(0, limit-w.First)+w.Step-1)/w.Step) }
	lo, hi := below(by.First), below(by.Last()+1)
	return w.Narrow(Window{0, 1, lo}), w.Narrow(Window{lo, 1, hi - lo}), w.Narrow(Window{hi, 1, w.Len - hi})
}

// Overlaps reports whether the regions share an element. If they divide one allocation differently, it reports whether
// their bounds meet.
func (r Region) Overlaps(other Region) bool {
	if r.Buffer == other.Buffer {
		return r.Intersects(other.Window)
	}
	if r.Buffer.allocation() != other.Buffer.allocation() {
		return false
	}
	lo, hi := r.ByteBounds()
	otherLo, otherHi := other.ByteBounds()
	return max(lo, otherLo) < min(hi, otherHi)
}

// Intersects reports whether the windows share a position.
func (w Window) Intersects(other Window) bool {
	if w.Len == 0 || other.Len == 0 {
		return false
	}
	if w.First == other.First {
		return true
	}
	sparse, dense := w.Ascending(), other.Ascending()
	if sparse.Step < dense.Step {
		sparse, dense = dense, sparse
	}
	// The sparse window's positions are tried in turn. Their remainders repeat after dense.Step of them, so the tries
	// number at most the square root of the buffer's length.
	_, candidates, _ := sparse.Split(dense)
	for i := range min(candidates.Len, dense.Step) {
		if (candidates.At(i)-dense.First)%dense.Step == 0 {
			return true
		}
	}
	return false
}

// Address returns where the region's first element lies on a GPU.
func (r Region) Address() uint64 { return r.Buffer.Address + uint64(r.First*r.Buffer.ElementSize) }

// Size returns the number of bytes in the region's elements.
func (r Region) Size() int { return r.Len * r.Buffer.ElementSize }
