package queue

import (
	"github.com/warpvec/warpvec/internal/callstack"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Effect is what a call did to its destination.
type Effect int

// The effects.
const (
	Untouched Effect = iota // The call was refused.
	Written                 // The call has run or is queued. With an error, it left its destination half written.
	MayFault                // The call is queued, and may yet report a fault in its slot.
)

// Work runs or queues a call, which reports faults in the given slot.
type Work func(slot int) (Effect, error)

// callOptions is the ways in which calls differ.
type callOptions struct {
	// answer, if set, makes the call wait for its work. It is then called to fetch the bytes that the call returns.
	answer func() []byte
	// defersSkipping leaves it to Sync to report an input that is already known to have failed. The caller then sees
	// the same as if the call had come before that was known.
	defersSkipping bool
	// recordsEvent lets other streams wait for the call alone, and not for those queued after it too.
	recordsEvent bool
	// synchronous says that the work has ended when it returns.
	synchronous bool
}

// Do checks a call and has work run or queue it.
func (q *Queue) Do(call *ranges.Call, work Work) error {
	// Without a destination there is no output that could pass a failure on, so the call itself must return it.
	hasDestination := call.Dst[0] != nil || call.Checked != nil
	return q.do(call, work, callOptions{defersSkipping: hasDestination})
}

// Ask is Do for a call with an answer, which it waits for. If the call succeeds, it calls answer for the answer's bytes.
func (q *Queue) Ask(call *ranges.Call, work Work, answer func() []byte) error {
	return q.do(call, work, callOptions{answer: answer})
}

func (q *Queue) do(description *ranges.Call, work Work, options callOptions) error {
	var room [8]ranges.Access // Enough to keep most calls off the heap.
	accesses, err := description.Check(room[:0])
	ranges.MoveToAllocations(accesses, description.Prefix)
	if q != nil && q.recording != nil {
		return q.recordCall(accesses, err, work, options.answer != nil)
	}
	if err != nil {
		return err
	}
	var c call
	if err := c.begin(q, accesses); err != nil {
		return err
	}
	defer c.end()
	if c.failedInput != nil { // No operator may see garbage.
		return c.skip(accesses, options.defersSkipping)
	}
	return c.run(accesses, description.Prefix, work, options)
}

// perform calls work, and again after freeing what it can if work was refused for lack of memory.
func (d *device) perform(work Work, slot int) (effect Effect, err error) {
	err = d.retryOnOutOfMemory(func() (mayRetry bool, err error) {
		if d.onHost { // The work calls users' functions, which may in turn call a device: see deadlock.go.
			callstack.With(d.label, func() { effect, err = work(slot) })
		} else {
			effect, err = work(slot)
		}
		return effect == Untouched, err
	})
	return effect, err
}
