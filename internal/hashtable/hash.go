package hashtable

import (
	"hash/maphash"
	"math/rand/v2"
	"reflect"
	"unsafe"
)

// Hasher is one of a family of hash functions, for keys of one type.
type Hasher struct {
	seed      uint64
	isInteger bool
}

// NewHasher picks a function at random, so that no keys collide every time.
func NewHasher[K comparable]() Hasher { return Hasher{rand.Uint64(), IsInteger[K]()} }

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
	switch {
	case h.isInteger && unsafe.Sizeof(key) == 4: // These take a fraction of maphash's time.
		return mix(h.seed + uint64(*(*uint32)(unsafe.Pointer(&key))))
	case h.isInteger && unsafe.Sizeof(key) == 8:
		return mix(h.seed + *(*uint64)(unsafe.Pointer(&key)))
	}
	return maphash.Comparable(processSeed, seeded[K]{h.seed, key})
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
