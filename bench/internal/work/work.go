// Package work spares the benchmarks from checking an error at each step of making their data.
package work

import (
	"cmp"
	"embed"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// The translator reads this package to learn the types of the vectors that operators capture.
//
//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// Space holds the vectors of one measurement, and the first error in making or using them.
type Space struct {
	Ex  device.Executor
	Err error

	scope *device.Scope
}

// Scope returns an executor through which to make what Close is to free.
func (w *Space) Scope() *device.Scope {
	if w.scope == nil {
		w.scope = device.NewScope(w.Ex)
	}
	return w.scope
}

// Do runs a step, unless an earlier one has failed.
func (w *Space) Do(step func() error) {
	if w.Err == nil {
		w.Err = step()
	}
}

// Close frees the vectors, and returns the first error.
func (w *Space) Close() error {
	err := w.Scope().Close()
	w.Err = cmp.Or(w.Err, err)
	return w.Err
}

// Allocate returns a vector whose elements are unspecified.
func Allocate[T any](w *Space, n int) *device.Vector[T] {
	v, err := device.NewUninitialized[T](w.Scope(), n)
	w.Err = cmp.Or(w.Err, err)
	return v
}

// Collect returns a vector of a range's elements.
func Collect[T any](w *Space, r iter.Range[T]) *device.Vector[T] {
	v := Allocate[T](w, r.Len())
	w.Do(func() error { return algo.Copy(w.Ex, v, r) })
	return v
}
