package large

import (
	"cmp"
	"context"
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// This file has the calls that make one pass over their input, and take no extra memory of the host's.

// eachChunk does a whole job in chunks, whose vectors take so many bytes for each element. They leave as much again for scratch.
func (j *job) eachChunk(bytesEach int, work func(step, bounds) error) error {
	const maxChunkBytes = 128 << 20
	n := int(j.total)
	length := j.chunkLength(2*bytesEach, 2*maxChunkBytes)
	if j.onGPU { // Even a short slice gains from a few chunks, whose transfers overlap.
		length = min(length, max(n/8, maxChunkBytes/4/max(1, bytesEach)))
	}
	if n <= length {
		return j.alone(func(s step) error { return work(s, bounds{0, n}) })
	}
	return process(j, chunksOf(n, length), func(s step, chunk bounds) error {
		if err := work(s, chunk); err != nil {
			return err
		}
		j.advance(float64(chunk.len()) / float64(n))
		return nil
	})
}

// Chunks calls f for each chunk of src, with a vector of its elements, and copies what f writes in out to the same place in
// dst. offset is the index of the chunk's first element. dst must be as long as src, or nil if there is no output, and out is
// then empty.
//
// The calls of f come one at a time and in order, so f may carry a result from chunk to chunk, in Go or in a vector. It gives
// its work to ex, and need not wait for it. It may change in, which does not change src. The two vectors are closed when it
// returns, and so are any that it makes through ex. For those and for scratch, it has at least as much memory as in and out take.
func Chunks[T, U any](
	ctx context.Context, dev *device.Device, dst []U, src []T,
	f func(ex device.Executor, out *device.Vector[U], in *device.Vector[T], offset int) error, options ...Option,
) error {
	return run(ctx, "Chunks", dev, len(src), options, func(j *job) error {
		if err := cmp.Or(checkLengths(len(dst), len(src)), checkOverlap(dst, src, true)); err != nil && dst != nil {
			return err
		}
		if f == nil {
			return fmt.Errorf("%w: nil function", errs.Argument)
		}
		return j.eachChunk(sizeOf[T]()+sizeOf[U](), func(s step, chunk bounds) error {
			results := dst[min(chunk.lo, len(dst)):min(chunk.hi, len(dst))]
			in, inErr := upload(s, src[chunk.lo:chunk.hi])
			out, outErr := device.New[U](s.Scope, len(results))
			if err := cmp.Or(inErr, outErr); err != nil || chunk.len() == 0 {
				return err
			}
			if err := s.inTurn(func() error { return f(s.Scope, out, in, chunk.lo) }); err != nil {
				return err
			}
			return download(s, results, out)
		})
	})
}

// Transform sets dst[i] to f(src[i]). The slices must be equally long.
func Transform[T, U any](ctx context.Context, dev *device.Device, dst []U, src []T, f func(T) U, options ...Option) error {
	return run(ctx, "Transform", dev, len(src), options, func(j *job) error {
		if err := cmp.Or(checkLengths(len(dst), len(src)), checkOverlap(dst, src, true)); err != nil {
			return err
		}
		return j.eachChunk(sizeOf[T]()+sizeOf[U](), func(s step, chunk bounds) error {
			in := readable(s, src[chunk.lo:chunk.hi])
			return write(s, dst[chunk.lo:chunk.hi], func(out iter.Range[U]) error { return algo.Transform(s.Scope, out, in, f) })
		})
	})
}

// Reduce returns init and all of src, in that order, combined by op, which must be associative.
func Reduce[T any](ctx context.Context, dev *device.Device, src []T, init T, op func(a, b T) T, options ...Option) (T, error) {
	total := init
	err := run(ctx, "Reduce", dev, len(src), options, func(j *job) error {
		return j.eachChunk(sizeOf[T](), func(s step, chunk bounds) error {
			in := readable(s, src[chunk.lo:chunk.hi])
			return s.inTurn(func() (err error) {
				total, err = algo.Reduce(s.Scope, in, total, op)
				return err
			})
		})
	})
	if err != nil {
		return *new(T), err
	}
	return total, nil
}

// InclusiveScan sets dst[i] to src[0] to src[i] combined by op, which must be associative. The slices must be equally long.
func InclusiveScan[T any](ctx context.Context, dev *device.Device, dst, src []T, op func(a, b T) T, options ...Option) error {
	return run(ctx, "InclusiveScan", dev, len(src), options, func(j *job) error {
		if err := cmp.Or(checkLengths(len(dst), len(src)), checkOverlap(dst, src, true)); err != nil {
			return err
		}
		var carry []T // The total of the earlier chunks, if there are any.
		return j.eachChunk(2*sizeOf[T](), func(s step, chunk bounds) error {
			in := readable(s, src[chunk.lo:chunk.hi])
			return write(s, dst[chunk.lo:chunk.hi], func(out iter.Range[T]) error {
				if err := algo.InclusiveScan(s.Scope, out, in, op); err != nil || chunk.len() == 0 {
					return err
				}
				return s.inTurn(func() (err error) {
					carry, err = addCarry(s, out, carry, op)
					return err
				})
			})
		})
	})
}

// addCarry puts a carry before each of a chunk's sums, and returns the last sum.
func addCarry[T any](s step, sums iter.Range[T], carry []T, op func(a, b T) T) ([]T, error) {
	n := sums.Len()
	if carry != nil {
		if err := algo.Transform2(s.Scope, sums, iter.Constant(carry[0], n), sums, op); err != nil {
			return nil, err
		}
	}
	last, err := algo.Collect(s.Scope, ranges.Of(sums).Cut(n-1, n))
	if err != nil {
		return nil, err
	}
	return last.ToSlice()
}

// Select copies the elements for which keep is true to the start of dst, in order, and returns their number. If dst is too
// short it gets the first of them, and the error is device.ErrShortDestination, with the number that it needs.
func Select[T any](ctx context.Context, dev *device.Device, dst, src []T, keep func(T) bool, options ...Option) (int, error) {
	count := 0
	err := run(ctx, "Select", dev, len(src), options, func(j *job) error {
		if err := checkOverlap(dst, src, true); err != nil {
			return err
		}
		return j.eachChunk(2*sizeOf[T](), func(s step, chunk bounds) error {
			kept, err := device.NewUninitialized[T](s.Scope, chunk.len())
			if err != nil {
				return err
			}
			n, err := algo.Select(s.Scope, kept, readable(s, src[chunk.lo:chunk.hi]), keep)
			if err != nil {
				return err
			}
			var room []T
			err = s.inTurn(func() error {
				room = dst[min(count, len(dst)):min(count+n, len(dst))]
				count += n
				return nil
			})
			if err != nil {
				return err
			}
			return download(s, room, kept.Slice(0, len(room)))
		})
	})
	switch {
	case err != nil:
		return 0, err
	case count > len(dst):
		return count, fmt.Errorf("large.Select: %w: there are %d results, and it holds %d", errs.ShortDestination, count, len(dst))
	}
	return count, nil
}
