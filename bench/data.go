package main

import (
	"hash/fnv"
	"math"
	"reflect"
	"slices"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// The data and the checksum are those of cub/peer.cuh, bit for bit.

// randomBits is a sequence of 128-bit values. Each is the AND of so many random words: one word gives uniform bits,
// and five give an entropy of 0.201 a bit.
type randomBits struct{ seed, words uint64 }

func (s randomBits) at(i int) ops.Int128 {
	lo, hi := ^uint64(0), ^uint64(0)
	for word := range s.words {
		bits := mix(s.seed<<48 | word<<40 | uint64(i))
		lo, hi = lo&bits, hi&mix(bits)
	}
	return ops.Int128{Lo: lo, Hi: int64(hi)}
}

// mix is SplitMix64's output function.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// unit turns random bits into a float in [0, 1).
func unit(bits uint64) float64 { return float64(bits>>11) * 0x1p-53 }

// A maker turns random bits into an element.
type maker[T any] = func(ops.Int128) T

func same[T any](x T) T                                 { return x }
func makeInteger[T constraints.Integer](x ops.Int128) T { return T(x.Lo) }
func makeFloat[T constraints.Float](x ops.Int128) T     { return T(unit(x.Lo)) }

func makeComplex(x ops.Int128) complex64 {
	return complex(float32(unit(x.Lo)), float32(unit(uint64(x.Hi))))
}

type order struct {
	Day, Customer int32
	Price         float64
}

func makeOrder(x ops.Int128) order {
	return order{int32(x.Lo % 365), int32(x.Lo >> 52), unit(uint64(x.Hi))}
}

type words interface{ [32]uint64 | [128]uint64 }

func makeRecord[T words](x ops.Int128) (record T) {
	for i := range len(record) {
		record[i] = uint64(x.Hi)
	}
	record[0] = x.Lo
	return record
}

func fill[T any](dev device.Executor, v *device.Vector[T], from randomBits, element maker[T]) error {
	return algo.Transform(dev, v, iter.Tabulate(v.Len(), ops.Bind(from, randomBits.at)), element)
}

// fillPairs gives the keys and the values of a sort their random contents.
func fillPairs[T constraints.Integer](dev device.Executor, keys, values *device.Vector[T]) error {
	if err := fill(dev, keys, randomBits{1, 1}, makeInteger[T]); err != nil {
		return err
	}
	return fill(dev, values, randomBits{2, 1}, makeInteger[T])
}

func generate[T any](w *work.Space, n int, seed uint64, element maker[T]) *device.Vector[T] {
	v := work.Allocate[T](w, n)
	w.Do(func() error { return fill(w.Ex, v, randomBits{seed, 1}, element) })
	return v
}

// digest is what the two sides compare of a result.
type digest struct {
	hash   uint64
	floats []float64 // The elements that were hashed, if they are floats.
}

// matches reports whether two results are the same or, given a tolerance, differ by at most that much. It is relative for
// floats beyond ±1, and absolute for others.
func (d digest) matches(want digest, tolerance float64) bool {
	if tolerance == 0 {
		return d.hash == want.hash
	}
	return len(want.floats) > 0 && slices.EqualFunc(d.floats, want.floats, func(x, y float64) bool {
		return math.Abs(x-y) <= tolerance*max(1, math.Abs(y))
	})
}

// checksum digests 4096 evenly spaced elements.
func checksum[T any](dev device.Executor, v *device.Vector[T]) (digest, error) {
	spaced := iter.Take(iter.Stride(v, max(1, v.Len()/4096)), 4096)
	samples, err := algo.Collect(dev, spaced)
	if err != nil {
		return digest{}, err
	}
	defer samples.Close()
	values, err := samples.ToSlice()
	hash := fnv.New64a()
	hash.Write(memory.Bytes(values))
	d := digest{hash: hash.Sum64()}
	for _, value := range values {
		if x := reflect.ValueOf(value); x.CanFloat() {
			d.floats = append(d.floats, x.Float())
		}
	}
	return d, err
}
