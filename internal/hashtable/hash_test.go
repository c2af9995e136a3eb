package hashtable

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/internal/memory"
)

type mixed struct {
	flag   bool
	_      int8
	ratio  float32
	points [2]complex64
	tail   [3]uint8
}

// Each bit in turn is flipped, in a key whose floats are zero and in one whose floats are not.
func TestAHashChangesJustIfTheKeyDoes(t *testing.T) {
	h := NewHasher[mixed]()
	for _, key := range []mixed{{}, {flag: true, tail: [3]uint8{1, 2, 3}, ratio: 2, points: [2]complex64{complex(2, -4), complex(8, math.SmallestNonzeroFloat32)}}} {
		for bit := 8; bit < 8*len(memory.Bytes([]mixed{key})); bit++ { // The flag has only two valid values.
			other := []mixed{key}
			memory.Bytes(other)[bit/8] ^= 1 << (bit % 8)
			assert.Equal(t, other[0] == key, Hash(h, other[0]) == Hash(h, key), "bit %d of %v", bit, key)
		}
	}
}
