package trial

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
)

// panicsPerCase is how many of the inputs that panic in Go are tried on a device. Each takes a launch of its own.
const panicsPerCase = 40

// OnDevice returns the outcomes of each case on dev.
func OnDevice(dev *device.Device, cases []Case) ([][]Outcome, error) {
	outcomes := make([][]Outcome, len(cases))
	problems := make([]error, len(cases))
	// For each case, the indices of the inputs on which Go returns, and of those on which it panics.
	returning, panicking := make([][]int, len(cases)), make([][]int, len(cases))
	inParallel(len(cases), func(i int) {
		outcomes[i] = cases[i].InGo()
		for input, outcome := range outcomes[i] {
			if outcome.Panic == nil {
				returning[i] = append(returning[i], input)
			} else {
				panicking[i] = append(panicking[i], input)
			}
			outcomes[i][input] = Outcome{skipped: true}
		}
		values, err := cases[i].on(dev, returning[i])
		if err != nil {
			problems[i] = fmt.Errorf("%s: %w", cases[i].Name, err)
		}
		for j, value := range values {
			outcomes[i][returning[i][j]] = Outcome{Value: value}
		}
	})
	// Inputs that panic run one at a time, because the device reports a panic to whoever waits next.
	for i, c := range cases {
		stride := len(panicking[i])/panicsPerCase + 1
		for inputs := range slices.Chunk(panicking[i], stride) {
			// Repeating the input to the earlier call's length reuses that call's kernel.
			values, err := c.on(dev, slices.Repeat(inputs[:1], max(len(returning[i]), 1)))
			syncErr := dev.Sync() // Even after a failure, so that none is left for the next call.
			err = errors.Join(err, syncErr)
			switch {
			case err == nil:
				outcomes[i][inputs[0]] = Outcome{Value: values[0]}
			case errors.Is(err, errs.Panic):
				outcomes[i][inputs[0]] = Outcome{Panic: err}
			default:
				problems[i] = fmt.Errorf("%s: %w", c.Name, err)
			}
		}
	}
	return outcomes, errors.Join(problems...)
}

func transform[A, B, R any](dev *device.Device, f func(A, B) R, as []A, bs []B) ([]any, error) {
	a, errA := device.FromSlice(dev, as)
	b, errB := device.FromSlice(dev, bs)
	dst, errDst := device.New[R](dev, len(as))
	if err := errors.Join(errA, errB, errDst); err != nil {
		return nil, err
	}
	defer a.Close()
	defer b.Close()
	defer dst.Close()
	if err := algo.Transform2(dev, dst, a, b, f); err != nil {
		return nil, err
	}
	results, err := dst.ToSlice()
	values := make([]any, len(results))
	for i, result := range results {
		values[i] = result
	}
	return values, err
}

// inParallel calls work(i) for each i below n, on all cores.
func inParallel(n int, work func(i int)) {
	var all sync.WaitGroup
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for i := range n {
		cores <- struct{}{}
		all.Go(func() {
			work(i)
			<-cores
		})
	}
	all.Wait()
}
