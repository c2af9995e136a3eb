package device

import (
	"context"

	"github.com/warpvec/warpvec/internal/queue"
)

// Stream is a further queue on a device. Its calls take effect in order, and overlap those on other streams.
//
// Streams share the device's vectors, and need no events: a call runs after every earlier one, on any stream, that
// writes the elements it uses or reads those it writes. Calls that only read, or that use separate slices, do not
// wait for each other. Nor does a stream that compiles a kernel or waits hold up another.
//
// On the CPU a call ends before it returns, so streams overlap only if goroutines use them at once.
type Stream struct {
	queueHandle
	device *Device
}

// NewStream opens a stream. It is cheap enough to open one for each request that a service handles.
func (d *Device) NewStream() (*Stream, error) { return d.fork(queue.Backend.Fork) }

func (d *Device) fork(open func(queue.Backend) (queue.Backend, error)) (*Stream, error) {
	q, err := queue.Of(d).Fork(open)
	if err != nil {
		return nil, err
	}
	return &Stream{queue.NewHandle(q), d}, nil
}

// Device returns the stream's device.
func (s *Stream) Device() *Device {
	if s == nil {
		return nil
	}
	return s.device
}

// Sync is [Device.Sync] for the calls on s.
func (s *Stream) Sync() error { return s.SyncContext(context.Background()) }

// SyncContext is [Device.SyncContext] for the calls on s.
func (s *Stream) SyncContext(ctx context.Context) error { return queue.Of(s).Sync(ctx) }

// Close does what Sync does and then releases the stream. Vectors that were made on it stay valid. Closing again
// does nothing.
func (s *Stream) Close() error { return queue.Of(s).Close() }
