package proptest

import (
	"bytes"
	"fmt"
	"math"
	"reflect"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/testvalue"
)

// guarded is a range within a larger vector. The elements around it are its guards, which no call may change.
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

// verify compares the whole vector with its model, and closes it. Unless fusing is nil, an element of the range that
// differs is counted there as an outlier, and is no error.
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

// alike reports whether two elements are equal, with their floats within the tolerance.
func alike(a, b reflect.Value, within tolerance) bool {
	return testvalue.Equal(a, b, func(x, y float64, bits int) bool { return floatsAlike(x, y, bits, within) })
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
