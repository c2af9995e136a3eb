package device

import (
	"sync/atomic"
	"unsafe"
)

// Atomic is the element types that the atomic functions take.
//
// Those functions are for use inside operators, and panic if the index is out of range. Each is indivisible, but on
// a GPU it orders no other access to memory, so locks cannot be built from them.
type Atomic interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint | ~float32 | ~float64
}

type atomicInteger interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint
}

// AtomicLoad returns element i of s. Unlike At, it may be used while other calls update the element.
func AtomicLoad[T Atomic](s Span[T], i int) T {
	p := s.element(i)
	if unsafe.Sizeof(*p) == 4 {
		return reinterpret[T](atomic.LoadUint32((*uint32)(unsafe.Pointer(p))))
	}
	return reinterpret[T](atomic.LoadUint64((*uint64)(unsafe.Pointer(p))))
}

// AtomicStore sets element i of s to x. Unlike Set, it may be used while other calls read or update the element.
func AtomicStore[T Atomic](s Span[T], i int, x T) { AtomicSwap(s, i, x) }

// AtomicSwap sets element i of s to x, and returns the value from before.
func AtomicSwap[T Atomic](s Span[T], i int, x T) (old T) {
	return atomicUpdate(s.element(i), func(T) T { return x })
}

// AtomicAnd clears the bits of element i of s that are not in mask, and returns the value from before.
func AtomicAnd[T atomicInteger](s Span[T], i int, mask T) (old T) {
	return atomicUpdate(s.element(i), func(old T) T { return old & mask })
}

// AtomicOr sets the bits of element i of s that are in mask, and returns the value from before.
func AtomicOr[T atomicInteger](s Span[T], i int, mask T) (old T) {
	return atomicUpdate(s.element(i), func(old T) T { return old | mask })
}

// AtomicAdd adds x to element i of s and returns the value from before. A sum of floats depends on the order of
// the additions, which varies from run to run.
func AtomicAdd[T Atomic](s Span[T], i int, x T) (old T) {
	p := s.element(i)
	switch isFloat := T(1)/2 != 0; {
	case isFloat:
		return atomicUpdate(p, func(old T) T { return old + x })
	case unsafe.Sizeof(x) == 4:
		return T(atomic.AddUint32((*uint32)(unsafe.Pointer(p)), uint32(x))) - x
	}
	return T(atomic.AddUint64((*uint64)(unsafe.Pointer(p)), uint64(x))) - x
}

// AtomicMin sets element i of s to the built-in min of itself and x, and returns the value from before.
func AtomicMin[T Atomic](s Span[T], i int, x T) (old T) {
	return atomicUpdate(s.element(i), func(old T) T { return min(old, x) })
}

// AtomicMax sets element i of s to the built-in max of itself and x, and returns the value from before.
func AtomicMax[T Atomic](s Span[T], i int, x T) (old T) {
	return atomicUpdate(s.element(i), func(old T) T { return max(old, x) })
}

// AtomicCompareAndSwap sets element i of s to x if it holds expected, and returns the value from before, which is
// expected exactly when the swap was made. Floats are compared by their bits.
func AtomicCompareAndSwap[T Atomic](s Span[T], i int, expected, x T) (old T) {
	return atomicUpdate(s.element(i), func(old T) T {
		if sameBits(old, expected) {
			return x
		}
		return old
	})
}

// atomicUpdate replaces *p by next(*p) and returns the value from before.
func atomicUpdate[T Atomic](p *T, next func(T) T) T {
	if unsafe.Sizeof(*p) == 4 {
		return updateWord(p, next, atomic.LoadUint32, atomic.CompareAndSwapUint32)
	}
	return updateWord(p, next, atomic.LoadUint64, atomic.CompareAndSwapUint64)
}

func updateWord[T Atomic, W uint32 | uint64](p *T, next func(T) T, load func(*W) W, swap func(*W, W, W) bool) T {
	word := (*W)(unsafe.Pointer(p))
	for {
		before := load(word)
		old := reinterpret[T](before)
		if after := reinterpret[W](next(old)); after == before || swap(word, before, after) {
			return old
		}
	}
}

func sameBits[T Atomic](a, b T) bool {
	if unsafe.Sizeof(a) == 4 {
		return reinterpret[uint32](a) == reinterpret[uint32](b)
	}
	return reinterpret[uint64](a) == reinterpret[uint64](b)
}

func reinterpret[To, From Atomic](x From) To { return *(*To)(unsafe.Pointer(&x)) }
