package hashtable

import (
	"hash/maphash"
	"math/rand/v2"
	"reflect"
	"unsafe"
)

// Hasher is one of a family of hash functions, for keys of one type.
type Hasher struct {
	seed   uint64
	layout *layout // It is nil for keys that are left to package maphash, which takes several times as long.
}

// NewHasher picks a function at random, so that no keys collide every time.
func NewHasher[K comparable]() Hasher { return Hasher{rand.Uint64(), layoutOf(reflect.TypeFor[K]())} }

// IsInteger reports whether K is an integer type.
func IsInteger[K comparable]() bool {
	kind := reflect.TypeFor[K]().Kind()
	return reflect.Int <= kind && kind <= reflect.Uintptr
}

var processSeed = maphash.MakeSeed()

// Hash returns a hash that is the same for equal keys. That of a key which holds a NaN may differ from call to call.
//
// A GPU has its own function in place of this one: see hash.go in the translator's package lower.
func Hash[K comparable](h Hasher, key K) uint64 {
	var hash [1]uint64
	HashAll(h, hash[:], []K{key})
	return hash[0]
}

// HashAll is Hash for many keys, on the CPU.
func HashAll[K comparable](h Hasher, hashes []uint64, keys []K) {
	l := h.layout
	if l == nil {
		for i, key := range keys {
			hashes[i] = maphash.Comparable(processSeed, seeded[K]{h.seed, key})
		}
		return
	}
	size := int(unsafe.Sizeof(keys[0]))
	l.hashAll(h.seed, hashes[:len(keys)], unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(keys))), size*len(keys)), size)
	if !l.hasFloats {
		return
	}
	for i, key := range keys {
		if !EqualsItself(key) {
			hashes[i] = rand.Uint64()
		}
	}
}

type seeded[K comparable] struct {
	seed uint64
	key  K
}

// mix is SplitMix64's output function, without its last step, which changes only the low bits.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	return (x ^ x>>27) * 0x94d049bb133111eb
}

// EqualsItself reports whether a key is free of NaNs.
func EqualsItself[K comparable](key K) bool {
	same := key
	return key == same
}
