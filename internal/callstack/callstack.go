// Package callstack lets a function find out on whose behalf it runs. Go has no goroutine-local storage, so a label is
// encoded in the call stack itself: [With] adds a frame of the function zero or one for each bit of the label, and
// [Labels] decodes those frames.
package callstack

import (
	"iter"
	"runtime"
	"sync/atomic"
)

// Label is any number but zero.
type Label uint64

// active counts the calls of With in progress. While there are none, no stack needs reading.
var active atomic.Int64

// With calls f with the label on the stack.
//
//go:noinline
func With(label Label, f func()) {
	active.Add(1)
	defer active.Add(-1)
	writeBits(label, f)
}

// WithAll calls f with all the labels on the stack. A new goroutine uses it to inherit the labels of the one that
// started it.
func WithAll(labels []Label, f func()) {
	if len(labels) == 0 {
		f()
		return
	}
	With(labels[0], func() { WithAll(labels[1:], f) })
}

// writeBits adds a frame for each bit of rest, from the lowest, and then calls f.
//
//go:noinline
func writeBits(rest Label, f func()) {
	switch {
	case rest == 0:
		f()
	case rest%2 == 0:
		zero(rest/2, f)
	default:
		one(rest/2, f)
	}
}

//go:noinline
func zero(rest Label, f func()) { writeBits(rest, f) }

//go:noinline
func one(rest Label, f func()) { writeBits(rest, f) }

var inWith, inZero, inOne = callSiteIn(With), callSiteIn(zero), callSiteIn(one)

// callSiteIn returns the address in f to which writeBits returns. Comparing that is far quicker than comparing names.
func callSiteIn(f func(Label, func())) uintptr {
	var site [1]uintptr
	f(0, func() { runtime.Callers(3, site[:]) })
	return site[0]
}

// Labels returns the labels on this goroutine's stack, the innermost first.
func Labels() (labels []Label) {
	if active.Load() == 0 {
		return nil
	}
	var label Label
	for _, site := range callers(make([]uintptr, usualDepth)) {
		switch site {
		case inZero:
			label = 2 * label
		case inOne:
			label = 2*label + 1
		case inWith:
			labels = append(labels, label)
			label = 0
		}
	}
	return labels
}

// Frames yields all this goroutine's frames, from the caller's outwards.
func Frames() iter.Seq[runtime.Frame] {
	frames := runtime.CallersFrames(callers(make([]uintptr, usualDepth)))
	return func(yield func(runtime.Frame) bool) {
		for {
			frame, more := frames.Next()
			if !yield(frame) || !more {
				return
			}
		}
	}
}

// usualDepth is the number of frames that are read at the first attempt. A deeper stack is read again.
const usualDepth = 64

// callers returns the return addresses above its caller. It stores them in room if they fit.
func callers(room []uintptr) []uintptr {
	n := runtime.Callers(3, room)
	for n == len(room) {
		room = make([]uintptr, 4*n)
		n = runtime.Callers(3, room)
	}
	return room[:n]
}
