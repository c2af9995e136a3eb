// Package host says how much of the host's memory there is for this process, and how much Go has taken.
package host

import (
	"io/fs"
	"math"
	"os"
	"path"
	"reflect"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"sync"

	system "github.com/pbnjay/memory"

	"github.com/warpvec/warpvec/internal/errs"
)

// Total returns the bytes in the machine or, if that is less, the limit of the process's container.
var Total = sync.OnceValue(func() int64 {
	total := containerLimit(os.DirFS("/"))
	if physical := system.TotalMemory(); physical > 0 { // It is 0 where unknown.
		total = min(total, int64(physical))
	}
	return total
})

// containerLimit returns the least memory limit of the process's control groups and those above them.
func containerLimit(root fs.FS) int64 {
	least := int64(math.MaxInt64)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup") // Only Linux has them.
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3) // Hierarchy, controllers and path.
		var mount, file string
		switch {
		case len(fields) < 3:
			continue
		case fields[1] == "": // Version 2.
			mount, file = "sys/fs/cgroup", "memory.max"
		case slices.Contains(strings.Split(fields[1], ","), "memory"):
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		default:
			continue
		}
		// A container may see its own group as the root, so missing files are no error.
		for group, more := path.Join("/", fields[2]), true; more; group, more = path.Dir(group), group != "/" {
			text, _ := fs.ReadFile(root, path.Join(mount, group, file))
			if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				least = min(least, limit)
			}
		}
	}
	return least
}

// taken returns the bytes that Go holds of the system's memory, how many of them are free for reuse, and how many more
// it has mapped but given back.
func taken() (held, free, released int64) {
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
	held, _, _ := taken()
	return held
}

// promised is the bytes that have been found to fit, and that Go may not have taken yet.
var promised struct {
	sync.Mutex
	bytes int64
}

// promise adds to promised, if so many bytes fit.
func promise(wanted int64) error {
	promised.Lock()
	defer promised.Unlock()
	held, free, released := taken()
	if room := Total() - held + free - promised.bytes; wanted > room {
		return errs.NoRoom(wanted, room, "on the host")
	}
	// Go never unmaps its heap. It reuses what is idle there, but that lies in pieces, so only half is relied on.
	if room := max(roomUnderLimits(), (free+released)/2) - promised.bytes; wanted > room {
		return errs.NoRoom(wanted, room, "under the process's limits (see ulimit -v and -d)")
	}
	promised.bytes += wanted
	return nil
}

// Allocate calls allocate if n elements of a size fit beside what Go uses now, garbage included, and otherwise returns
// an error. Go itself would end the program. A negative n has overflowed.
func Allocate(n, size int, allocate func() error) error {
	const negligible = 256 << 10 // Asking the runtime would slow a call that needs so little.
	wanted := int64(math.MaxInt64)
	if size == 0 || n >= 0 && int64(n) <= wanted/int64(size) {
		wanted = int64(n) * int64(size)
	}
	if wanted <= negligible {
		return allocate()
	}
	if err := promise(wanted); err != nil {
		return err
	}
	defer func() {
		promised.Lock()
		defer promised.Unlock()
		promised.bytes -= wanted
	}()
	return allocate()
}

// Make is make, by way of Allocate.
func Make[T any](n int) (elements []T, err error) {
	err = Allocate(n, int(reflect.TypeFor[T]().Size()), func() error {
		elements = make([]T, n)
		return nil
	})
	return elements, err
}
