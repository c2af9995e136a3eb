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

// testbed holds the vectors of one trial. Each comes with its model: a Go slice that a plain loop updates as the
// call should update the vector.
type testbed struct {
	*suite
	trial
	dev     *device.Device
	vectors []interface{ verify(uint64, *fusing) error }
	err     error // The first failure in setting up, which compare returns.
}

// vector adds a generated vector of the trial's length, and returns it with its model.
func vector[T any](b *testbed, less func(a, b T) bool) (*device.Vector[T], []T) {
	return upload(b, elements(b.suite, b.trial, len(b.vectors), less))
}

// upload adds a vector of the given values, at one of the trial's offsets, and returns it with its model.
func upload[T any](b *testbed, values []T) (*device.Vector[T], []T) {
	g, err := guard(b.dev, values, b.Offsets[len(b.vectors)%len(b.Offsets)])
	if err != nil {
		b.err = cmp.Or(b.err, err)
		return nil, values
	}
	b.vectors = append(b.vectors, g)
	return g.Vector, g.expected()
}

// compare takes a call's error, runs the model of that call, and compares every vector with its model.
func (b *testbed) compare(callErr error, model func()) error {
	syncErr := b.dev.Sync() // Even after a failure, so that none is left for the next trial.
	err := cmp.Or(b.err, callErr, syncErr)
	if modelErr := panicOf(model); modelErr != nil {
		b.panicked = true
		if errors.Is(err, ops.ErrPanic) {
			return nil
		}
		return errors.Join(fmt.Errorf("the operator panics in Go (%w), but the call did not fail for that", modelErr), err)
	}
	if b.Length > 1 { // With fewer elements the operator may not have been called.
		b.compared = true
	}
	if b.fusing != nil {
		b.fusing.trials++
	}
	for _, v := range b.vectors { // Each is verified even after a failure, since that also closes it.
		difference := v.verify(b.ulps, b.fusing)
		err = cmp.Or(err, difference)
	}
	return err
}

// onTestbed turns test into a property. test makes its vectors, calls an algorithm and returns the result of b.compare.
func onTestbed(s *suite, test func(b *testbed) error) property {
	return func(dev *device.Device, c trial) error { return test(&testbed{suite: s, trial: c, dev: dev}) }
}

func transformProperty[T, U any](s *suite, f func(T) U) property {
	return onTestbed(s, func(b *testbed) error {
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
	return onTestbed(s, func(b *testbed) error {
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
	return onTestbed(s, func(b *testbed) error {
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
	return onTestbed(s, func(b *testbed) error {
		keys, model := vector(b, less)
		return b.compare(algo.MergeSort(b.dev, keys, less), func() { slices.SortStableFunc(model, threeWay(less)) })
	})
}
