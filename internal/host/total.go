package host

import (
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	system "github.com/pbnjay/memory"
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
