package large_test

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/large"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *_test.go
var source embed.FS

func init() { ops.Register(source) }

const length = 200_003

// underLimits runs a test on each backend: with no limit, with one that takes a merging pass, and with one that takes several.
func underLimits(t *testing.T, test func(t *testing.T, dev *device.Device)) {
	for _, limit := range []int64{0, 2 << 20, 256 << 10} {
		t.Run(fmt.Sprint("limit ", limit), func(t *testing.T) {
			rig.Both(t, func(t *testing.T, dev *device.Device) {
				require.NoError(t, dev.SetMemoryLimit(limit))
				test(t, dev)
				stats, err := dev.Memory()
				require.NoError(t, err)
				assert.Zero(t, stats.InUse)
			})
		})
	}
}

func numbersBelow(limit, n int) []int64 {
	random := rand.New(rand.NewPCG(uint64(limit), 1))
	s := make([]int64, n)
	for i := range s {
		s[i] = int64(random.IntN(limit))
	}
	return s
}

type record struct{ key, row int64 }

func byKey(a, b record) bool { return a.key < b.key }

func recordsOf(keys []int64) []record {
	records := make([]record, len(keys))
	for i, key := range keys {
		records[i] = record{key, int64(i)}
	}
	return records
}

func sortedStably(records []record) []record {
	return slices.SortedStableFunc(slices.Values(records), func(a, b record) int { return cmp.Compare(a.key, b.key) })
}

// same spares a failure the printing of long slices.
func same[T comparable](t *testing.T, want, got []T) {
	t.Helper()
	assert.True(t, slices.Equal(want, got), "the slices differ")
}

func TestSortsAgreeWithAStableSort(t *testing.T) {
	descending := slices.Sorted(slices.Values(numbersBelow(length, length)))
	slices.Reverse(descending)
	underLimits(t, func(t *testing.T, dev *device.Device) {
		for _, keys := range [][]int64{{}, {4}, numbersBelow(1, length), numbersBelow(50, length), numbersBelow(1<<60, length), descending} {
			records, want := recordsOf(keys), sortedStably(recordsOf(keys))
			sorted, values := slices.Clone(keys), slices.Clone(records)
			require.NoError(t, large.SortByKey(t.Context(), dev, sorted, values))
			same(t, want, values)
			require.NoError(t, large.MergeSort(t.Context(), dev, records, byKey))
			same(t, want, records)
			alone := slices.Clone(keys)
			require.NoError(t, large.Sort(t.Context(), dev, alone))
			same(t, slices.Sorted(slices.Values(keys)), alone)
			same(t, alone, sorted)
		}
	})
}

func TestSortOrdersFloatsAsCompareDoes(t *testing.T) {
	underLimits(t, func(t *testing.T, dev *device.Device) {
		var s []float64
		for _, i := range numbersBelow(5, length) {
			s = append(s, []float64{math.NaN(), 0, math.Copysign(0, -1), math.Inf(-1), 2}[i])
		}
		want := slices.SortedStableFunc(slices.Values(s), cmp.Compare)
		require.NoError(t, large.Sort(t.Context(), dev, s))
		assert.True(t, slices.EqualFunc(want, s, func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }))
	})
}

func TestAComparatorMayReadASpan(t *testing.T) {
	underLimits(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector[int64](t, dev, 2, 0, 1)
		defer v.Close()
		var ranks device.Span[int64] = v.Span() //nolint:staticcheck // The translator does not read rig.
		s := numbersBelow(3, length/2)
		want := slices.SortedFunc(slices.Values(s), func(a, b int64) int { return cmp.Compare((a+2)%3, (b+2)%3) })
		require.NoError(t, large.MergeSort(t.Context(), dev, s, func(a, b int64) bool { return ranks.At(int(a)) < ranks.At(int(b)) }))
		same(t, want, s)
	})
}

func TestASortThatStopsLeavesAPermutation(t *testing.T) {
	keys := numbersBelow(1000, length)
	want := sortedStably(recordsOf(keys))
	underLimits(t, func(t *testing.T, dev *device.Device) {
		stats, err := dev.Memory()
		require.NoError(t, err)
		for _, percent := range []int64{10, 45, 60, 85} {
			ctx, cancel := context.WithCancel(t.Context())
			sorted, values := slices.Clone(keys), recordsOf(keys)
			err := large.SortByKey(ctx, dev, sorted, values, large.WithProgress(func(done, total int64) {
				if done*100 >= percent*total {
					cancel()
				}
			}))
			cancel()
			if stats.Limit > 0 && (percent < 80 || err != nil) { // By the later report, the last chunks may be under way.
				assert.ErrorIs(t, err, context.Canceled)
			}
			assert.True(t, slices.EqualFunc(sorted, values, func(key int64, r record) bool { return key == r.key }))
			same(t, want, sortedStably(values))
		}

		// Only a merge compares these two, which are in different runs.
		records := recordsOf(keys)
		records[0].key, records[length-1].key = -1, -1
		want := sortedStably(records)
		assert.ErrorIs(t, large.MergeSort(t.Context(), dev, records, func(a, b record) bool {
			if a.key < 0 && b.key < 0 && a.row != b.row {
				panic("two negative keys")
			}
			return a.key < b.key
		}), ops.ErrPanic)
		same(t, want, sortedStably(records))

		err = large.MergeSort(t.Context(), dev, records, func(a, b record) bool { return (a.row*7+b.row)%3 == 0 })
		assert.True(t, err == nil || errors.Is(err, device.ErrComparator), "%v", err)
		same(t, want, slices.SortedFunc(slices.Values(records), func(a, b record) int { return cmp.Or(int(a.key-b.key), int(a.row-b.row)) }))
	})
}

func TestProgressGrowsToTheLength(t *testing.T) {
	underLimits(t, func(t *testing.T, dev *device.Device) {
		var reports []int64
		progress := large.WithProgress(func(done, total int64) {
			assert.EqualValues(t, length, total)
			reports = append(reports, done)
		})
		s := numbersBelow(length, length)
		for _, call := range []func() error{
			func() error { return large.Sort(t.Context(), dev, s, progress) },
			func() error { return large.Transform(t.Context(), dev, s, s, ops.Negate, progress) },
			func() error { _, _, err := large.GroupBy(t.Context(), dev, s, s, ops.Plus, progress); return err },
		} {
			reports = nil
			require.NoError(t, call())
			assert.IsIncreasing(t, reports)
			assert.EqualValues(t, length, reports[len(reports)-1])
		}
	})
}

func TestTheSpareCopyMayBeAFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs Linux")
	}
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		require.NoError(t, dev.SetMemoryLimit(1<<20))
		directory, s := t.TempDir(), numbersBelow(length, length)
		before := slices.Clone(s)
		assert.ErrorIs(t, large.Sort(t.Context(), dev, s, large.WithTempDir(filepath.Join(directory, "missing"))), os.ErrNotExist)
		same(t, before, s)
		require.NoError(t, large.Sort(t.Context(), dev, s, large.WithTempDir(directory)))
		same(t, slices.Sorted(slices.Values(before)), s)
		keys, _, err := large.GroupBy(t.Context(), dev, before, before, ops.Plus, large.WithTempDir(directory))
		require.NoError(t, err)
		assert.Len(t, keys, len(slices.Compact(s)))
		left, err := os.ReadDir(directory)
		require.NoError(t, err)
		assert.Empty(t, left)
	})
}

// affine is the function x*A + B. Composing such functions is associative, but not commutative.
type affine struct{ A, B uint32 }

func compose(f, g affine) affine { return affine{f.A * g.A, f.B*g.A + g.B} }
func affineOf(x int64) affine    { return affine{uint32(x) | 1, uint32(x >> 8)} }
func hasOddB(f affine) bool      { return f.B%2 == 1 }

func TestOnePassCallsAgreeWithLoops(t *testing.T) {
	underLimits(t, func(t *testing.T, dev *device.Device) {
		for _, n := range []int{0, 1, length} {
			src, mapped, sums, kept := numbersBelow(1<<40, n), []affine{}, []affine{}, []affine{}
			total := affine{1, 0}
			for _, x := range src {
				total = compose(total, affineOf(x))
				mapped, sums = append(mapped, affineOf(x)), append(sums, total)
				if hasOddB(total) {
					kept = append(kept, total)
				}
			}

			s := make([]affine, n)
			require.NoError(t, large.Transform(t.Context(), dev, s, src, affineOf))
			same(t, mapped, s)
			got, err := large.Reduce(t.Context(), dev, s, affine{3, 4}, compose)
			require.NoError(t, err)
			assert.Equal(t, compose(affine{3, 4}, total), got)
			require.NoError(t, large.InclusiveScan(t.Context(), dev, s, s, compose))
			same(t, sums, s)
			if short := make([]affine, len(kept)/2); n > 1 {
				count, err := large.Select(t.Context(), dev, short, s, hasOddB)
				assert.ErrorIs(t, err, device.ErrShortDestination)
				assert.Equal(t, len(kept), count)
				same(t, kept[:len(short)], short)
			}
			count, err := large.Select(t.Context(), dev, s, s, hasOddB)
			require.NoError(t, err)
			same(t, kept, s[:count])
		}
	})
}

func TestChunksComeInOrder(t *testing.T) {
	underLimits(t, func(t *testing.T, dev *device.Device) {
		src, dst, next := numbersBelow(100, length), make([]int64, length), 0
		require.NoError(t, large.Chunks(t.Context(), dev, dst, src, func(ex device.Executor, out, in *device.Vector[int64], offset int) error {
			assert.Equal(t, next, offset)
			next += in.Len()
			return errors.Join(algo.Transform2(ex, out, in, iter.Counting(int64(offset), in.Len()), ops.Plus), algo.Fill(ex, in, 0))
		}))
		assert.Equal(t, length, next)
		for i := range dst {
			dst[i] -= int64(i)
		}
		same(t, numbersBelow(100, length), dst)
		same(t, dst, src)

		failure := errors.New("a failure")
		assert.ErrorIs(t, large.Chunks(t.Context(), dev, nil, src, func(_ device.Executor, _, in *device.Vector[int64], offset int) error {
			if offset+in.Len() > length/2 {
				return failure
			}
			return nil
		}), failure)
	})
}

func TestGroupByAgreesWithAMap(t *testing.T) {
	underLimits(t, func(t *testing.T, dev *device.Device) {
		for _, distinct := range []int{1, 300, 1 << 40} {
			values, want, nans := numbersBelow(distinct, length/2), map[float64]int64{}, 0
			keys := make([]float64, len(values))
			for i, x := range values {
				keys[i] = math.Copysign(float64(x), float64(i%2-1))
				if i%5 == 0 {
					keys[i] = math.NaN()
					nans++
				} else {
					want[keys[i]] += x
				}
			}
			groups, totals, err := large.GroupBy(t.Context(), dev, keys, values, ops.Plus)
			require.NoError(t, err)
			require.Equal(t, len(want)+nans, len(groups))
			for i, key := range groups {
				if total, found := want[key]; !math.IsNaN(key) {
					require.True(t, found && total == totals[i], "key %v", key)
					delete(want, key)
				}
			}
			assert.Empty(t, want)
		}
	})
}

func TestBadArgumentsAreRefused(t *testing.T) {
	underLimits(t, func(t *testing.T, dev *device.Device) {
		ctx, s := t.Context(), numbersBelow(9, length)
		cancelled, cancel := context.WithCancel(ctx)
		cancel()
		_, _, groupErr := large.GroupBy(ctx, dev, s, s[1:], ops.Plus)
		_, _, stringsErr := large.GroupBy(ctx, dev, make([]string, length), s, ops.Plus)
		for want, got := range map[error][]error{
			device.ErrArgument: {
				large.Sort(ctx, nil, s), large.MergeSort(ctx, dev, s, nil), large.Transform[int64, int64](ctx, dev, s, s, nil),
				large.Chunks[int64, int64](ctx, dev, s, s, nil), large.InclusiveScan(ctx, dev, s[:0], s[:0], nil),
			},
			device.ErrLength:   {large.SortByKey(ctx, dev, s, []bool{true}), large.Transform(ctx, dev, s[:1], s, ops.Negate), groupErr},
			device.ErrAliasing: {large.SortByKey(ctx, dev, s, s), large.InclusiveScan(ctx, dev, s[1:], s[:length-1], ops.Plus)},
			device.ErrElementType: {
				large.MergeSort(ctx, dev, []string{"b", "a"}, func(a, b string) bool { return a < b }),
				large.SortByKey(ctx, dev, s, make([]*int, length)), stringsErr,
			},
			context.Canceled: {large.Sort(cancelled, dev, s)},
		} {
			for i, err := range got {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		same(t, numbersBelow(9, length), s)
	})
}
