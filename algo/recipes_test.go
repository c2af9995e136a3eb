package algo_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

type pair = iter.Pair[int, int]

func odd(x int) bool { return x%2 != 0 }

func square(x int) int { return x * x }

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// A test in internal/testsupport/repository checks that each recipe of docs/thrust.md stands here as it does there.
func TestRecipes(t *testing.T) {
	rig.Both(t, func(t *testing.T, ex *device.Device) {
		n, value := 6, 5
		src, other := rig.Vector(t, ex, 3, 1, 4, 1, 5, 8), rig.Vector(t, ex, 3, 1, 4, 7, 5, 9)
		sorted, offsets := rig.Vector(t, ex, 1, 1, 2, 3, 5, 5), rig.Vector(t, ex, 0, 4, 6)
		indices, flags := rig.Vector(t, ex, 5, 4, 3, 2, 1, 0), rig.Vector(t, ex, true, false, true, false, false, true)
		hits := rig.Zeros[bool](t, ex, n)
		//nolint:staticcheck // The translator needs these types, as it has no source for package rig.
		var (
			in, needles, haystack device.Span[int]  = src.Span(), src.Span(), sorted.Span()
			found                 device.Span[bool] = hits.Span()
		)
		var dst, second *device.Vector[int]
		recipe := func(name string, test func(t *testing.T)) {
			dst, second = rig.Zeros[int](t, ex, n), rig.Zeros[int](t, ex, n)
			t.Run(name, test)
		}

		recipe("all_of", func(t *testing.T) {
			assert.Equal(t, 2, must(algo.Find(ex, src, func(x int) bool { return !odd(x) })))
		})
		recipe("find", func(t *testing.T) {
			assert.Equal(t, 4, must(algo.Find(ex, src, func(x int) bool { return x == value })))
		})
		recipe("count", func(t *testing.T) {
			assert.Equal(t, 1, must(algo.Count(ex, src, func(x int) bool { return x == value })))
		})
		recipe("mismatch", func(t *testing.T) {
			assert.Equal(t, 3, must(algo.Find(ex, iter.Zip(src, other), func(p pair) bool { return p.First != p.Second })))
		})
		recipe("is_sorted_until", func(t *testing.T) {
			assert.Equal(t, 0, must(algo.Find(ex, iter.Zip(src.Slice(0, n-1), src.Slice(1, n)), func(p pair) bool { return p.Second < p.First })))
		})
		recipe("is_partitioned", func(t *testing.T) {
			assert.False(t, must(algo.IsSorted(ex, src, func(a, b int) bool { return odd(a) && !odd(b) })))
		})
		recipe("minmax_element", func(t *testing.T) {
			assert.Equal(t, [2]int{1, 8}, must(algo.Reduce(ex, iter.Map(src, func(x int) [2]int { return [2]int{x, x} }), [2]int{math.MaxInt, math.MinInt}, func(a, b [2]int) [2]int { return [2]int{min(a[0], b[0]), max(a[1], b[1])} })))
		})
		recipe("equal_range", func(t *testing.T) {
			require.NoError(t, errors.Join(algo.LowerBound(ex, dst, sorted, src, ops.Less), algo.UpperBound(ex, second, sorted, src, ops.Less)))
			assert.Equal(t, []int{3, 0, 4, 0, 4, 6}, rig.Read(t, dst))
			assert.Equal(t, []int{4, 2, 4, 2, 6, 6}, rig.Read(t, second))
		})
		recipe("binary_search", func(t *testing.T) {
			require.NoError(t, algo.LowerBound(ex, iter.TabulateOutput(n, func(i, at int) { found.Set(i, at < haystack.Len() && haystack.At(at) == needles.At(i)) }), sorted, src, ops.Less))
			assert.Equal(t, []bool{true, true, false, true, true, false}, rig.Read(t, hits))
		})
		recipe("generate", func(t *testing.T) {
			require.NoError(t, algo.Copy(ex, dst, iter.Tabulate(n, square)))
			assert.Equal(t, []int{0, 1, 4, 9, 16, 25}, rig.Read(t, dst))
		})
		recipe("transform_if", func(t *testing.T) {
			require.NoError(t, algo.Transform2(ex, dst, dst, src, func(old, x int) int {
				if odd(x) {
					return square(x)
				}
				return old
			}))
			assert.Equal(t, []int{9, 1, 0, 1, 25, 0}, rig.Read(t, dst))
		})
		recipe("gather_if", func(t *testing.T) {
			require.NoError(t, algo.Transform3(ex, dst, dst, indices, flags, func(old, i int, flag bool) int {
				if flag {
					return in.At(i)
				}
				return old
			}))
			assert.Equal(t, []int{8, 0, 1, 0, 0, 3}, rig.Read(t, dst))
		})
		recipe("scatter_if", func(t *testing.T) {
			out := dst.Span()
			require.NoError(t, algo.ForEach(ex, iter.Zip3(src, indices, flags), func(r iter.Triple[int, int, bool]) {
				if r.Third {
					out.Set(r.Second, r.First)
				}
			}))
			assert.Equal(t, []int{8, 0, 0, 4, 0, 3}, rig.Read(t, dst))
		})
		recipe("transform_inclusive_scan", func(t *testing.T) {
			require.NoError(t, algo.InclusiveScan(ex, dst, iter.Map(src, square), ops.Plus))
			assert.Equal(t, []int{9, 10, 26, 27, 52, 116}, rig.Read(t, dst))
		})
		recipe("inclusive_scan with an init", func(t *testing.T) {
			require.NoError(t, algo.InclusiveScan(ex, iter.MapOutput(dst, func(sum int) int { return value + sum }), src, ops.Plus))
			assert.Equal(t, []int{8, 9, 13, 14, 19, 27}, rig.Read(t, dst))
		})
		recipe("remove", func(t *testing.T) {
			assert.Equal(t, 2, must(algo.Select(ex, dst, src, func(x int) bool { return !odd(x) })))
			assert.Equal(t, []int{4, 8}, rig.Read(t, dst.Slice(0, 2)))
		})
		recipe("copy_if with a stencil", func(t *testing.T) {
			assert.Equal(t, 3, must(algo.SelectFlagged(ex, dst, src, iter.Map(indices, odd))))
			assert.Equal(t, []int{3, 4, 5}, rig.Read(t, dst.Slice(0, 3)))
		})
		recipe("DevicePartition::Flagged", func(t *testing.T) {
			assert.Equal(t, 3, must(algo.Partition(ex, iter.Zip(dst, iter.Discard[bool](n)), iter.Zip(src, flags), func(p iter.Pair[int, bool]) bool { return p.Second })))
			assert.Equal(t, []int{3, 4, 8, 1, 1, 5}, rig.Read(t, dst))
		})
		recipe("unique_count", func(t *testing.T) {
			assert.Equal(t, 4, must(algo.Unique(ex, iter.Discard[int](n), sorted, ops.Equal)))
		})
		recipe("set_union_by_key and its kin", func(t *testing.T) {
			assert.Equal(t, 5, must(algo.SetUnion(ex, iter.Zip(dst, second), iter.Zip(sorted.Slice(0, 3), src.Slice(0, 3)), iter.Zip(sorted.Slice(2, 5), other.Slice(2, 5)), func(a, b pair) bool { return a.First < b.First })))
			assert.Equal(t, []int{1, 1, 2, 3, 5}, rig.Read(t, dst.Slice(0, 5)))
			assert.Equal(t, []int{3, 1, 4, 7, 5}, rig.Read(t, second.Slice(0, 5)))
		})
		recipe("DeviceSegmentedReduce::ArgMin", func(t *testing.T) {
			dst, second = dst.Slice(0, 2), second.Slice(0, 2)
			require.NoError(t, algo.SegmentedReduce(ex, iter.Zip(dst, second), iter.Zip(src, iter.Counting(0, n)), offsets, pair{First: math.MaxInt, Second: -1}, func(a, b pair) pair {
				if b.First < a.First {
					return b
				}
				return a
			}))
			assert.Equal(t, []int{1, 5}, rig.Read(t, dst))
			assert.Equal(t, []int{1, 4}, rig.Read(t, second))
		})
		recipe("A histogram of bytes that counts 255", func(t *testing.T) {
			bins, bytes := rig.Zeros[int](t, ex, 256), rig.Vector[byte](t, ex, 255, 254, 255)
			require.NoError(t, algo.HistogramEven(ex, bins, iter.Map(bytes, func(b byte) int { return int(b) }), 0, 256))
			assert.Equal(t, []int{0, 1, 2}, rig.Read(t, bins.Slice(253, 256)))
		})
		recipe("MultiHistogramEven", func(t *testing.T) {
			channel, channels := 1, 2
			require.NoError(t, algo.HistogramEven(ex, dst, iter.Stride(src.Slice(channel, n), channels), 0, 12))
			assert.Equal(t, []int{2, 0, 0, 0, 1, 0}, rig.Read(t, dst))
		})
	})
}
