package proptest

import (
	"bytes"
	"fmt"
	"math"
	"reflect"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/memory"
)

// guarded is a range within a larger vector, whose other elements no call may change.
type guarded[T any] struct {
	*device.Vector[T]
	whole  *device.Vector[T]
	model  []T // What whole should hold.
	offset int
}

// guard uploads values at an offset. The guards are arbitrary, so they catch stray reads as well as writes.
func guard[T any](dev *device.Device, values []T, offset int) (*guarded[T], error) {
	const after = 17
	padding := elements[T](new(suite), trial{Length: offset + after}, 0, nil)
	model := append(append(padding[:offset:offset], values...), padding[offset:]...)
	whole, err := device.FromSlice(dev, model)
	return &guarded[T]{whole.Slice(offset, offset+len(values)), whole, model, offset}, err
}

// expected returns the model of the range, to be updated in place.
func (g *guarded[T]) expected() []T { return g.model[g.offset:][:g.Len()] }

// verify compares the vector with its model, guards and all, and closes it. With fusing, which may be nil, elements
// of the range that differ are counted there.
func (g *guarded[T]) verify(ulps uint64, fusing *fusing) error {
	got, err := g.whole.ToSlice()
	if err != nil {
		return err
	}
	for i := range got {
		if bytes.Equal(memory.Bytes(got[i:i+1]), memory.Bytes(g.model[i:i+1])) {
			continue
		}
		lenient := fusing != nil && i >= g.offset && i < g.offset+g.Len()
		if alike(reflect.ValueOf(got[i]), reflect.ValueOf(g.model[i]), tolerance{ulps, lenient}) {
			continue
		}
		err := fmt.Errorf("element %d of %d is %.200s, but should be %.200s",
			i-g.offset, g.Len(), fmt.Sprint(got[i]), fmt.Sprint(g.model[i]))
		if !lenient {
			return err
		}
		fusing.addOutlier(g.Len(), err)
	}
	return g.whole.Close()
}

// tolerance is how far apart two floats may be.
type tolerance struct {
	ulps  uint64
	fused bool // Whether the leading half of their digits is enough.
}

// alike compares values field by field, so that padding does not count.
func alike(a, b reflect.Value, within tolerance) bool {
	switch {
	case a.CanFloat():
		return floatsAlike(a.Float(), b.Float(), a.Type().Bits(), within)
	case a.CanComplex():
		x, y, bits := a.Complex(), b.Complex(), a.Type().Bits()/2
		return floatsAlike(real(x), real(y), bits, within) && floatsAlike(imag(x), imag(y), bits, within)
	case a.Kind() == reflect.Array:
		for i := range a.Len() {
			if !alike(a.Index(i), b.Index(i), within) {
				return false
			}
		}
		return true
	case a.Kind() == reflect.Struct:
		for i := range a.NumField() {
			if a.Type().Field(i).Name != "_" && !alike(a.Field(i), b.Field(i), within) {
				return false
			}
		}
		return true
	}
	return a.Equal(b)
}

func floatsAlike(a, b float64, bits int, within tolerance) bool {
	if math.IsNaN(a) || math.IsNaN(b) {
		return math.IsNaN(a) && math.IsNaN(b)
	}
	// rank numbers the floats in order, with -0 just below +0.
	rank := func(x float64) uint64 {
		magnitude := math.Float64bits(math.Abs(x))
		if bits == 32 {
			magnitude = uint64(math.Float32bits(float32(math.Abs(x))))
		}
		if math.Signbit(x) {
			return 1<<63 - 1 - magnitude
		}
		return 1<<63 + magnitude
	}
	ulps := within.ulps
	if within.fused {
		ulps = max(ulps, fusedULPs[bits])
	}
	return max(rank(a), rank(b))-min(rank(a), rank(b)) <= ulps
}
