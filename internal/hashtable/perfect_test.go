package hashtable

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// placed returns how many of the hashes lead to a slot that holds their own key.
func placed(p Placement, hashes []uint64) (count int) {
	for key, hash := range hashes {
		if len(p.KeyAt) > 0 && p.KeyAt[slotFor(hash, p.Pilots[bucketFor(hash, len(p.Pilots))], len(p.KeyAt))] == int32(key) {
			count++
		}
	}
	return count
}

func randomHashes(n int) []uint64 {
	random, hashes := rand.New(rand.NewPCG(uint64(n), 0)), make([]uint64, n)
	for i := range hashes {
		hashes[i] = random.Uint64()
	}
	return hashes
}

func TestEveryKeyGetsASlotOfItsOwn(t *testing.T) {
	for _, n := range []int{0, 1, 2, 3, 4, 64, 65, 1000, 1024, 4096, 100_000} {
		hashes := randomHashes(n)
		p := Place(hashes)
		assert.Equal(t, n, placed(p, hashes))
		assert.Len(t, p.Filled, n)
	}
}

func TestKeysWithOneHashAreLeftOut(t *testing.T) {
	assert.Empty(t, Place([]uint64{7, 7}).KeyAt)

	hashes := randomHashes(100)
	hashes[1] = hashes[0]
	p := Place(hashes)
	assert.Len(t, p.Filled, placed(p, hashes))
	assert.InDelta(t, 95, len(p.Filled), 3)
	assert.NotContains(t, p.KeyAt, int32(0))
}
