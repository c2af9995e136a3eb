package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/backend/cuda"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/bench/report"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/ops"
)

// meter times jobs on a GPU.
type meter struct {
	dev     *device.Device
	backend *cuda.Backend
	evict   func() error // Empties the L2 cache.
}

func openGPU() (*device.Device, *cuda.Backend, error) {
	dev, err := device.Open("cuda")
	if err != nil {
		return nil, nil, err
	}
	return dev, queue.Of(dev).Backend.(*cuda.Backend), nil
}

func newMeter() (*meter, error) {
	dev, backend, err := openGPU()
	if err != nil {
		return nil, err
	}
	// Reading far more than the cache holds empties it, and leaves no dirty lines for the timed call to write.
	zeros, err := device.New[uint32](dev, 512<<20/4)
	if err != nil {
		return nil, err
	}
	sum, err := device.New[uint32](dev, 1)
	if err != nil {
		return nil, err
	}
	evict := func() error { return algo.ReduceInto(dev, sum, zeros, 0, ops.Plus) }
	return &meter{dev, backend, evict}, nil
}

// compileAhead runs each cell and variant once, side by side, since compiling them one by one takes minutes.
func compileAhead(cells []cell) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	// This bounds the bytes of input at any one time. With outputs and scratch, up to four times as much is in use.
	room := semaphore.NewWeighted(8 << 30)
	for _, c := range cells {
		for _, v := range append([]variant{{forced: c.forced}}, c.variants...) {
			group.Go(func() error {
				weight := int64(min(c.bytes(), 8<<30))
				if err := room.Acquire(context.Background(), weight); err != nil {
					return err
				}
				defer room.Release(weight)
				return runOnce(c, v)
			})
		}
	}
	return group.Wait()
}

func runOnce(c cell, v variant) error {
	dev, backend, err := openGPU()
	if err != nil {
		return err
	}
	w := work.Space{Ex: dev}
	j := c.prepare(&w, int(c.n))
	w.Do(j.restore)
	backend.Force = v.forced
	w.Do(j.as(v).call)
	err = w.Close()
	return errors.Join(err, dev.Close())
}

// compare times a cell on both sides, with its variants. It also returns our scratch memory over the input's size.
func (m *meter) compare(c cell, p *peer) (times report.Cell, scratch float64, err error) {
	times = report.Cell{Algorithm: c.algorithm, Workload: c.name, Length: c.n}
	n := int(c.n)
	peerName := cmp.Or(c.peerName, c.name)
	var want digest
	times.CUB, want, err = p.time(peerName, n)
	if err != nil {
		return times, 0, err
	}

	w := work.Space{Ex: m.dev}
	j := c.prepare(&w, n)
	timeOurs := func(v variant) (time.Duration, error) {
		elapsed, err := m.deviceTime(m.forcing(j.as(v), v.forced), v.chained)
		if err != nil {
			return 0, err
		}
		got, err := j.checksum()
		if err == nil && !got.matches(want, c.tolerance) {
			err = fmt.Errorf("the result differs from CUB's, with %+v", v)
		}
		return elapsed, err
	}
	w.Do(func() (err error) {
		times.Ours.Device, err = timeOurs(variant{forced: c.forced})
		return err
	})
	w.Do(func() (err error) {
		times.Ours.Wall, err = m.wallTime(m.forcing(j, c.forced))
		return err
	})
	for _, v := range c.variants {
		w.Do(func() (err error) {
			var elapsed report.Times
			if v.peerSuffix == "" {
				elapsed.Device, err = timeOurs(v)
			} else {
				elapsed, _, err = p.time(peerName+v.peerSuffix, n)
			}
			times.Variants = append(times.Variants, report.Variant{Name: v.name, Time: elapsed.Device})
			return err
		})
	}
	w.Do(func() error {
		bytes, err := m.scratchBytes(m.forcing(j, c.forced))
		scratch = bytes / float64(c.bytes())
		return err
	})
	err = w.Close()
	return times, scratch, err
}

// forcing returns the job with the tuning overruled in its call.
func (m *meter) forcing(j job, forced force.Paths) job {
	call := j.call
	j.call = func() error {
		m.backend.Force = forced
		defer func() { m.backend.Force = force.Paths{} }()
		return call()
	}
	return j
}

// coldStart restores the job's input and then empties the cache.
func (m *meter) coldStart(j job) error {
	if err := j.restore(); err != nil {
		return err
	}
	return m.evict()
}

func (m *meter) callAndWait(j job) error {
	if err := j.call(); err != nil {
		return err
	}
	return m.dev.Sync()
}

// deviceTime returns the time of one call on the GPU's clock.
func (m *meter) deviceTime(j job, chained bool) (time.Duration, error) {
	timed, calls := j.call, time.Duration(1)
	if chained {
		timed, calls = j.chain, chainLength
	}
	elapsed, err := median(func() (time.Duration, error) {
		return m.backend.Stream.Time(func() error { return m.coldStart(j) }, timed)
	})
	return elapsed / calls, err
}

// wallTime returns the time of one call and a Sync on the host's clock.
func (m *meter) wallTime(j job) (time.Duration, error) {
	return median(func() (time.Duration, error) {
		if err := m.coldStart(j); err != nil {
			return 0, err
		}
		if err := m.dev.Sync(); err != nil {
			return 0, err
		}
		start := time.Now()
		err := m.callAndWait(j)
		return time.Since(start), err
	})
}

// scratchBytes returns how far one call raises the peak of the memory in use.
func (m *meter) scratchBytes(j job) (float64, error) {
	before, _, err := m.backend.Stream.Usage() // This also resets the peak.
	if err != nil {
		return 0, err
	}
	if err := m.callAndWait(j); err != nil {
		return 0, err
	}
	_, peak, err := m.backend.Stream.Usage()
	return float64(max(peak, before) - before), err
}

// median measures 61 times, or at least 5 if that would take over 20 ms. It leaves out the first half, as the peer does,
// because the first few dozen waits after an idle time are slower.
func median(measure func() (time.Duration, error)) (time.Duration, error) {
	var times []time.Duration
	var total time.Duration
	for len(times) < 5 || len(times) < 61 && total < 20*time.Millisecond {
		elapsed, err := measure()
		if err != nil {
			return 0, err
		}
		times = append(times, elapsed)
		total += elapsed
	}
	times = times[len(times)/2:]
	slices.Sort(times)
	return times[len(times)/2], nil
}
