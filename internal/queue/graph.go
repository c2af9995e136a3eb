package queue

import (
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Graph is recorded calls, which are replayed as one call.
type Graph struct {
	queue *Queue
	// scratch is a buffer without memory that represents the calls' scratch memory. Each replay counts as writing it,
	// and so follows the one before. Freeing it closes the recorder.
	scratch  *memory.Buffer
	accesses []ranges.Access
	parts    []Replay
}

// Record is Warm that keeps the calls.
func (q *Queue) Record(calls func(*Queue) error) (*Graph, error) {
	scratch, err := q.newBuffer(reflect.TypeFor[byte](), 1)
	if err != nil {
		return nil, err
	}
	q.device.collectIfDue()
	recorded, err := q.record(true, calls)
	if err != nil {
		return nil, err
	}
	g := &Graph{queue: q, scratch: scratch, accesses: []ranges.Access{{Region: scratch.Whole(), Writes: true}}}
	if err := g.finish(recorded); err != nil {
		_ = recorded.Recorder.Close() // There is a failure to report already.
		return nil, err
	}
	return g, nil
}

// finish takes the graph's accesses and parts from a recording, and takes over its recorder.
func (g *Graph) finish(recorded *Queue) error {
	// An empty access waits for nothing. It only checks that its buffer is open, and keeps it so during the call.
	var emptyAccesses []ranges.Access
	for buffer, f := range recorded.recording.footprints {
		empty := ranges.Access{Region: memory.Region{Buffer: buffer, Window: memory.Whole(0)}}
		emptyAccesses = append(emptyAccesses, empty)
		g.accesses = append(g.accesses, f.accesses...)
		if f.accesses == nil { // Even a vector of which no element is used must be open for a replay.
			g.accesses = append(g.accesses, empty)
		}
	}
	var c call
	if err := c.begin(g.queue, emptyAccesses); err != nil {
		return err
	}
	defer c.end()
	parts, err := recorded.Recorder.Finish()
	if err != nil {
		return err
	}
	g.parts = parts
	c.device.track(g.scratch, allocation{release: recorded.Recorder.Close}, c.stream)
	return nil
}

// Run replays the calls on q.
func (g *Graph) Run(q *Queue) error {
	if q != nil && q.recording != nil {
		return q.recording.unrecordable("a graph cannot hold another")
	}
	return q.Do(&ranges.Call{Checked: g.accesses}, func(slot int) (Effect, error) { return g.replay(q, slot) })
}

// replay stops at the first part that fails. One that lacks memory is tried again by itself.
func (g *Graph) replay(q *Queue, slot int) (effect Effect, _ error) {
	for _, part := range g.parts {
		partEffect, err := q.device.perform(func(slot int) (Effect, error) { return part(q.Backend, slot) }, slot)
		effect = max(effect, partEffect)
		if err != nil {
			return effect, err
		}
	}
	return max(effect, Written), nil
}

var errGraphClosed = fmt.Errorf("%w of the graph", errs.Closed)

// Close waits for the graph's replays, and frees it.
func (g *Graph) Close() error { return g.queue.Free(g.scratch, errGraphClosed) }
