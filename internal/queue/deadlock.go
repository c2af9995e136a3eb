package queue

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/warpvec/warpvec/internal/callstack"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
)

// A call may run a user's function: an operator on the CPU, or one that is lent memory. If that function waits for
// calls on its own device, it may be waiting for itself. It may wait for another device, unless a function of that
// device is in turn waiting for this one. Such functions have their device's label on the stack, and their waits form
// a graph in which no cycle is allowed to close.

var errDeadlock = fmt.Errorf("%w: an operator may not use a device that is waiting for it (give it a Span), nor may "+
	"a function that is lent memory", errs.Argument)

var lastLabel atomic.Uint64

func newLabel() callstack.Label { return callstack.Label(lastLabel.Add(1)) }

// wait says that calls on some devices cannot end until calls on another have.
type wait struct {
	from []callstack.Label
	to   callstack.Label
}

var waits struct {
	sync.Mutex
	all []*wait
}

// beginWait comes before any wait for the device's calls in progress, and refuses one that might never end. It returns
// nil for a goroutine that no call is waiting for.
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

// lock takes a lock whose holder may be a call or wait for one, unless it returns an error.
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

// beginWaitFor is beginWait if any of the calls is in progress.
func (d *device) beginWaitFor(calls []memory.Point) (*wait, error) {
	if slices.ContainsFunc(calls, func(p memory.Point) bool { return !p.Queued() }) {
		return d.beginWait()
	}
	return nil, nil //nolint:nilnil // As in beginWait.
}
