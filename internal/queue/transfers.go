package queue

import (
	"runtime"

	"github.com/warpvec/warpvec/internal/callstack"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Transfers take contiguous ranges.

// Zero clears dst.
func (q *Queue) Zero(dst *ranges.Node) error {
	return q.move(dst, nil, 0, func() error { return q.Backend.Zero(dst.Region) })
}

// Copy copies between equally long ranges. One may be pinned, and then the copy is worth waiting for by itself.
func (q *Queue) Copy(dst, src *ranges.Node, pinned bool) error {
	var how manner
	if pinned {
		how = marksItsEnd
	}
	return q.move(dst, src, how, func() error {
		if q.Recorder != nil {
			return q.Recorder.Copy(dst.Region, src.Region)
		}
		return q.Backend.Copy(dst.Region, src.Region)
	})
}

// Upload copies from the host, and waits.
func (q *Queue) Upload(dst *ranges.Node, src []byte) error {
	if q.script == nil { // Waiting for other streams first keeps this one free meanwhile.
		if err := q.device.awaitUsers(dst.Region, true, q.stream.ledger); err != nil {
			return err
		}
	}
	return q.move(dst, nil, waitsItself, func() error { return q.Backend.Upload(dst.Region, src) })
}

func (q *Queue) move(dst, src *ranges.Node, how manner, transfer func() error) error {
	if dst.Len() == 0 {
		how = 0
	}
	return q.do(&ranges.Call{Dst: ranges.Nodes{dst}, Src: ranges.Nodes{src}}, func(int) (Effect, error) {
		if dst.Len() == 0 || q.script != nil && !q.script.recording {
			return Written, nil
		}
		return Written, transfer()
	}, nil, how|defersSkipping)
}

// Download waits for a region's contents and copies them, unless they come from a failed call.
func (q *Queue) Download(dst []byte, src memory.Region) error {
	if q.script != nil {
		return q.script.needsNow("reading a vector waits")
	}
	if err := q.device.awaitUsers(src, false, q.stream.ledger); err != nil {
		return err
	}
	var call call
	if err := call.begin(q, []ranges.Access{{Region: src, Reads: true}}); err != nil {
		return err
	}
	defer runtime.KeepAlive(src.Buffer)
	defer call.end()
	if err := q.device.verdict(call.inputs); err != nil || src.Len == 0 {
		return err
	}
	err := q.Backend.Download(dst, src)
	call.waited = err == nil
	return err
}

// Settled waits until no call uses a region, and calls read with the device's lock held, unless the region holds the
// output of a failed call. A warm-up does neither.
func (q *Queue) Settled(r memory.Region, read func()) error {
	if q.script != nil {
		return q.script.needsNow("reading pinned memory waits")
	}
	d := q.device
	if err := d.awaitUsers(r, true, nil); err != nil {
		return err
	}
	d.mu.Lock()
	doubts := r.AppendDoubts(nil)
	d.mu.Unlock()
	if err := d.verdict(doubts); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if r.Buffer.Err == nil {
		read()
	}
	return r.Buffer.Err
}

// Lend runs use as a call with the given accesses. Its error fails what it may have written.
func (q *Queue) Lend(accesses []ranges.Access, use func() error) error {
	if q.script != nil {
		return q.script.needsNow("another library's work is not known")
	}
	return q.do(&ranges.Call{Checked: accesses}, func(int) (_ Effect, err error) {
		callstack.With(q.device.label, func() { err = use() })
		return Written, err
	}, nil, 0)
}
