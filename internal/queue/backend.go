package queue

import "github.com/warpvec/warpvec/internal/memory"

// Backend is one stream of work on a device. Regions are contiguous and not empty.
type Backend interface {
	Caller
	Orderer

	// Fork returns another stream on the same device.
	Fork() (Backend, error)
	// NewRecorder returns a stand-in that prepares calls without running them, and keeps them if it is recording.
	NewRecorder(recording bool) (Recorder, error)
	// Pin gives b host memory that the device can copy from and to by itself.
	Pin(b *memory.Buffer) (Release, error)
	// Free frees a buffer's memory after the work queued so far.
	Free(address uint64) error
	// Trim returns freed memory to the system.
	Trim() error
	// Capacity returns the bytes that the process holds of the device's memory, and how many there are in all.
	Capacity() (held, total int64, err error)
	// Account counts the memory of all the device's streams.
	Account() *memory.Account
	// Lost returns the error that made the device unusable, if one has.
	Lost() error
	// OnHost reports whether operators run as Go, and memory is Go's.
	OnHost() bool
	// Close releases the stream. Its work has ended, unless the device is lost.
	Close() error
}

// Caller is the part of a Backend that only its queue uses, for one call at a time. The rest is for any goroutine.
type Caller interface {
	Allocate(b *memory.Buffer, zeroed bool) error
	Zero(dst memory.Region) error
	Copy(dst, src memory.Region) error // Either may be pinned.
	Upload(dst memory.Region, src []byte) error
	Download(dst []byte, src memory.Region) error
}

// Orderer is the part of a Backend that waits.
type Orderer interface {
	// Wait returns once the work queued so far has ended.
	Synchronize() error
	// Faults is Wait, and returns what then lies in some fault slots of this stream or another. One runs at a time.
	Faults(of Backend, slots []int) (map[int]error, error)
	// ClearFault empties a slot, ahead of later work.
	ClearFault(slot int) error

	// Mark moves one of the stream's Events to the end of the work queued so far.
	RecordEvent(event int) error
	// Follow makes later work wait for another stream's mark.
	WaitEvent(of Backend, event int) error
	// WaitFor returns once the work before a mark has ended.
	SynchronizeEvent(event int) error
}

// Slots is how many fault slots a stream has, and Events how many marks.
const (
	FaultSlots = memory.Slots
	Events     = 8
)

// Release frees something that no work uses any more.
type Release func() error

// Recorder takes the place of a Backend for calls that are not to run now.
type Recorder interface {
	Copy(dst, src memory.Region) error
	// Finish returns what was recorded, in parts that last until Close. The memory that they use must still be there.
	Finish() ([]Replay, error)
	Close() error
}

// Replay runs or queues recorded calls on a stream, which report faults in the given slot.
type Replay func(on Backend, slot int) (Effect, error)
