package cpu

import (
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
)

// Rehearsal collects calls. There is nothing to prepare, so a replay only spares their checks.
type Rehearsal struct{ calls []func() error }

func (backend) Rehearse(bool) (queue.Rehearsal, error) { return new(Rehearsal), nil }

// Add adds a call.
func (r *Rehearsal) Add(call func() error) { r.calls = append(r.calls, call) }

// Copy adds a copy.
func (r *Rehearsal) Copy(dst, src memory.Region) error {
	r.Add(func() error { return backend{}.Copy(dst, src) })
	return nil
}

// Finish returns the replay, which stops at the first call that fails.
func (r *Rehearsal) Finish() (queue.Replay, error) {
	return func(queue.Backend, int) (queue.Effect, error) {
		for _, call := range r.calls {
			if err := call(); err != nil {
				return queue.Written, err
			}
		}
		return queue.Written, nil
	}, nil
}

// Close does nothing.
func (*Rehearsal) Close() error { return nil }
