package main

import (
	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
)

// This file has the reductions of wide elements, whose peer is CUB.

type moments = [36]float64

func addMoments(a, b moments) moments {
	for i := range a {
		a[i] += b[i]
	}
	return a
}

func outerProduct(x float64) (m moments) {
	powers := [6]float64{1, x, x * x, x * x * x, x * x * x * x, x * x * x * x * x}
	for i := range m {
		m[i] = powers[i/6] * powers[i%6]
	}
	return m
}

func doubleNoises(w *work.Space, seed uint32, n int) *device.Vector[float64] {
	return work.Collect(w, iter.Map(noises(seed, n), func(x float32) float64 { return float64(x) }))
}

func wideSum(w *work.Space) job {
	return summing(w, device.Reinterpret[moments](doubleNoises(w, 11, 1<<30/288*36)))
}

func wideSumOfMap(w *work.Space) job {
	return summing(w, iter.Map(doubleNoises(w, 12, 60_000_000), outerProduct))
}

// summing returns a job whose result repeats the parts of src's sum, so that there are enough to sample.
func summing(w *work.Space, src iter.Range[moments]) job {
	sum, result := work.Allocate[moments](w, 1), work.Allocate[float32](w, samples)
	parts := device.Reinterpret[float64](sum).Span()
	repeated := iter.Tabulate(samples, func(i int) float32 { return float32(parts.At(i % 36)) })
	return job{result: result, call: func() error {
		if err := algo.ReduceInto(w.Ex, sum, src, moments{}, addMoments); err != nil {
			return err
		}
		return algo.Copy(w.Ex, result, repeated)
	}}
}
