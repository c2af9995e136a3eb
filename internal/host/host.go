// Package host checks that a large allocation fits in the host's memory before Go makes it. Go ends a program that runs
// out of memory, whereas a call of this library should return an error.
package host

import (
	"math"
	"reflect"
	"runtime/metrics"
	"sync"

	"github.com/warpvec/warpvec/internal/errs"
)

// runtimeMemory returns how many bytes of the system's memory Go holds, how many of those are free for reuse, and how
// many more it has mapped but released to the system.
func runtimeMemory() (held, free, released int64) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	bytes := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return bytes(0) - bytes(1), bytes(2), bytes(1)
}

// Held returns the bytes that Go holds of the system's memory.
func Held() int64 {
	held, _, _ := runtimeMemory()
	return held
}

// Room returns about how many more bytes fit on the host.
func Room() int64 {
	held, free, _ := runtimeMemory()
	return Total() - held + free
}

// reserved is the bytes of allocations that have been approved, but that the runtime's statistics may not show yet. It
// keeps two goroutines from being given the same room.
var reserved struct {
	sync.Mutex
	bytes int64
}

// reserve adds wanted bytes to reserved if they fit, and otherwise returns an error.
func reserve(wanted int64) error {
	reserved.Lock()
	defer reserved.Unlock()
	held, free, released := runtimeMemory()
	if room := Total() - held + free - reserved.bytes; wanted > room {
		return errs.NoRoom(wanted, room, "on the host")
	}
	// Go never unmaps its heap, so it can reuse idle parts without mapping more. They are fragmented, so only half
	// counts.
	if room := max(roomUnderLimits(), (free+released)/2) - reserved.bytes; wanted > room {
		return errs.NoRoom(wanted, room, "under the process's limits (see ulimit -v and -d)")
	}
	reserved.bytes += wanted
	return nil
}

// Allocate calls allocate if n elements of the given size fit beside what Go uses now, garbage included. Otherwise it
// returns an error that wraps errs.OutOfMemory. A negative n is taken to have overflowed.
func Allocate(n, size int, allocate func() error) error {
	const negligible = 256 << 10 // Asking the runtime would slow a call that needs so little.
	wanted := int64(math.MaxInt64)
	if size == 0 || n >= 0 && int64(n) <= wanted/int64(size) {
		wanted = int64(n) * int64(size)
	}
	if wanted <= negligible {
		return allocate()
	}
	if err := reserve(wanted); err != nil {
		return err
	}
	defer func() {
		reserved.Lock()
		defer reserved.Unlock()
		reserved.bytes -= wanted
	}()
	return allocate()
}

// Make is make([]T, n), checked by Allocate.
func Make[T any](n int) (elements []T, err error) {
	err = Allocate(n, int(reflect.TypeFor[T]().Size()), func() error {
		elements = make([]T, n)
		return nil
	})
	return elements, err
}
