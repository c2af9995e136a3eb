package queue

import (
	"runtime"

	"github.com/warpvec/warpvec/internal/callstack"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// The ranges that these methods take are contiguous.

// Zero clears dst.
func (q *Queue) Zero(dst *ranges.Node) error {
	return q.transfer(dst, nil, callOptions{}, func() error { return q.Backend.Zero(dst.Region) })
}

// Copy copies between equally long ranges. If one is pinned memory, the host or another stream is likely to wait for
// this copy alone, so an event is recorded after it.
func (q *Queue) Copy(dst, src *ranges.Node, pinned bool) error {
	return q.transfer(dst, src, callOptions{recordsEvent: pinned}, func() error {
		if q.Recorder != nil {
			return q.Recorder.Copy(dst.Region, src.Region)
		}
		return q.Backend.Copy(dst.Region, src.Region)
	})
}

// Upload copies from the host, and waits.
func (q *Queue) Upload(dst *ranges.Node, src []byte) error {
	return q.upload(dst, func() error { return q.Backend.Upload(dst.Region, src) })
}

// Gather is Upload from several slices, which together are as long as dst.
func (q *Queue) Gather(dst *ranges.Node, src [][]byte) error {
	return q.upload(dst, func() error { return q.Backend.Gather(dst.Region, src) })
}

func (q *Queue) upload(dst *ranges.Node, move func() error) error {
	if q.recording == nil { // Waiting for other streams before the call begins keeps this one free meanwhile.
		if err := q.device.awaitConflicts(dst.Region.Allocated(), true, q.stream); err != nil {
			return err
		}
	}
	return q.transfer(dst, nil, callOptions{synchronous: true}, move)
}

// transfer makes a call of move, which is left out if there is nothing to move or the queue is that of Warm.
func (q *Queue) transfer(dst, src *ranges.Node, options callOptions, move func() error) error {
	if dst.Len() == 0 {
		options = callOptions{}
	}
	options.defersSkipping = true
	return q.do(&ranges.Call{Dst: ranges.Nodes{dst}, Src: ranges.Nodes{src}}, func(int) (Effect, error) {
		if dst.Len() == 0 || q.recording != nil && !q.recording.keeps {
			return Written, nil
		}
		return Written, move()
	}, options)
}

// Download waits for a region's contents and copies them to the host, unless they come from a failed call.
func (q *Queue) Download(dst []byte, src memory.Region) error {
	if q.recording != nil {
		return q.recording.unrecordable("reading a vector waits")
	}
	if err := q.device.awaitConflicts(src.Allocated(), false, q.stream); err != nil { // As in Upload.
		return err
	}
	var c call
	if err := c.begin(q, []ranges.Access{{Region: src.Allocated(), Reads: true}}); err != nil {
		return err
	}
	defer runtime.KeepAlive(src.Buffer)
	defer c.end()
	if err := q.device.awaitOutcomes(c.inputs); err != nil || src.Len == 0 {
		return err
	}
	err := q.Backend.Download(dst, src)
	c.hasEnded = err == nil
	return err
}

// WhenIdle waits until no call uses a region, and then calls read with the device's lock held. It returns an error
// instead if the region holds the output of a failed call. On the queue of Warm it does nothing.
func (q *Queue) WhenIdle(r memory.Region, read func()) error {
	if q.recording != nil {
		return q.recording.unrecordable("reading pinned memory waits")
	}
	d := q.device
	if err := d.awaitConflicts(r, true, nil); err != nil {
		return err
	}
	d.mu.Lock()
	outcomes := outcomesOf(r)
	d.mu.Unlock()
	if err := d.awaitOutcomes(outcomes); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if r.Buffer.Err == nil {
		read()
	}
	return r.Buffer.Err
}

// Lend runs a user's function as a call with the given accesses. If it returns an error, what it may have written
// counts as the output of a failed call.
func (q *Queue) Lend(accesses []ranges.Access, use func() error) error {
	if q.recording != nil {
		return q.recording.unrecordable("another library's work is not known")
	}
	return q.do(&ranges.Call{Checked: accesses}, func(int) (_ Effect, err error) {
		callstack.With(q.device.label, func() { err = use() })
		return Written, err
	}, callOptions{})
}
