package main

import (
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// noise returns number i of a sequence in [0, 1). The peer has the same function.
func noise(seed uint32, i int) float32 {
	x := uint32(i)*0x9e3779b1 + seed
	x = (x ^ x>>16) * 0x85ebca6b
	x = (x ^ x>>13) * 0xc2b2ae35
	return float32(x>>8) * 0x1p-24
}

func noises(seed uint32, n int) iter.Range[float32] { return iter.Tabulate(n, ops.Bind(seed, noise)) }

const samples = 1000

func sample(w *work.Space, v *device.Vector[float32]) (values []float32) {
	spaced := work.Collect(w, iter.Slice(iter.Stride(v, v.Len()/samples), 0, samples))
	w.Do(func() (err error) {
		values, err = spaced.ToSlice()
		return err
	})
	return values
}
