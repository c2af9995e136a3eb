package distributed

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/warpvec/warpvec/backend/cuda"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/logs"
	"github.com/warpvec/warpvec/internal/queue"
)

// Local runs f as a rank on each of the devices, in a goroutine of its own, and waits for them all. It needs no MPI. GPUs copy
// from each other directly where they are so connected. The devices may be of both kinds, one may serve several ranks, and all
// stay open.
//
// A rank's Comm is closed when f returns. If f fails or panics, the others' next call fails with that error, and Local returns it.
func Local(devices []*device.Device, f func(*Comm) error) error {
	if f == nil || len(devices) == 0 || len(devices) > maxRanks {
		return named("Local", fmt.Errorf("%w: it needs a function, and from 1 to %d devices", errs.Argument, maxRanks))
	}
	for rank, dev := range devices {
		if err := queue.Of(dev).Err(); err != nil {
			return named("Local", fmt.Errorf("rank %d: %w", rank, err))
		}
	}
	connect(devices)

	var ranks sync.WaitGroup
	var first struct {
		sync.Mutex
		failure, closing error
	}
	shared := &process{devices: devices}
	for rank, dev := range devices {
		c := &Comm{rank: rank, size: len(devices), dev: dev, network: localNetwork{shared, rank}, release: func() error { return nil }}
		ranks.Go(func() {
			err := fmt.Errorf("%w: its goroutine has exited", errs.Panic)
			defer func() {
				err = cmp.Or(asError(recover()), err)
				if err != nil { // This comes before the others hear of it, so the first failure is the cause of any later ones.
					first.Lock()
					first.failure = cmp.Or(first.failure, blame(rank, err))
					first.Unlock()
				}
				closeErr := c.close(err)
				first.Lock()
				defer first.Unlock()
				first.closing = cmp.Or(first.closing, closeErr)
			}()
			err = f(c)
		})
	}
	ranks.Wait()
	return cmp.Or(first.failure, first.closing)
}

// blame names the rank that has returned an error, unless that is one which all have, and which names its own.
func blame(rank int, err error) error {
	if _, isAgreed := errors.AsType[*agreedError](err); isAgreed {
		return err
	}
	return named("Local", fmt.Errorf("rank %d: %w", rank, err))
}

func gpuOf(ex device.Executor) *cuda.Backend {
	gpu, _ := queue.Of(ex).Backend.(*cuda.Backend)
	return gpu
}

// connect lets the GPUs among the devices reach each other's memory.
func connect(devices []*device.Device) {
	gpus := map[int]*cuda.Backend{}
	for _, dev := range devices {
		if gpu := gpuOf(dev); gpu != nil {
			gpus[dev.Info().Index] = gpu
		}
	}
	for _, gpu := range gpus {
		for _, peer := range gpus {
			if err := gpu.Stream.ShareWith(peer.Stream.Context); err != nil {
				logs.Logger().Warn("copying between GPUs through the host, which is slower", "cause", err)
			}
		}
	}
}
