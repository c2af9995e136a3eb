package algo

import (
	"errors"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// Collect returns a new vector of src's elements. See the package's notes on calls that allocate.
func Collect[T any](ex device.Executor, src iter.Range[T]) (*device.Vector[T], error) {
	v, err := filled(ex, ranges.Of(src).Len(), func(v *device.Vector[T]) error { return Copy(ex, v, src) })
	return v, named("Collect", err)
}

// Filter returns a new vector of the elements for which keep is true, in order. It reads src twice, first to count them,
// and waits. See the package's notes on calls that allocate.
func Filter[T any](ex device.Executor, src iter.Range[T], keep func(T) bool) (*device.Vector[T], error) {
	n, err := Count(ex, src, keep)
	if err != nil {
		return nil, named("Filter", err)
	}
	v, err := filled(ex, n, func(v *device.Vector[T]) error {
		_, err := Select(ex, v, src, keep)
		return err
	})
	return v, named("Filter", err)
}

// CollectTopK returns a new vector of the first k elements of src's stable sort by less, or of all if there are fewer.
// It costs what [TopK] does. See the package's notes on calls that allocate.
func CollectTopK[T any](ex device.Executor, src iter.Range[T], k int, less func(a, b T) bool) (*device.Vector[T], error) {
	v, err := filled(ex, min(k, ranges.Of(src).Len()), func(v *device.Vector[T]) error { return TopK(ex, v, src, less) })
	return v, named("CollectTopK", err)
}

// filled returns a new vector whose n elements fill has written. If fill fails, the vector is closed.
func filled[T any](ex device.Executor, n int, fill func(*device.Vector[T]) error) (*device.Vector[T], error) {
	v, err := device.NewUninitialized[T](ex, n)
	if err != nil {
		return nil, err
	}
	if err := fill(v); err != nil {
		return nil, withClosed(err, v)
	}
	return v, nil
}

// withClosed closes a vector that a failed call has made, and returns the call's error together with any from that.
func withClosed[T any](err error, v *device.Vector[T]) error {
	if closeErr := v.Close(); closeErr != nil {
		return errors.Join(err, closeErr)
	}
	return err
}
