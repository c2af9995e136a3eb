package translate

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// closuresAreAsExpected reports whether the compiler that built this program lays out some known closures as package
// capture says it does. The language promises nothing about that.
var closuresAreAsExpected = sync.OnceValue(func() bool {
	type mixed struct {
		third  uint8
		first  uint64
		second uint16
	}
	type withLarge struct {
		large *[129]byte
		after uint64
	}
	ok := holds(usedOutOfOrder(1, 2, 3), mixed{3, 1, 2}) &&
		holds(ofConstants(), [2]uint32{11, 12}) &&
		holds(inlinedWithConstant(13), uint64(13)) &&
		holds(generic(uint16(14)), uint16(14)) &&
		holds(ofRangeVariable([]uint64{15}), uint64(15)) &&
		holds(generic([128]byte{127: 16}), [128]byte{127: 16}) &&
		holds(receiver[uint32]{17, 18}.sum, receiver[uint32]{17, 18}) &&
		holds(genericMethodValue(receiver[uint32]{19, 20}), receiver[uint32]{19, 20}) &&
		holds(withDeadCode(23, 24, 25, 26), [2]uint64{25, 24}) &&
		holds(assignedBefore(0), uint64(27)) &&
		holds(ofLoopVariable(28), uint64(28)) &&
		holdsAddress(assignedAfter(0), 29) &&
		holdsAddress(assignedBeforeInnerLoop(0), 30) &&
		holdsAddress(addressed(), 31)
	if !ok {
		return false
	}
	// It is safe to follow the pointer only once the capture after it has been found in its place.
	large := contents[withLarge](ofLarge([129]byte{128: 21}, 22))
	return large.after == 22 && large.large[128] == 21
})

// contents returns the bytes that follow the code pointer in f's closure, as a T.
func contents[T, F any](f F) T {
	closure := *(*unsafe.Pointer)(unsafe.Pointer(&f))
	escaped.Store(closure) // A closure on the stack might be laid out differently from one that escapes.
	return *(*T)(unsafe.Add(closure, unsafe.Sizeof(closure)))
}

var escaped atomic.Value

func holds[T comparable, F any](f F, want T) bool { return contents[T](f) == want }

// holdsAddress reports whether f's first capture is the address of a variable with the value want.
func holdsAddress(f func() uint64, want uintptr) bool {
	got, ok := peek(contents[uintptr](f))
	runtime.KeepAlive(f)
	return ok && got == want
}

//go:noinline
func withDeadCode(dropped, second, first, alsoDropped uint64) func() uint64 {
	const never = false
	return func() uint64 {
		if never && dropped > 0 {
			return second
		}
		if !never {
			return first + second
		}
		return alsoDropped
	}
}

//go:noinline
func assignedBefore(a uint64) func() uint64 {
	if a == 0 {
		a = 27
	}
	return func() uint64 { return a }
}

//go:noinline
func ofLoopVariable(last uint64) (f func() uint64) {
	for i := uint64(0); i <= last; i++ {
		f = func() uint64 { return i }
	}
	return f
}

//go:noinline
func assignedAfter(a uint64) func() uint64 {
	f := func() uint64 { return a }
	a = 29
	return f
}

//go:noinline
func assignedBeforeInnerLoop(a uint64) (f func() uint64) {
	a += 30
	for range 1 {
		f = func() uint64 { return a }
	}
	return f
}

//go:noinline
func addressed() func() uint64 {
	var a uint64
	set := func(p *uint64) { *p = 31 }
	set(&a)
	return func() uint64 { return a }
}

//go:noinline
func usedOutOfOrder(first uint64, second uint16, third uint8) func() uint64 {
	return func() uint64 { return uint64(third) + first + uint64(second) + uint64(third) }
}

//go:noinline
func ofConstants() func() uint32 {
	a, b := uint32(11), uint32(12)
	return func() uint32 { return a + b }
}

func inlinedWithConstant(a uint64) func() uint64 { return func() uint64 { return a } }

//go:noinline
func generic[T any](a T) func() any { return func() any { return a } }

//go:noinline
func ofRangeVariable(values []uint64) (f func() uint64) {
	for _, v := range values {
		f = func() uint64 { return v }
	}
	return f
}

//go:noinline
func ofLarge(large [129]byte, after uint64) func(int) uint64 {
	return func(i int) uint64 { return uint64(large[i]) + after }
}

type receiver[T uint32 | uint64] [2]T

func (r receiver[T]) sum() T { return r[0] + r[1] }

//go:noinline
func genericMethodValue[T uint32 | uint64](r receiver[T]) func() T { return r.sum }
