package algo

import (
	"fmt"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Every algorithm describes its call in a ranges.Call and passes that to run, ask or askLength, with two functions:
// onGPU adds the call's kernel launches to a plan, and onCPU does the work in Go. Only a strict CPU calls both.

// run submits a call that only returns an error. A graph keeps onCPU and calls it again for each replay.
func run(name string, ex device.Executor, call ranges.Call, onGPU func(*plan.Plan), onCPU cpu.Work) error {
	return submit(name, ex, &call, nil, onGPU, func() cpu.Work { return onCPU })
}

// ask submits a call that returns a value, its answer, and waits for that. A plan writes it to its answer address.
func ask[R any](
	name string, ex device.Executor, call ranges.Call, onGPU func(*plan.Plan), onCPU func(*cpu.Scratch) (R, error),
) (R, error) {
	answer := make([]R, 1)
	err := submit(name, ex, &call, memory.Bytes(answer), onGPU, func() cpu.Work {
		return func(s *cpu.Scratch) (err error) {
			answer[0], err = onCPU(s)
			return err
		}
	})
	if err != nil {
		clear(answer)
	}
	return answer[0], err
}

// askLength is ask for output of unknown length. The answer is the number of results, which every destination
// must be able to hold.
func askLength(
	name string, ex device.Executor, call ranges.Call, onGPU func(*plan.Plan), onCPU func(*cpu.Scratch) (int, error),
) (int, error) {
	call.Prefix = true
	n, err := ask(name, ex, call, onGPU, onCPU)
	if err != nil {
		return 0, err
	}
	for _, dst := range call.Dst.All() {
		if err := checkHolds(dst, n); err != nil {
			return n, named(name, err)
		}
	}
	return n, nil
}

// submit has the executor's queue check and order a call, and gives the call to the backend. It is the one place
// that picks between the two. If answer is not nil, submit waits and leaves the call's answer there.
//
// A warm Transform on a GPU allocates nothing, which shapes this function in two ways. The backends are called by
// their concrete types, since onGPU would escape to the heap if it were passed to an interface's method. And the CPU's
// work, which does escape because a recorder may keep it, is made by newWork only when it is needed.
func submit(
	name string, ex device.Executor, call *ranges.Call, answer []byte, onGPU func(*plan.Plan), newWork func() cpu.Work,
) error {
	q := queue.Of(ex)
	var gpu *cuda.Backend // The GPU that has run the call, if one has.
	work := func(faultSlot int) (queue.Effect, error) {
		if cpu.IsStrict(q.Backend) {
			if err := plan.Check(onGPU); err != nil {
				return queue.Untouched, err
			}
		}
		switch receiver := receiverOf(q).(type) {
		case *cuda.Backend:
			gpu = receiver
			if q.Precompiles {
				if err := gpu.Precompile(call, onGPU); err != nil {
					return queue.Untouched, err
				}
			}
			return gpu.Run(faultSlot, onGPU)
		case *cuda.Recorder:
			return queue.Untouched, receiver.Add(onGPU)
		case *cpu.Recorder:
			receiver.Add(newWork())
			return queue.Untouched, nil
		default:
			return cpu.Run(q.Backend, newWork())
		}
	}
	if answer == nil {
		return named(name, q.Do(call, work))
	}
	return named(name, q.Ask(call, work, func() []byte {
		if gpu != nil { // The CPU's work has stored its answer itself.
			gpu.ReadAnswer(answer)
		}
		return answer
	}))
}

// receiverOf returns what takes a queue's calls: its recorder inside Warm and Record, and otherwise its backend.
func receiverOf(q *queue.Queue) any {
	if q.Recorder != nil {
		return q.Recorder
	}
	return q.Backend
}

// checkHolds returns an error unless dst has room for n results.
func checkHolds(dst *ranges.Node, n int) error {
	if n > dst.Len() {
		return fmt.Errorf("%w: there are %d results, and the destination holds %d", errs.ShortDestination, n, dst.Len())
	}
	return nil
}

// callError is an error with the name of the algorithm that the user called.
type callError struct {
	name  string
	cause error
}

func (e *callError) Error() string { return "algo." + e.name + ": " + e.cause.Error() }
func (e *callError) Unwrap() error { return e.cause }

// named puts the algorithm's name in front of an error, in place of that of an algorithm which it is built on.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := err.(*callError); ok { //nolint:errorlint // Only the outermost name is to go.
		err = inner.cause
	}
	return &callError{name, err}
}
