package large

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/internal/translate"
)

// This file has the calls of a user's comparator that are no part of an algorithm on the device.

// guard is a comparator that answers false once it has panicked or been stopped.
type guard[K any] struct {
	compare func(a, b K) bool
	failure atomic.Pointer[error]
}

func (g *guard[K]) stop(cause error) { g.failure.CompareAndSwap(nil, &cause) }

func (g *guard[K]) less(a, b K) bool {
	defer func() {
		if problem := recover(); problem != nil {
			g.stop(fmt.Errorf("%w: %v", errs.Panic, problem))
		}
	}()
	return g.failure.Load() == nil && g.compare(a, b)
}

func (g *guard[K]) err() error {
	if failure := g.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// sortGuarded sorts a slice where it lies. The CPU's sort leaves a permutation whatever its comparator answers, but not if that
// panics.
func sortGuarded[K any](ctx context.Context, s step, keys []K, less func(a, b K) bool) error {
	g, all := &guard[K]{compare: less}, ranges.Of(asRange(s, keys))
	defer context.AfterFunc(ctx, func() { g.stop(ctx.Err()) })()
	_, err := cpu.Run(queue.Of(s.Scope).Backend, func(scratch *cpu.Scratch) error { return cpu.MergeSort(scratch, all, all, g.less) })
	return cmp.Or(err, g.err())
}

// comparer compares on the host, which is far quicker, unless the comparator reads a GPU's memory.
func (s sorter[K, V]) comparer() comparer[K] {
	if s.isOperator && s.onGPU && len(translate.Spans(s.less)) > 0 {
		return s.compareOnDevice
	}
	g := &guard[K]{compare: s.less}
	return func(results []bool, a, b []K) error {
		for i := range results {
			results[i] = g.less(a[i], b[i])
		}
		return g.err()
	}
}

func (s sorter[K, V]) compareOnDevice(results []bool, a, b []K) error {
	return s.alone(func(st step) error {
		both, bothErr := upload(st, a, b)
		isLess, lessErr := device.NewUninitialized[bool](st.Scope, len(a))
		if err := cmp.Or(bothErr, lessErr); err != nil {
			return err
		}
		if err := algo.Transform2(st.Scope, isLess, both.Slice(0, len(a)), both.Slice(len(a), both.Len()), s.less); err != nil {
			return err
		}
		return isLess.CopyTo(results)
	})
}
