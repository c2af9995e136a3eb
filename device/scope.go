package device

import (
	"context"

	"github.com/warpvec/warpvec/internal/queue"
)

// Scope is an [Executor] that frees, when it is closed, all that was made through it: vectors, their clones and the
// memory that they grow into, and whatever is built of them. So one deferred Close serves all of a function's
// temporaries. Make what is to outlive the scope through another executor.
//
// It has no queue of its own. Its calls take their place among those of the executor that it was opened on, which may be
// another Scope.
type Scope struct {
	queueHandle
	device *Device
}

// NewScope opens a scope on ex.
func NewScope(ex Executor) *Scope {
	q := queue.Of(ex)
	if q == nil {
		return new(Scope)
	}
	return &Scope{queue.NewHandle(q.NewScope()), ex.Device()}
}

// Device returns the scope's device.
func (s *Scope) Device() *Device {
	if s == nil {
		return nil
	}
	return s.device
}

// Sync is that of the executor that s was opened on.
func (s *Scope) Sync() error { return s.SyncContext(context.Background()) }

// SyncContext is that of the executor that s was opened on.
func (s *Scope) SyncContext(ctx context.Context) error { return queue.Of(s).Sync(ctx) }

// Close frees what was made through s and is still open, once the work queued on it has ended. It does not wait for that,
// so failures are left for the next Sync. Later calls on s fail with [ErrClosed]. Closing again does nothing.
func (s *Scope) Close() error { return queue.Of(s).CloseScope() }
