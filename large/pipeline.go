package large

import (
	"cmp"
	"context"
	"fmt"
	stditer "iter"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
)

// This file has the pipeline. Each of a few workers takes a chunk through all its steps, on a stream of its own. They take turns
// at each direction of the bus, and so fall into step: one uploads, one computes and one downloads.

func (j *job) workers() int {
	if j.onGPU {
		return 3
	}
	return 1
}

// chunkLength returns the length of a chunk whose elements each take so many bytes of the device's memory. A chunk takes at most
// `most` bytes, since the first upload and the last download overlap nothing.
func (j *job) chunkLength(bytesEach, most int) int {
	return max(1, min(j.budget(bytesEach)/j.workers(), most)/max(1, bytesEach))
}

// pipeline is what the workers share.
type pipeline struct {
	uploading, downloading sync.Mutex
	isShared               bool
	ctx                    context.Context // It ends when any task fails.
}

// step is a worker's part in one task. What is made through it is closed when the task ends.
type step struct {
	*device.Scope
	*pipeline
	turn, nextTurn chan struct{}
}

// process gives each task to a worker, in order, and returns the first error.
func process[T any](j *job, tasks stditer.Seq[T], work func(step, T) error) error {
	workers, ctx := errgroup.WithContext(j.ctx)
	workers.SetLimit(j.workers())
	p, turn := &pipeline{isShared: true, ctx: ctx}, make(chan struct{})
	close(turn)
	var cancelled error
	for task := range tasks {
		if ctx.Err() != nil {
			cancelled = j.ctx.Err()
			break
		}
		s := step{pipeline: p, turn: turn, nextTurn: make(chan struct{})}
		turn = s.nextTurn
		workers.Go(func() error { return s.run(j, func(s step) error { return work(s, task) }) })
	}
	return cmp.Or(workers.Wait(), cancelled)
}

// alone does a task that overlaps no other, on this goroutine.
func (j *job) alone(work func(step) error) error {
	turn := make(chan struct{})
	close(turn)
	return step{pipeline: &pipeline{ctx: j.ctx}, turn: turn, nextTurn: make(chan struct{})}.run(j, work)
}

func (s step) run(j *job, work func(step) error) (err error) {
	stream, err := takeStream(j.dev)
	if err != nil {
		return err
	}
	s.Scope = device.NewScope(stream)
	defer func() {
		if problem := recover(); problem != nil { // On this goroutine it would end the program.
			err = fmt.Errorf("%w: %v", errs.Panic, problem)
		}
		err = cmp.Or(err, s.Close(), stream.Sync())
		putStream(stream)
	}()
	if err := s.ctx.Err(); err != nil {
		return err
	}
	return work(s)
}

// inTurn calls f once the earlier tasks have had their turns.
func (s step) inTurn(f func() error) error {
	select {
	case <-s.turn:
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
	if err := f(); err != nil {
		return err
	}
	close(s.nextTurn)
	return nil
}

// upload returns a vector of the slices' elements, one after the other.
func upload[T any](s step, slices ...[]T) (*device.Vector[T], error) {
	n, parts := 0, make([][]byte, len(slices))
	for i, slice := range slices {
		n += len(slice)
		parts[i] = memory.Bytes(slice)
	}
	v, err := device.NewUninitialized[T](s.Scope, n)
	if err != nil {
		return nil, err
	}
	s.uploading.Lock()
	defer s.uploading.Unlock()
	return v, queue.Of(s.Scope).Gather(&ranges.Of[T](v).Node, parts)
}

func download[T any](s step, dst []T, src *device.Vector[T]) error {
	if s.isShared { // The bus is for others while the kernels run.
		if err := s.Sync(); err != nil {
			return err
		}
	}
	s.downloading.Lock()
	defer s.downloading.Unlock()
	return src.CopyTo(dst)
}

// bounds is the elements from lo up to hi.
type bounds struct{ lo, hi int }

func (b bounds) len() int { return b.hi - b.lo }

func chunksOf(n, length int) stditer.Seq[bounds] {
	return func(yield func(bounds) bool) {
		for lo := 0; lo < n && yield(bounds{lo, min(lo+length, n)}); lo += length {
			continue
		}
	}
}
