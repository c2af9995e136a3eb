package proptest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

// bench holds one trial's vectors. Its first error sticks.
type bench struct {
	*suite
	trial
	dev     *device.Device
	vectors []interface{ verify(uint64, *fusing) error }
	err     error
}

// vector adds a generated vector of the trial's length, and returns it with its model.
func vector[T any](b *bench, less func(a, b T) bool) (*device.Vector[T], []T) {
	return upload(b, elements(b.suite, b.trial, len(b.vectors), less))
}

func upload[T any](b *bench, values []T) (*device.Vector[T], []T) {
	g, err := guard(b.dev, values, b.Offsets[len(b.vectors)%len(b.Offsets)])
	if err != nil {
		b.err = cmp.Or(b.err, err)
		return nil, values
	}
	b.vectors = append(b.vectors, g)
	return g.Vector, g.expected()
}

// compare takes a call's error, runs the model of that call, and compares every vector with its model.
func (b *bench) compare(callErr error, model func()) error {
	err := cmp.Or(b.err, callErr, b.dev.Sync())
	if modelErr := panicOf(model); modelErr != nil {
		if b.panicked = true; errors.Is(err, ops.ErrPanic) {
			return nil
		}
		return errors.Join(fmt.Errorf("the operator panics in Go (%w), but the call did not fail for that", modelErr), err)
	}
	b.compared = b.compared || b.Length > 1 // Fewer may not have called the operator.
	if b.fusing != nil {
		b.fusing.trials++
	}
	for _, v := range b.vectors {
		err = cmp.Or(err, v.verify(b.ulps, b.fusing))
	}
	return err
}

// onBench makes a property of a function that sets up a call and returns b.compare of it.
func onBench(s *suite, test func(b *bench) error) property {
	return func(dev *device.Device, c trial) error { return test(&bench{suite: s, trial: c, dev: dev}) }
}

func transformProperty[T, U any](s *suite, f func(T) U) property {
	return onBench(s, func(b *bench) error {
		dst, out := vector[U](b, nil)
		src, in := vector[T](b, nil)
		return b.compare(algo.Transform(b.dev, dst, src, f), func() {
			for i := range out {
				out[i] = f(in[i])
			}
		})
	})
}

func transform2Property[A, B, U any](s *suite, f func(A, B) U) property {
	return onBench(s, func(b *bench) error {
		dst, out := vector[U](b, nil)
		srcA, inA := vector[A](b, nil)
		srcB, inB := vector[B](b, nil)
		return b.compare(algo.Transform2(b.dev, dst, srcA, srcB, f), func() {
			for i := range out {
				out[i] = f(inA[i], inB[i])
			}
		})
	})
}

func transform3Property[A, B, C, U any](s *suite, f func(A, B, C) U) property {
	return onBench(s, func(b *bench) error {
		dst, out := vector[U](b, nil)
		srcA, inA := vector[A](b, nil)
		srcB, inB := vector[B](b, nil)
		srcC, inC := vector[C](b, nil)
		return b.compare(algo.Transform3(b.dev, dst, srcA, srcB, srcC, f), func() {
			for i := range out {
				out[i] = f(inA[i], inB[i], inC[i])
			}
		})
	})
}

func sortProperty[T any](s *suite, less func(a, b T) bool) property {
	return onBench(s, func(b *bench) error {
		keys, model := vector(b, less)
		return b.compare(algo.MergeSort(b.dev, keys, less), func() { slices.SortStableFunc(model, threeWay(less)) })
	})
}
