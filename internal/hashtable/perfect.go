package hashtable

import (
	"math"
	"math/bits"
	"slices"

	"github.com/warpvec/warpvec/device"
)

// This file has a perfect hash table, for a few keys that are known beforehand. A search takes one probe, so a warp never
// waits for its slowest lane, and the table is small enough to stay in the first-level cache. The method is PTHash's: the
// keys fall into buckets, and each bucket has a pilot, a number that sends all its keys to free slots.

// Perfect is such a table, as operators read it. A slot that no key was placed in repeats the key of another.
type Perfect[K comparable] struct {
	Hasher Hasher
	Pilots device.Span[uint16]
	Keys   device.Span[K]
}

// SlotOf returns a key's slot, or -1 if it has none.
func (p Perfect[K]) SlotOf(key K) int32 {
	if p.Keys.Len() == 0 {
		return -1
	}
	hash := Hash(p.Hasher, key)
	slot := slotFor(hash, p.Pilots.At(bucketFor(hash, p.Pilots.Len())), p.Keys.Len())
	if p.Keys.At(slot) != key {
		return -1
	}
	return int32(slot)
}

// scale maps 32 random bits to a number below n, which must fit in 32 bits too.
func scale(random uint32, n int) int { return int(uint64(random) * uint64(uint32(n)) >> 32) }

func bucketFor(hash uint64, buckets int) int { return scale(uint32(hash>>32), buckets) }

func slotFor(hash uint64, pilot uint16, slots int) int {
	return scale((uint32(hash)^uint32(pilot)*0x9e3779b1)*0x85ebca6b, slots)
}

// Placement says where some keys go.
type Placement struct {
	Pilots []uint16
	KeyAt  []int32 // For each slot, the index of its key.
	Filled []int32 // The slots that a key was placed in.
}

// Place finds slots for the keys that have these hashes. Very seldom it leaves a few out, as when two hashes are too alike.
// The slots are an eighth more than the keys, but not past a power of two.
func Place(hashes []uint64) Placement {
	n := len(hashes)
	slots := min(n+n/8, 1<<bits.Len(uint(max(n, 1)-1)))
	p := Placement{Pilots: make([]uint16, n/2+1), KeyAt: slices.Repeat([]int32{-1}, slots)}
	buckets := make([][]int32, len(p.Pilots))
	for key, hash := range hashes {
		b := bucketFor(hash, len(buckets))
		buckets[b] = append(buckets[b], int32(key))
	}

	// Large buckets go first, while most slots are free.
	for size := len(slices.MaxFunc(buckets, func(a, b []int32) int { return len(a) - len(b) })); size > 0; size-- {
		for b, keys := range buckets {
			if len(keys) != size {
				continue
			}
			for p.Pilots[b] < math.MaxUint16 && !p.tryPilot(p.Pilots[b], keys, hashes) {
				p.Pilots[b]++
			}
		}
	}
	if len(p.Filled) == 0 {
		return Placement{}
	}
	for slot, key := range p.KeyAt {
		if key < 0 {
			p.KeyAt[slot] = p.KeyAt[p.Filled[0]]
		}
	}
	return p
}

// tryPilot places all of a bucket's keys, or none, and reports which.
func (p *Placement) tryPilot(pilot uint16, keys []int32, hashes []uint64) bool {
	before := len(p.Filled)
	for _, key := range keys {
		slot := slotFor(hashes[key], pilot, len(p.KeyAt))
		if p.KeyAt[slot] >= 0 {
			for _, taken := range p.Filled[before:] {
				p.KeyAt[taken] = -1
			}
			p.Filled = p.Filled[:before]
			return false
		}
		p.KeyAt[slot] = key
		p.Filled = append(p.Filled, int32(slot))
	}
	return true
}
