package main

import (
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/bench/report"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
)

// workloads lists all that can be timed. Each algorithm's file adds its own.
var workloads []workload

// workload is a call that can be timed at any length.
type workload struct {
	algorithm   string
	name        string
	peerName    string      // The peer's name for the same work, if that differs.
	elementSize int         // In bytes.
	tolerance   float64     // How far the two sides' floats may differ by rounding. If it is 0, all bits must agree.
	forced      force.Paths // What is overruled in our tuning.
	slowPeer    bool        // The peer takes seconds over the longest ranges.
	variants    []variant
	prepare     func(w *work.Space, n int) job // Makes the data for n elements.
}

// job is a workload with its data. Only call is timed.
type job struct {
	reset    func() error // Restores the input, if call changes it.
	call     func() error
	other    func() error // Another of our calls that does the same, for a variant.
	checksum func() (digest, error)
}

func (j job) restore() error {
	if j.reset == nil {
		return nil
	}
	return j.reset()
}

// as returns the job with the call that a variant times.
func (j job) as(v variant) job {
	if v.other {
		j.call = j.other
	}
	return j
}

// chain makes chainLength calls back to back, each after its reset.
func (j job) chain() error {
	for range chainLength {
		if err := j.restore(); err != nil {
			return err
		}
		if err := j.call(); err != nil {
			return err
		}
	}
	return nil
}

const chainLength = 10

// variant is another way to do a workload, either by us or by the peer.
type variant struct {
	name       string
	forced     force.Paths // What is overruled in our tuning.
	peerSuffix string      // If set, the peer does the work, under its name for the workload followed by this.
	other      bool        // The job's other call does the work.
	chained    bool        // The time is that of one link of a chain.
}

// launchVariants shows what dependent launch is worth.
func (w workload) launchVariants() []variant {
	off := w.forced
	off.DependentLaunch = force.Off
	return []variant{
		{name: report.LaunchOff, forced: off},
		{name: report.Chained, forced: w.forced, chained: true},
		{name: report.ChainedLaunchOff, forced: off, chained: true},
	}
}

// cell is a workload on n elements.
type cell struct {
	workload
	n report.Length
}

// fits reports whether the cell is timed. The longest ranges of some workloads would take too much memory or time.
func (c cell) fits() bool {
	return c.elementSize <= 16 && !c.slowPeer || c.elementSize < 256 && c.n <= 1<<24 || c.n < 1<<21
}

func (c cell) bytes() int { return c.elementSize * int(c.n) }

// writing returns a job whose result is all of dst.
func writing[T any](w *work.Space, dst *device.Vector[T], call func() error) job {
	return job{call: call, checksum: func() (digest, error) { return checksum(w.Ex, dst) }}
}

// answering returns a job whose call returns a count. Its result is that count, and so many elements of dst unless
// dst is nil.
func answering[T any](w *work.Space, dst *device.Vector[T], call func() (int, error)) job {
	var answer int
	return job{
		call: func() (err error) {
			answer, err = call()
			return err
		},
		checksum: func() (digest, error) {
			if dst == nil {
				return digest{hash: uint64(answer)}, nil
			}
			d, err := checksum(w.Ex, dst.Slice(0, answer))
			d.hash += uint64(answer)
			return d, err
		},
	}
}
