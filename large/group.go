package large

import (
	"context"
	"errors"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/hashtable"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// GroupBy returns each distinct key once, and beside it the values of that key's rows combined by op, as algo.GroupBy does. The
// slices must be equally long.
//
// It groups each chunk, and keeps those groups on the host until it has combined them. They are at most one copy of the input,
// and far less if keys repeat within a chunk. See [WithTempDir].
func GroupBy[K comparable, V any](
	ctx context.Context, dev *device.Device, keys []K, values []V, op func(a, b V) V, options ...Option,
) ([]K, []V, error) {
	var result table[K, V]
	err := run(ctx, "GroupBy", dev, len(keys), options, func(j *job) (err error) {
		if err := checkLengths(len(keys), len(values)); err != nil {
			return err
		}
		const copies, maxChunkBytes = 8, 2 << 30
		rows := table[K, V]{keys, values}
		g := grouper[K, V]{j, op, j.chunkLength(copies*sizeOf[iter.Pair[K, V]](), maxChunkBytes), &result}
		return g.group(rows, 1)
	})
	if err != nil {
		return nil, nil, err
	}
	return result.keys, result.values, nil
}

// grouper does one GroupBy. Each chunk's groups are split into buckets by a hash of their keys. The buckets of all chunks are
// then grouped again, a few at a time.
type grouper[K comparable, V any] struct {
	*job
	op     func(a, b V) V
	length int // The most rows in a chunk.
	result *table[K, V]
}

// bucketed is one chunk's groups. Bucket i is those from starts[i] up to starts[i+1].
type bucketed[K, V any] struct {
	groups table[K, V]
	starts []int
}

// group appends the groups of some rows to the result. They are a fraction of the job.
func (g grouper[K, V]) group(rows table[K, V], fraction float64) (err error) {
	const maxBuckets, minLength = 1024, 16
	g.length = max(g.length, minLength)
	n := rows.len()
	if n <= g.length {
		return g.alone(func(s step) error { return g.finish(s, []table[K, V]{rows}) })
	}

	memory := spareMemory{directory: g.tempDir}
	defer func() { err = errors.Join(err, memory.release()) }()
	buckets := bucketing{hashtable.NewHasher[K](), min(8*divideUp(n, g.length), g.length/4, maxBuckets)}
	chunks := make([]bucketed[K, V], divideUp(n, g.length))
	err = process(g.job, chunksOf(n, g.length), func(s step, chunk bounds) (err error) {
		chunks[chunk.lo/g.length], err = g.groupChunk(s, &memory, rows.slice(chunk.lo, chunk.hi), buckets)
		g.advance(fraction / 2 / float64(len(chunks)))
		return err
	})
	if err != nil {
		return err
	}
	return g.combine(chunks, buckets.count, fraction/2)
}

type bucketing struct {
	hasher hashtable.Hasher
	count  int
}

// bucketOf spreads the keys that hold a NaN evenly, since they are all different.
func bucketOf[K comparable](b bucketing, group iter.Pair[int, K]) uint16 {
	if !hashtable.EqualsItself(group.Second) {
		return uint16(group.First % b.count)
	}
	return uint16(hashtable.Hash(b.hasher, group.Second) >> 32 * uint64(b.count) >> 32)
}

func (g grouper[K, V]) groupChunk(s step, memory *spareMemory, rows table[K, V], b bucketing) (bucketed[K, V], error) {
	var result bucketed[K, V]
	keys, totals, err := algo.GroupBy(s.Scope, readable(s, rows.keys), readable(s, rows.values), g.op)
	if err != nil {
		return result, err
	}
	result.starts, err = sortIntoBuckets(s, keys, totals, b)
	if err != nil {
		return result, err
	}
	err = s.inTurn(func() (err error) {
		result.groups, err = spareTable[K, V](memory, keys.Len())
		return err
	})
	if err != nil {
		return result, err
	}
	return result, columns[K, V]{keys, totals}.downloadTo(s, result.groups)
}

func sortIntoBuckets[K comparable, V any](s step, keys *device.Vector[K], totals *device.Vector[V], b bucketing) ([]int, error) {
	buckets, err := algo.Collect(s.Scope, iter.Map(iter.Zip(iter.Counting(0, keys.Len()), keys), ops.Bind(b, bucketOf[K])))
	if err != nil {
		return nil, err
	}
	if err := algo.SortByKey(s.Scope, buckets, iter.Zip(keys, totals)); err != nil {
		return nil, err
	}
	starts, err := device.NewUninitialized[int](s.Scope, b.count+1)
	if err != nil {
		return nil, err
	}
	if err := algo.LowerBound(s.Scope, starts, buckets, iter.Counting[uint16](0, b.count+1), ops.Less); err != nil {
		return nil, err
	}
	return starts.ToSlice()
}

// combine groups as many buckets at a time as make a chunk. A longer bucket is split again.
func (g grouper[K, V]) combine(chunks []bucketed[K, V], buckets int, fraction float64) error {
	partsOf := func(lo, hi int) (parts []table[K, V], n int) {
		for _, c := range chunks {
			parts = append(parts, c.groups.slice(c.starts[lo], c.starts[hi]))
			n += c.starts[hi] - c.starts[lo]
		}
		return parts, n
	}
	var short, long []bounds
	room := 0
	for bucket := range buckets {
		_, n := partsOf(bucket, bucket+1)
		switch {
		case n > g.length:
			long, room = append(long, bounds{bucket, bucket + 1}), 0
		case n < room:
			short[len(short)-1].hi++
			room -= n
		default:
			short, room = append(short, bounds{bucket, bucket + 1}), g.length-n
		}
	}

	err := process(g.job, slices.Values(short), func(s step, some bounds) error {
		defer g.advance(fraction * float64(some.len()) / float64(buckets))
		parts, _ := partsOf(some.lo, some.hi)
		return g.finish(s, parts)
	})
	for _, bucket := range long {
		if err != nil {
			break
		}
		parts, n := partsOf(bucket.lo, bucket.hi)
		err = g.groupCopy(parts, n, fraction/float64(buckets))
	}
	return err
}

// groupCopy is group for n rows in several parts.
func (g grouper[K, V]) groupCopy(parts []table[K, V], n int, fraction float64) (err error) {
	memory := spareMemory{directory: g.tempDir}
	defer func() { err = errors.Join(err, memory.release()) }()
	rows, err := spareTable[K, V](&memory, n)
	if err != nil {
		return err
	}
	at := 0
	for _, part := range parts {
		rows.slice(at, n).copyFrom(part)
		at += part.len()
	}
	return g.group(rows, fraction)
}

// finish appends the groups of rows that fit on the device, and share no key with any others.
func (g grouper[K, V]) finish(s step, parts []table[K, V]) error {
	rows, err := uploadTables(s, parts...)
	if err != nil {
		return err
	}
	keys, totals, err := algo.GroupBy(s.Scope, rows.keys, rows.values, g.op)
	if err != nil {
		return err
	}
	return s.inTurn(func() error {
		first, n := g.result.len(), keys.Len()
		grown := table[K, V]{slices.Grow(g.result.keys, n), slices.Grow(g.result.values, n)}
		*g.result = grown.slice(0, first+n)
		return columns[K, V]{keys, totals}.downloadTo(s, grown.slice(first, first+n))
	})
}
