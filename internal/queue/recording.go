package queue

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// recording is the state of the queue that Warm or Record gives to its caller. Calls on that queue are checked and
// given to a Recorder, and do not run.
type recording struct {
	keeps bool // True for Record, and false for Warm.

	mu         sync.Mutex
	finished   bool
	failure    error // The error of the first call that failed. A graph without that call would be wrong.
	footprints map[*memory.Buffer]*footprint
}

// footprint is what a recording's calls do to one buffer, taken together.
type footprint struct {
	accesses []ranges.Access
	covered  coverage // The positions that are overwritten, or are an input already.
	written  map[memory.Window]bool
}

// PlaceholderAddress is the address of whatever is allocated during Warm. There is no memory behind it.
const PlaceholderAddress = 1 << 40

var (
	errPlaceholder = fmt.Errorf("%w: the vector was made by the executor of Warm, and has no memory", errs.Closed)
	errFinished    = fmt.Errorf("%w: the executor of Warm or Record is valid only until that returns", errs.Closed)
)

// Warm gives calls a queue that prepares what it is given, and runs nothing.
func (q *Queue) Warm(calls func(*Queue) error) error {
	recorded, err := q.record(false, calls)
	if err != nil {
		return err
	}
	return recorded.Recorder.Close()
}

// record gives calls a queue with a new recording, and returns that queue once they have returned. Unless it returns an
// error, the caller must close the queue's Recorder.
func (q *Queue) record(keep bool, calls func(*Queue) error) (*Queue, error) {
	if err := q.Err(); err != nil {
		return nil, err
	}
	recorder, err := q.Backend.NewRecorder(keep)
	if err != nil {
		return nil, err
	}
	r := &recording{keeps: keep, footprints: map[*memory.Buffer]*footprint{}}
	recorded := &Queue{Backend: q.Backend, Recorder: recorder, device: q.device, stream: q.stream, recording: r}
	succeeded := false
	defer func() { // It is deferred because calls may panic.
		if !succeeded {
			_ = r.finish()
			_ = recorder.Close() // There is a failure to report already.
		}
	}()
	if err := calls(recorded); err != nil {
		return nil, err
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	succeeded = true
	return recorded, nil
}

// add runs the handling of one call, and remembers its error. It refuses calls after finish.
func (r *recording) add(handle func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished {
		return errFinished
	}
	err := handle()
	r.failure = cmp.Or(r.failure, err)
	return err
}

// finish refuses further calls, and returns the first failure.
func (r *recording) finish() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finished = true
	return r.failure
}

// unrecordable takes the place of a call that makes sense only if it runs at once. Warm passes over such a call, and
// Record refuses it.
func (r *recording) unrecordable(why string) error {
	return r.add(func() error { return r.refuseIfKept(why) })
}

func (r *recording) refuseIfKept(why string) error {
	if r.keeps {
		return fmt.Errorf("%w: %s", errs.NotRecordable, why)
	}
	return nil
}

// recordCall is do on a recording's queue. refusal is the error from checking the call's arguments.
func (q *Queue) recordCall(accesses []ranges.Access, refusal error, work Work, hasAnswer bool) error {
	r := q.recording
	return r.add(func() error {
		if refusal != nil {
			return refusal
		}
		if err := q.checkRecordable(accesses, hasAnswer); err != nil {
			return err
		}
		if r.keeps {
			r.addToFootprints(accesses)
		}
		return q.device.retryOnOutOfMemory(func() (mayRetry bool, err error) {
			_, err = work(0)
			return true, err
		})
	})
}

func (q *Queue) checkRecordable(accesses []ranges.Access, hasAnswer bool) error {
	r, d := q.recording, q.device
	if err := q.Err(); err != nil {
		return err
	}
	if hasAnswer {
		const why = "it waits for its answer; a form that writes the answer to a vector does not"
		if err := r.refuseIfKept(why); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, a := range accesses {
		if a.Buffer.Err == errPlaceholder && !r.keeps { //nolint:errorlint // It is never wrapped there.
			continue
		}
		if err := d.checkBuffer(a.Buffer); err != nil {
			return err
		}
	}
	return nil
}

// addToFootprints adds a call's accesses. Elements that an earlier call of the recording overwrites are no input of the
// graph. So if one replay fails there, the next is not skipped for that.
func (r *recording) addToFootprints(accesses []ranges.Access) {
	// All the reads come first, as a call reads before it writes.
	for _, a := range accesses {
		f := r.footprints[a.Buffer]
		if f == nil {
			f = &footprint{written: map[memory.Window]bool{}}
			r.footprints[a.Buffer] = f
		}
		if !a.Reads {
			continue
		}
		for _, input := range f.covered.missing(a.Window) {
			region := memory.Region{Buffer: a.Buffer, Window: input}
			f.accesses = append(f.accesses, ranges.Access{Region: region, Reads: true, Writes: a.Writes})
		}
	}
	for _, a := range accesses {
		f := r.footprints[a.Buffer]
		f.covered.add(a.Window)
		if a.Writes && !f.written[a.Window] {
			f.written[a.Window] = true
			f.accesses = append(f.accesses, ranges.Access{Region: a.Region, Writes: true})
		}
	}
}
