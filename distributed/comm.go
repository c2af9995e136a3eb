// Package distributed runs algorithms on data that is spread over several devices, on one machine or on many.
//
// Each device belongs to a rank, and all ranks run the same program. A rank holds its part of the data as an ordinary vector or
// range, of any length, and the parts follow each other in the order of the ranks. [Open] makes this process one rank of a job
// that mpirun or srun has started. [Local] runs several ranks in one process.
//
// Every call is collective: all ranks must make it, in the same order and with the same types and operators. It waits for the
// others, and for its own work. The ranks agree on errors. If one has a bad argument, a panic or too little memory, or if they
// make different calls, then the call fails on all of them, with an error that names the rank and that errors.Is matches as it
// would there. They can then go on. A call that is refused for its arguments changes no data on any rank. After any other failure
// a call's destinations are unspecified. A rank whose process dies ends the job.
//
// Float results repeat bit for bit for the same parts on the same kind of device, except those of [GroupBy].
package distributed

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"sync"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// maxRanks lets a rank's number fit in a uint16.
const maxRanks = 1<<16 - 1

// Comm is one rank's connection to all the others. It takes one call at a time.
type Comm struct {
	rank, size int
	dev        *device.Device
	network    network
	release    func() error // It frees what the Comm was opened with.

	calling  sync.Mutex
	isClosed bool
	broken   error // It is set once any rank has closed.
	traffic  traffic
}

// network is how ranks reach each other. Every method is collective, and ends on all ranks whatever fails on one.
type network interface {
	// allGather returns the bytes of all ranks, one after the other. lengths has each rank's. The result is not to be changed.
	allGather(own []byte, lengths []int) []byte
	// sum returns the sums of all ranks' numbers. The result is not to be changed.
	sum(own []int) []int
	// allToAll takes a number for each rank, and returns the one that each has for this.
	allToAll(own []int) []int
	// exchange moves data between the devices. It may leave some of that queued on ex.
	exchange(ex device.Executor, columns []column) error
}

// traffic counts what a rank has sent to others. A gather or a sum counts as the least that it can take.
type traffic struct{ bytes, rounds, exchanges int }

// Rank returns this rank's number, from 0 up to [Comm.Size].
func (c *Comm) Rank() int { return c.rank }

// Size returns the number of ranks.
func (c *Comm) Size() int { return c.size }

// Device returns this rank's device.
func (c *Comm) Device() *device.Device { return c.dev }

const closeCall = "Close"

// Close waits for the other ranks to close, and then frees what [Open] made, the device included. If they make another call
// instead, that fails and so does this, and so do all their later ones. Closing again does nothing.
func (c *Comm) Close() error {
	if c == nil || c.network == nil {
		return nil
	}
	c.calling.Lock()
	defer c.calling.Unlock()
	return c.close(nil)
}

// close tells the other ranks of a cause, if there is one and they are still at work.
func (c *Comm) close(cause error) (err error) {
	if c.isClosed {
		return nil
	}
	if c.broken == nil {
		_, err = c.agree(status{call: closeCall, failure: cause})
	}
	c.isClosed, c.broken = true, fmt.Errorf("%w of a Comm", errs.Closed)
	return named(closeCall, errors.Join(err, c.release()))
}

// operation is one rank's part in a call. It is an executor, and what is made through it is closed when the call ends.
type operation struct {
	*Comm
	ex   *device.Scope
	call string // The call's name and all that the ranks must have alike.
}

// collective runs a call. The steps that work takes with other ranks each start with an agreement, and one more ends the call. So
// a rank that fails at any point has only to make one agreement, with its error, to meet the others at their next.
func (c *Comm) collective(name, details string, work func(operation) error) error {
	if c == nil || c.network == nil {
		return named(name, fmt.Errorf("%w: nil or zero Comm", errs.Argument))
	}
	c.calling.Lock()
	defer c.calling.Unlock()
	if c.broken != nil {
		return named(name, c.broken)
	}
	call := name + details
	err := c.attempt(call, work)
	if _, isAgreed := errors.AsType[*agreedError](err); !isAgreed {
		_, err = c.agree(status{call: call, failure: err})
	}
	return named(name, err)
}

// attempt runs work on a stream of its own, so that the failures which it finds there are its own.
func (c *Comm) attempt(call string, work func(operation) error) (err error) {
	stream, err := c.dev.NewStream()
	if err != nil {
		return err
	}
	scope := device.NewScope(stream)
	defer func() { err = cmp.Or(asError(recover()), err, scope.Close(), stream.Close()) }()
	return work(operation{c, scope, call})
}

// asError takes the result of recover.
func asError(problem any) error {
	if problem == nil {
		return nil
	}
	return fmt.Errorf("%w: %v", errs.Panic, problem)
}

func named(name string, err error) error {
	if err != nil {
		return fmt.Errorf("distributed.%s: %w", name, err)
	}
	return nil
}
