package distributed

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/iter"
)

// column is one vector's bytes in an exchange: those that go to each rank, and the room for those that come from each.
type column struct{ sent, received []*device.Vector[byte] }

// span is the elements from lo up to hi.
type span struct{ lo, hi int }

func (s span) len() int { return s.hi - s.lo }

// adjacent returns spans of these lengths that follow each other.
func adjacent(lengths []int) []span {
	spans, end := make([]span, len(lengths)), 0
	for i, length := range lengths {
		spans[i] = span{end, end + length}
		end += length
	}
	return spans
}

func totalOf(lengths []int) int { return adjacent(lengths)[len(lengths)-1].hi }

// columnOf takes a span of src and one of dst for each rank.
func columnOf[T any](dst *device.Vector[T], received []span, src *device.Vector[T], sent []span) column {
	size := int(reflect.TypeFor[T]().Size())
	cut := func(v *device.Vector[T], spans []span) (parts []*device.Vector[byte]) {
		bytes := device.Reinterpret[byte](v)
		for _, s := range spans {
			parts = append(parts, bytes.Slice(s.lo*size, s.hi*size))
		}
		return parts
	}
	return column{cut(src, sent), cut(dst, received)}
}

// exchange is one all-to-all. What is sent must have been written through o.ex, so that its failures are known beforehand.
func (o operation) exchange(columns ...column) error {
	if _, err := o.meet(0); err != nil {
		return err
	}
	o.traffic.exchanges++
	for _, c := range columns {
		for rank, part := range c.sent {
			if rank != o.rank {
				o.traffic.bytes += part.Len()
			}
		}
	}
	if err := o.network.exchange(o.ex, columns); err != nil {
		return err
	}
	_, err := o.meet(0) // Until then, others may be reading what this rank has sent.
	return err
}

// keep moves the parts that a rank has for itself.
func keep(ex device.Executor, columns []column, rank int) error {
	for _, c := range columns {
		if err := algo.Copy(ex, c.received[rank], c.sent[rank]); err != nil {
			return err
		}
	}
	return nil
}

// results is the vectors that a call has made for its caller, which are closed if it fails.
type results []interface{ Close() error }

func newResult[T any](o operation, r *results, n int) (*device.Vector[T], error) {
	v, err := device.NewUninitialized[T](o.dev, n)
	*r = append(*r, v)
	return v, err
}

// orNil returns v, or closes the results and returns nil if there is an error.
func orNil[T any](v *device.Vector[T], r results, err error) (*device.Vector[T], error) {
	if err == nil {
		return v, nil
	}
	for _, made := range r {
		_ = made.Close() // The call's own error says more.
	}
	return nil, err
}

// AllGather returns a new vector of every rank's part, in order.
func AllGather[T any](c *Comm, src iter.Range[T]) (all *device.Vector[T], _ error) {
	var made results
	err := c.collective("AllGather", of[T](), func(o operation) (err error) {
		all, err = gatherVectors(o, &made, src)
		return err
	})
	return orNil(all, made, err)
}

// Broadcast returns a new vector of the elements that src has on one rank, the root. The others' src is ignored, and may be nil.
func Broadcast[T any](c *Comm, src iter.Range[T], root int) (copied *device.Vector[T], _ error) {
	var made results
	err := c.collective("Broadcast", fmt.Sprint(of[T](), " from rank ", root), func(o operation) (err error) {
		if root < 0 || root >= o.size {
			return fmt.Errorf("%w: the root is %d, and there are %d ranks", errs.OutOfRange, root, o.size)
		}
		if o.rank != root {
			src, err = device.NewUninitialized[T](o.ex, 0)
		}
		if err == nil {
			copied, err = gatherVectors(o, &made, src)
		}
		return err
	})
	return orNil(copied, made, err)
}

func gatherVectors[T any](o operation, made *results, src iter.Range[T]) (*device.Vector[T], error) {
	own, err := algo.Collect(o.ex, src)
	if err != nil {
		return nil, err
	}
	lengths, err := o.meet(own.Len())
	if err != nil {
		return nil, err
	}
	all, err := newResult[T](o, made, totalOf(lengths))
	if err != nil {
		return nil, err
	}
	return all, o.exchange(columnOf(all, adjacent(lengths), own, slices.Repeat([]span{{0, own.Len()}}, o.size)))
}
