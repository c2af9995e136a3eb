// Package memory describes device memory, and remembers which parts of it hold the output of failed calls.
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
	case 1: // Its step means nothing, and the product might overflow.
		return Window{w.At(inner.First), 1, 1}
	}
	return Window{w.At(inner.First), w.Step * inner.Step, inner.Len}
}

func (w Window) last() int { return w.At(w.Len - 1) }

func (w Window) ascending() Window {
	if w.Step < 0 {
		return Window{w.last(), -w.Step, w.Len}
	}
	return w
}

// split divides an ascending window into its positions before, within and after the bounds of another.
func (w Window) split(by Window) (before, within, after Window) {
	below := func(limit int) int { return min(w.Len, (max(0, limit-w.First)+w.Step-1)/w.Step) }
	lo, hi := below(by.First), below(by.last()+1)
	return w.Narrow(Window{0, 1, lo}), w.Narrow(Window{lo, 1, hi - lo}), w.Narrow(Window{hi, 1, w.Len - hi})
}

// Overlaps reports whether the regions share an element.
func (r Region) Overlaps(other Region) bool {
	if r.Buffer != other.Buffer || r.Len == 0 || other.Len == 0 {
		return false
	}
	if r.First == other.First {
		return true
	}
	sparse, dense := r.ascending(), other.ascending()
	if sparse.Step < dense.Step {
		sparse, dense = dense, sparse
	}
	// Remainders repeat after dense.Step tries, so this takes at most the square root of the buffer's length.
	_, candidates, _ := sparse.split(dense)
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
