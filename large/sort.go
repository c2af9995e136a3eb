package large

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Sort sorts numbers stably, in the order of algo.Sort.
//
// If the device has room for twice the slice, that crosses the bus once each way, or on the CPU is sorted where it lies.
// Otherwise chunks are sorted into a spare copy on the host, and then merged back, so the slice crosses twice. That copy, or the
// CPU's scratch, is all the extra memory that the host needs. See [WithTempDir].
//
// If the call fails or is cancelled, the slice is a permutation of what it was, in which equal elements have kept their order.
// The one exception is a GPU that is lost just as it sends back a slice that it has sorted whole.
func Sort[K ops.Number](ctx context.Context, dev *device.Device, s []K, options ...Option) error {
	return run(ctx, "Sort", dev, len(s), options, sorter[K, noValue]{
		data: keysAlone(s), less: cmp.Less[K],
		sortOnDevice: func(ex device.Executor, keys iter.Range[K], _ iter.Range[noValue]) error { return algo.Sort(ex, keys) },
	}.sort)
}

// SortByKey is [Sort] that moves each value with its key, even if it fails. The slices must be equally long, and may not overlap.
func SortByKey[K ops.Number, V any](ctx context.Context, dev *device.Device, keys []K, values []V, options ...Option) error {
	return run(ctx, "SortByKey", dev, len(keys), options, func(j *job) error {
		err := cmp.Or(checkLengths(len(keys), len(values)), checkOverlap(keys, values, false), ranges.CheckElement(reflect.TypeFor[V]()))
		if err != nil {
			return err
		}
		return sorter[K, V]{data: table[K, V]{keys, values}, less: cmp.Less[K], sortOnDevice: algo.SortByKey[K, V]}.sort(j)
	})
}

// MergeSort is [Sort] by a comparator, which must be a strict weak order, as for algo.MergeSort.
func MergeSort[T any](ctx context.Context, dev *device.Device, s []T, less func(a, b T) bool, options ...Option) error {
	return run(ctx, "MergeSort", dev, len(s), options, sorter[T, noValue]{
		data: keysAlone(s), less: less, isOperator: true,
		sortOnDevice: func(ex device.Executor, keys iter.Range[T], _ iter.Range[noValue]) error {
			return algo.MergeSort(ex, keys, less)
		},
	}.sort)
}

// sorter does one sort. A run is adjacent rows that are sorted.
type sorter[K, V any] struct {
	*job
	data         table[K, V]
	less         func(a, b K) bool
	isOperator   bool // Whether less is the user's, and so may panic or use the device's memory.
	sortOnDevice func(ex device.Executor, keys iter.Range[K], values iter.Range[V]) error
}

// bytesEach returns about how much of the device's memory a sort takes for each row.
func (s sorter[K, V]) bytesEach() int {
	const maxCarried, indices = 16, 8 // Wider values are sorted by index.
	bytes := divideUp(s.data.rowSize()*17, 8)
	if sizeOf[V]() > maxCarried {
		bytes += indices
	}
	return bytes
}

func (s sorter[K, V]) sort(j *job) (err error) {
	s.job = j
	n, inPlace := s.data.len(), s.bytesEach()
	if !j.onGPU {
		inPlace -= s.data.rowSize()
	}
	fits := n*inPlace <= j.budget(inPlace)
	if !fits || !j.onGPU { // This checks the arguments, before any memory is taken or any comparator is called on the host.
		if err := s.sortWhole(s.data.slice(0, 0)); err != nil {
			return err
		}
	}
	// The sizes are estimates, and others may take memory meanwhile. So if that runs out, the sort goes on in shorter chunks.
	if fits {
		if err := s.sortWhole(s.data); !errors.Is(err, device.ErrOutOfMemory) {
			return err
		}
	}

	memory := spareMemory{directory: j.tempDir}
	defer func() { err = errors.Join(err, memory.release()) }()
	spare, err := spareTable[K, V](&memory, n)
	if err != nil {
		return err
	}
	const minChunks, minChunkBytes = 64, 128 << 20
	for length := j.chunkLength(s.bytesEach(), max(n/minChunks*s.bytesEach(), minChunkBytes)); ; length /= 2 {
		if err := s.sortInChunks(spare, length); !errors.Is(err, device.ErrOutOfMemory) || length < 2 {
			return err
		}
	}
}

func (s sorter[K, V]) sortWhole(t table[K, V]) error {
	return s.alone(func(st step) error {
		switch {
		case s.onGPU:
			return s.sortParts(st, t, t)
		case s.isOperator && t.len() > 0:
			return sortGuarded(s.ctx, st, t.keys, s.less)
		case sizeOf[V]() == 0:
			return s.sortOnDevice(st.Scope, asRange(st, t.keys), nil)
		}
		return s.sortOnDevice(st.Scope, asRange(st, t.keys), asRange(st, t.values))
	})
}

// sortParts sets dst to the rows of some parts, sorted stably.
func (s sorter[K, V]) sortParts(st step, dst table[K, V], parts ...table[K, V]) error {
	c, err := uploadTables(st, parts...)
	if err != nil {
		return err
	}
	if err := s.sortOnDevice(st.Scope, c.keys, c.values); err != nil {
		return err
	}
	return c.downloadTo(st, dst)
}

// sortInChunks sorts runs into the spare copy, and then merges them, back and forth. No pass changes its source, so there is
// always a whole copy. One merging pass is enough unless the runs are so many that each would add little to a chunk.
func (s sorter[K, V]) sortInChunks(spare table[K, V], length int) error {
	const minWays, minPartLength = 16, 1024
	n, ways := s.data.len(), max(minWays, length/minPartLength)
	passes := 1
	for run := length; run < n; run *= ways {
		passes++
	}
	sortChunk := func(st step, c chunk[K, V]) error {
		err := s.sortParts(st, c.dst, c.parts...)
		if err == nil {
			s.advance(float64(c.dst.len()) / float64(passes*n))
		}
		return err
	}

	err := process(s.job, chunksOf(n, length), func(st step, run bounds) error {
		return sortChunk(st, chunk[K, V]{spare.slice(run.lo, run.hi), []table[K, V]{s.data.slice(run.lo, run.hi)}})
	})
	if err != nil {
		return err
	}
	from, to, isInSpare := spare, s.data, true
	for run := length; run < n && err == nil; run *= ways {
		m := merger[K, V]{compare: s.comparer(), length: length}
		err = process(s.job, m.chunks(to, from, run, ways), sortChunk)
		err = cmp.Or(err, m.err)
		if err == nil {
			from, to, isInSpare = to, from, !isInSpare
		}
	}
	if isInSpare {
		s.data.copyFrom(spare)
	}
	return err
}
