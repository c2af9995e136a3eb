package host

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// adviseHugePages is only advice, which a system may refuse.
func adviseHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }

// Map returns size bytes, where size is positive, that the system gets back as soon as they are released. If directory is not
// empty they lie in a file there, which has no name and so cannot be left behind.
func Map(size int, directory string) (memory []byte, release func() error, err error) {
	const access = syscall.PROT_READ | syscall.PROT_WRITE
	release = func() error { return syscall.Munmap(memory) }
	if directory == "" {
		err = Allocate(size, 1, func() (err error) {
			memory, err = syscall.Mmap(-1, 0, size, access, syscall.MAP_PRIVATE|syscall.MAP_ANON)
			return err
		})
		adviseHugePages(memory)
		return memory, release, err
	}

	file, err := os.CreateTemp(directory, "warpvec-")
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	// The blocks are reserved now, since a write to a mapping on a full disk would crash the program.
	err = errors.Join(os.Remove(file.Name()), reserveBlocks(file, size))
	if err == nil {
		memory, err = syscall.Mmap(int(file.Fd()), 0, size, access, syscall.MAP_SHARED)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("a file of %d bytes in %s: %w", size, directory, err)
	}
	return memory, release, nil
}

func reserveBlocks(file *os.File, size int) error {
	for {
		if err := syscall.Fallocate(int(file.Fd()), 0, 0, int64(size)); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}
