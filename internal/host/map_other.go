//go:build !linux

package host

import (
	"errors"
	"fmt"
)

func adviseHugePages([]byte) {}

// Map returns size bytes of Go's memory. It cannot put them in a directory.
func Map(size int, directory string) (memory []byte, release func() error, err error) {
	if directory != "" {
		return nil, nil, fmt.Errorf("a temporary file needs Linux: %w", errors.ErrUnsupported)
	}
	memory, err = Make[byte](size)
	return memory, func() error { return nil }, err
}
