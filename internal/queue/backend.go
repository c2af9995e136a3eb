package queue

import "github.com/warpvec/warpvec/internal/memory"

// Backend does the work of one stream. The regions that it is given are contiguous and not empty.
type Backend interface {
	mover
	synchronizer

	// Fork returns another stream on the same device.
	Fork() (Backend, error)
	// NewRecorder returns a recorder for this device. Unless it is to keep calls, it only prepares them.
	NewRecorder(keep bool) (Recorder, error)
	// Pin gives b host memory that the device can copy from and to by itself.
	Pin(b *memory.Buffer) (Release, error)
	// Free frees a buffer's memory after the work queued so far.
	Free(address uint64) error
	// Trim returns freed memory to the system.
	Trim() error
	// Capacity returns the bytes that the process holds of the device's memory, and how many there are in all.
	Capacity() (held, total int64, err error)
	// Available returns about how many more bytes the device has room for, whatever its limit.
	Available() (int64, error)
	// Account counts the memory of all the device's streams.
	Account() *memory.Account
	// Lost returns the error that made the device unusable, if one has.
	Lost() error
	// OnHost reports whether operators run as Go, and memory is Go's.
	OnHost() bool
	// Close releases the stream. Its work has ended, unless the device is lost.
	Close() error
}

// mover is the methods of a Backend that are used by one call at a time. Any goroutine may use the others.
type mover interface {
	// Allocate gives b memory, which later work on this stream may use.
	Allocate(b *memory.Buffer, zeroed bool) error
	// Zero queues the clearing of dst.
	Zero(dst memory.Region) error
	// Copy queues a copy. Either region may be pinned memory.
	Copy(dst, src memory.Region) error
	// Upload copies from the host, and waits.
	Upload(dst memory.Region, src []byte) error
	// Gather is Upload from several slices, one after the other.
	Gather(dst memory.Region, src [][]byte) error
	// Download copies to the host, and waits.
	Download(dst []byte, src memory.Region) error
}

// synchronizer is the methods of a Backend that wait, or make a stream wait. They mean what CUDA's calls of the same
// names do. A stream's fault slots and events are numbered from 0.
type synchronizer interface {
	// Synchronize returns once the work queued so far has ended.
	Synchronize() error
	// Faults is Synchronize that also returns the faults in some slots of this stream or another, by slot. Only one
	// goroutine calls it at a time.
	Faults(of Backend, slots []int) (map[int]error, error)
	// ClearFault empties a fault slot, ahead of later work.
	ClearFault(slot int) error

	// RecordEvent moves one of the stream's events to the end of the work queued so far.
	RecordEvent(event int) error
	// WaitEvent makes this stream's later work wait for an event of another. It returns at once.
	WaitEvent(of Backend, event int) error
	// SynchronizeEvent returns once the work before one of the stream's events has ended.
	SynchronizeEvent(event int) error
}

const (
	// FaultSlots is how many fault slots a stream has. A call that finds them all taken first synchronizes the stream.
	FaultSlots = 1024
	// Events is how many events a stream has.
	Events = 8
)

// Release frees something that no work uses any more.
type Release func() error

// Recorder takes the place of a Backend for calls that are not to run now.
type Recorder interface {
	// Copy records a copy.
	Copy(dst, src memory.Region) error
	// Finish returns what was recorded, as parts to be replayed in order. They are valid until Close. The memory that
	// they use must not have been freed yet.
	Finish() ([]Replay, error)
	// Close frees what the parts hold.
	Close() error
}

// Replay runs or queues recorded calls on a stream. They report faults in the given slot.
type Replay func(on Backend, slot int) (Effect, error)
