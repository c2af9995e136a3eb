package host

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// roomUnderLimits returns how many more bytes Go can map before it meets the process's limit on address space or on
// data.
func roomUnderLimits() int64 {
	const margin = 128 << 20 // Go maps 64 MiB at a time, and asks for twice that to align it.
	room := int64(math.MaxInt64)
	for resource, field := range map[int]int{syscall.RLIMIT_AS: 0, syscall.RLIMIT_DATA: 5} { // With its field in statm.
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) != nil || limit.Cur > math.MaxInt64 {
			continue
		}
		var pages [6]int64
		status, _ := os.ReadFile("/proc/self/statm") // Without it, the limit alone is checked.
		_, _ = fmt.Sscan(string(status), &pages[0], &pages[1], &pages[2], &pages[3], &pages[4], &pages[5])
		room = min(room, int64(limit.Cur)-pages[field]*int64(os.Getpagesize())-margin)
	}
	return room
}
