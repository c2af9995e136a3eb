package queue

import (
	"cmp"
	"fmt"
	"reflect"
	"sync"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// script is the state of a rehearsal: a queue that prepares calls without running them, to warm up or to record.
type script struct {
	recording bool

	mu         sync.Mutex
	finished   bool
	failure    error // The first call's that failed. A recording without it would be wrong.
	footprints map[*memory.Buffer]*footprint
}

// footprint is what a recording's calls do to one buffer, taken together.
type footprint struct {
	accesses []ranges.Access
	used     memory.Coverage // Overwritten, or an input already.
	written  map[memory.Window]bool
}

// PlaceholderAddress is that of all memory made while warming up, which is not there.
const PlaceholderAddress = 1 << 40

var (
	errPhantom  = fmt.Errorf("%w: the vector was made by the executor of Warm, and has no memory", errs.Closed)
	errFinished = fmt.Errorf("%w: the executor of Warm or Record is valid only until that returns", errs.Closed)
)

// step runs one call of the rehearsal.
func (s *script) step(call func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.finished {
		return errFinished
	}
	err := call()
	s.failure = cmp.Or(s.failure, err)
	return err
}

// finish refuses further calls, and returns the first failure.
func (s *script) finish() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = true
	return s.failure
}

// needsNow stands for a call that makes sense only at once. A warm-up passes over it, and a recording refuses it.
func (s *script) needsNow(why string) error {
	return s.step(func() error { return s.refuse(why) })
}

func (s *script) refuse(why string) error {
	if s.recording {
		return fmt.Errorf("%w: %s", errs.NotRecordable, why)
	}
	return nil
}

func (q *Queue) rehearse(accesses []ranges.Access, refusal error, work Work, answers bool) error {
	s, d := q.script, q.device
	return s.step(func() error {
		err := cmp.Or(refusal, q.Err())
		if answers {
			err = cmp.Or(err, s.refuse("it waits for its answer; a form that writes the answer to a vector does not"))
		}
		d.mu.Lock()
		for _, a := range accesses {
			if a.Buffer.Err != errPhantom || s.recording { //nolint:errorlint // It is never wrapped there.
				err = cmp.Or(err, d.admit(a.Buffer))
			}
		}
		d.mu.Unlock()
		if err != nil {
			return err
		}
		if s.recording {
			s.note(accesses)
		}
		return d.withRoom(func() (retry bool, err error) {
			_, err = work(0)
			return true, err
		})
	})
}

// note adds a call's accesses. What earlier calls overwrite is no input, so a failure there does not outlive a replay.
func (s *script) note(accesses []ranges.Access) {
	for _, a := range accesses { // A call reads before it writes.
		f := s.footprints[a.Buffer]
		if f == nil {
			f = &footprint{written: map[memory.Window]bool{}}
			s.footprints[a.Buffer] = f
		}
		if a.Reads {
			for _, input := range f.used.Missing(a.Window) {
				region := memory.Region{Buffer: a.Buffer, Window: input}
				f.accesses = append(f.accesses, ranges.Access{Region: region, Reads: true, Writes: a.Writes})
			}
		}
	}
	for _, a := range accesses {
		f := s.footprints[a.Buffer]
		f.used.Add(a.Window)
		if a.Writes && !f.written[a.Window] {
			f.written[a.Window] = true
			f.accesses = append(f.accesses, ranges.Access{Region: a.Region, Writes: true})
		}
	}
}

// rehearsal gives calls a queue that prepares what it is given. Unless that fails, keep then takes over the rehearsal.
func (q *Queue) rehearsal(recording bool, calls func(*Queue) error, keep func(*Queue) error) (err error) {
	if err := q.Err(); err != nil {
		return err
	}
	s := &script{recording: recording, footprints: map[*memory.Buffer]*footprint{}}
	stand := &Queue{Backend: q.Backend, device: q.device, stream: q.stream, script: s}
	if stand.Recorder, err = q.Backend.NewRecorder(recording); err != nil {
		return err
	}
	kept := false
	defer func() { // Even if calls panics.
		if !kept {
			_ = s.finish()
			err = cmp.Or(err, stand.Recorder.Close())
		}
	}()
	if err := cmp.Or(calls(stand), s.finish()); err != nil {
		return err
	}
	err = keep(stand)
	kept = err == nil
	return err
}

// Warm gives calls a queue that prepares what it is given, and runs nothing.
func (q *Queue) Warm(calls func(*Queue) error) error {
	return q.rehearsal(false, calls, func(stand *Queue) error { return stand.Recorder.Close() })
}

// Graph is recorded calls.
type Graph struct {
	queue *Queue
	// state stands for the calls' scratch memory. Each replay writes it, and so follows the one before.
	state    *memory.Buffer
	accesses []ranges.Access
	parts    []Replay
}

// Record is Warm that keeps the calls.
func (q *Queue) Record(calls func(*Queue) error) (*Graph, error) {
	state, err := q.newBuffer(reflect.TypeFor[byte](), 1)
	if err != nil {
		return nil, err
	}
	q.device.pace()
	g := &Graph{queue: q, state: state, accesses: []ranges.Access{{Region: state.Whole(), Writes: true}}}
	return g, q.rehearsal(true, calls, func(stand *Queue) error {
		var holds []ranges.Access // Empty, so that they wait for nothing and only keep the buffers from being freed.
		for buffer, f := range stand.script.footprints {
			hold := ranges.Access{Region: memory.Region{Buffer: buffer, Window: memory.Whole(0)}}
			holds, g.accesses = append(holds, hold), append(g.accesses, f.accesses...)
			if f.accesses == nil { // Even a vector that is used for no element must be open.
				g.accesses = append(g.accesses, hold)
			}
		}
		var call call
		if err := call.begin(q, holds); err != nil {
			return err
		}
		defer call.end()
		if g.parts, err = stand.Recorder.Finish(); err == nil {
			q.device.keep(state, allocation{release: stand.Recorder.Close}, call.Ledger)
		}
		return err
	})
}

// Run replays the calls on q, as one.
func (g *Graph) Run(q *Queue) error {
	if q != nil && q.script != nil {
		return q.script.needsNow("a graph cannot hold another")
	}
	return q.Do(&ranges.Call{Checked: g.accesses}, func(slot int) (Effect, error) { return g.replay(q, slot) })
}

// replay stops at the first part that fails. One that lacks memory is tried again by itself.
func (g *Graph) replay(q *Queue, slot int) (effect Effect, err error) {
	for _, part := range g.parts {
		latest, err := q.device.perform(func(slot int) (Effect, error) { return part(q.Backend, slot) }, slot)
		if effect = max(effect, latest); err != nil {
			return effect, err
		}
	}
	return max(effect, Written), nil
}

var errGraphClosed = fmt.Errorf("%w of the graph", errs.Closed)

// Close waits for the graph's replays, and frees it.
func (g *Graph) Close() error { return g.queue.Free(g.state, errGraphClosed) }
