package cpu

import (
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
)

// Recorder keeps calls for a graph. The CPU has nothing to prepare, so all that a replay saves is their checks.
type Recorder struct{ replays []queue.Replay }

func (backend) NewRecorder(bool) (queue.Recorder, error) { return new(Recorder), nil }

// Add adds a call.
func (r *Recorder) Add(work Work) {
	r.replays = append(r.replays, func(on queue.Backend, _ int) (queue.Effect, error) { return Run(on, work) })
}

// Copy adds a copy.
func (r *Recorder) Copy(dst, src memory.Region) error {
	r.Add(func(*Scratch) error { return backend{}.Copy(dst, src) })
	return nil
}

// Finish returns the calls, each of which takes its scratch memory anew whenever it runs.
func (r *Recorder) Finish() ([]queue.Replay, error) { return r.replays, nil }

// Close does nothing.
func (*Recorder) Close() error { return nil }
