// Package large runs algorithms on Go slices of any length, through a device whose memory may be far smaller. It is also the
// simplest way in, since there are no vectors to make:
//
//	err := large.Sort(ctx, dev, s)
//
// A call works on a chunk of its slices at a time. On a GPU it uploads one chunk while it computes on another and downloads a
// third, so it runs at about the speed of the bus. It stays within the device's free memory and its limit. The CPU works in
// the slices themselves, where it can. The slices may be mapped files, and their elements are those of a device.Vector.
//
// Every call waits for its work, which runs on streams of its own. If the context is cancelled, a call soon returns the
// context's error. A destination is then unspecified, as it is after any failure, but a sort leaves a permutation.
//
// A destination may be a source, or else may not overlap one. Float results repeat bit for bit under the same memory limit,
// unless the device is short of memory, but may differ in their last bits from those of package algo.
package large

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"math"
	"reflect"
	"sync"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// Option changes how a call works.
type Option func(*job)

// WithProgress has a call report how far it has come. total is the length of its input, and done grows until it is that. The
// reports come one at a time, on any goroutine, and hold up the work.
func WithProgress(report func(done, total int64)) Option { return func(j *job) { j.report = report } }

// WithTempDir has a call keep its spare copy in a file in a directory, for data past the host's memory. That needs Linux. The
// file's space is reserved beforehand, so a full disk is an error that wraps syscall.ENOSPC. No file is left behind.
func WithTempDir(directory string) Option { return func(j *job) { j.tempDir = directory } }

// job is one call.
type job struct {
	ctx     context.Context
	dev     *device.Device
	tempDir string
	onGPU   bool
	allowed int // The bytes that the device's limit leaves it.

	report      func(done, total int64)
	reporting   sync.Mutex
	total, done int64
	finished    float64 // The fraction of the work.
}

// run makes the job of a call on n elements, has work do it, and names its error.
func run(ctx context.Context, name string, dev *device.Device, n int, options []Option, work func(*job) error) error {
	j := &job{ctx: ctx, dev: dev, total: int64(n)}
	for _, option := range options {
		if option != nil {
			option(j)
		}
	}
	err := j.start()
	if err == nil {
		err = work(j)
	}
	if err != nil {
		return fmt.Errorf("large.%s: %w", name, err)
	}
	if j.report != nil {
		j.report(j.total, j.total)
	}
	return nil
}

func (j *job) start() error {
	if j.ctx == nil {
		return fmt.Errorf("%w: nil context", errs.Argument)
	}
	stats, err := j.dev.Memory()
	if err := cmp.Or(err, j.ctx.Err()); err != nil {
		return err
	}
	j.onGPU, j.allowed = j.dev.Info().GPU, math.MaxInt
	if stats.Limit > 0 {
		j.allowed = int(stats.Limit - stats.InUse)
	}
	return nil
}

// budget returns the bytes that the job may take of the device's memory, if each element could use so many.
func (j *job) budget(bytesEach int) int {
	const little = 256 << 20 // A short call would notice the time that it takes to ask the driver.
	if int(j.total)*bytesEach <= little {
		return j.allowed
	}
	// If the device cannot say, the first call on it will fail too. Kernels and the gaps between allocations take a part.
	available, _ := queue.Of(j.dev).Backend.Available()
	return min(j.allowed, int(available-available/16))
}

// advance notes that a further fraction of the work is done. Only run reports the end.
func (j *job) advance(fraction float64) {
	j.reporting.Lock()
	defer j.reporting.Unlock()
	j.finished += fraction
	if done := int64(j.finished * float64(j.total)); done > j.done && done < j.total && j.report != nil {
		j.done = done
		j.report(done, j.total)
	}
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }

func divideUp(a, b int) int { return (a + b - 1) / b }
