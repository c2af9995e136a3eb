package queue

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/warpvec/warpvec/internal/callstack"
	"github.com/warpvec/warpvec/internal/errs"
)

// A call may run a user's function: an operator on the CPU, or one that is lent memory. If that function waits for
// calls on its own device, it may be waiting for itself. It may wait for another device, unless a function of that
// device is in turn waiting for this one.
//
// So this file keeps a wait-for graph of devices, and refuses the wait that would close a cycle. A goroutine learns
// which devices are waiting for it from the labels on its stack, which a call puts there before it runs the function.

var errDeadlock = fmt.Errorf("%w: an operator may not use a device that is waiting for it (give it a Span), nor may "+
	"a function that is lent memory", errs.Argument)

var lastLabel atomic.Uint64

func newLabel() callstack.Label { return callstack.Label(lastLabel.Add(1)) }

// wait is some edges of the graph: calls on the devices in from cannot end until calls on another device have.
type wait struct {
	from []callstack.Label
	to   callstack.Label
}

var waits struct {
	sync.Mutex
	all []*wait
}

// beginWait must be called before any wait for the device's calls in progress. It refuses one that might never end.
// It returns nil, whose end does nothing, for a goroutine that no call is waiting for.
func (d *device) beginWait() (*wait, error) {
	labels := callstack.Labels()
	if labels == nil {
		return nil, nil //nolint:nilnil // See above.
	}
	waits.Lock()
	defer waits.Unlock()
	if waitsForAny(d.label, labels) {
		return nil, errDeadlock
	}
	w := &wait{labels, d.label}
	waits.all = append(waits.all, w)
	return w, nil
}

func (w *wait) end() {
	if w == nil {
		return
	}
	waits.Lock()
	defer waits.Unlock()
	waits.all = slices.DeleteFunc(waits.all, func(other *wait) bool { return other == w })
}

// waitsForAny reports whether a device is one of the others, or waits for one through any chain of waits.
func waitsForAny(device callstack.Label, others []callstack.Label) bool {
	reached := []callstack.Label{device}
	for i := 0; i < len(reached); i++ {
		if slices.Contains(others, reached[i]) {
			return true
		}
		for _, w := range waits.all {
			if slices.Contains(w.from, reached[i]) && !slices.Contains(reached, w.to) {
				reached = append(reached, w.to)
			}
		}
	}
	return false
}

// lock takes a lock that is held during calls, or while waiting for them. It returns an error instead of deadlocking.
func (d *device) lock(mu *sync.Mutex) error {
	if mu.TryLock() {
		return nil
	}
	w, err := d.beginWait()
	if err != nil {
		return err
	}
	defer w.end()
	mu.Lock()
	return nil
}

// beginWaitFor is beginWait if any of the calls is in progress, and otherwise returns nil.
func (d *device) beginWaitFor(calls []callID) (*wait, error) {
	if slices.ContainsFunc(calls, func(id callID) bool { return !id.isQueued() }) {
		return d.beginWait()
	}
	return nil, nil //nolint:nilnil // As in beginWait.
}
