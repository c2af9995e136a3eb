package errs

import "fmt"

// OutOfMemoryError is OutOfMemory with the sizes, in bytes.
type OutOfMemoryError struct {
	Requested int64
	Available int64

	where string
}

// NoRoom returns the error for a request that exceeds what is available in some place, such as "on the GPU".
func NoRoom(requested, available int64, where string) error {
	return &OutOfMemoryError{requested, max(available, 0), where}
}

func (e *OutOfMemoryError) Error() string {
	return fmt.Sprintf("%v: %d bytes are needed, and %d are available %s", OutOfMemory, e.Requested, e.Available, e.where)
}

func (e *OutOfMemoryError) Unwrap() error { return OutOfMemory }
