package device_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/standin"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// distinctAbove is a query in which each call's length is the answer of the one before.
func distinctAbove(ex device.Executor, values *device.Vector[uint8], least uint8) (int, error) {
	kept, err := device.New[uint8](ex, values.Len())
	if err != nil {
		return 0, err
	}
	defer kept.Close()
	n, err := algo.Select(ex, kept, values, func(x uint8) bool { return x >= least })
	if err != nil {
		return 0, err
	}
	if err := algo.Sort(ex, kept.Slice(0, n)); err != nil {
		return 0, err
	}
	return algo.Unique(ex, kept, kept.Slice(0, n), ops.Equal)
}

func ExampleDevice_Precompile() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	sample, _ := device.FromSlice(dev, []uint8{3, 1, 3, 2})

	err := dev.Precompile(func(ex device.Executor) error {
		n, err := distinctAbove(ex, sample, 2)
		fmt.Println(n)
		return err
	})
	fmt.Println(err) // From now on the query compiles nothing, whatever its input.
	// Output:
	// 2
	// <nil>
}

func TestAPrecompiledQueryCompilesNothing(t *testing.T) {
	dev := rig.GPU(t, force.Paths{})
	values := make([]uint8, 5<<20)
	for i := range values {
		values[i] = uint8(i)
	}
	v := rig.Vector(t, dev, values...)
	require.NoError(t, dev.Precompile(func(ex device.Executor) error { return errorOf(distinctAbove(ex, v.Slice(0, 3), 200)) }))

	log := logged(t)
	for _, n := range []int{0, 1, 256, 3000, 70_000, 1 << 20, len(values)} {
		for _, least := range []int{0, 128, 255} {
			got, err := distinctAbove(dev, v.Slice(0, n), uint8(least))
			require.NoError(t, err)
			assert.Equal(t, max(0, min(n, 256)-least), got)
		}
	}
	assert.NotContains(t, log.String(), "a kernel")
}

func isOdd[T ops.Number](x T) bool { return int(x)%2 != 0 }

func ignore(_, _ int) {}

func lessFirst(a, b [30]uint64) bool { return a[0] < b[0] }

func later(_, b [30]uint64) [30]uint64 { return b }

// everyCall calls each family on vectors of n elements, and of m where it has a second length.
func everyCall[T ops.Number](ex device.Executor, n, m int) error {
	var failures []error
	note := func(errs ...error) { failures = append(failures, errs...) }
	numbers := func(n int) *device.Vector[T] { return must(device.New[T](ex, n)) }
	ints := func(n int) *device.Vector[int] { return must(device.New[int](ex, n)) }
	a, b, short, both, offsets := numbers(n), numbers(n), numbers(m), numbers(n+m), ints(m+1)
	wide, wides, indices := must(device.New[[30]uint64](ex, n)), must(device.New[[30]uint64](ex, m)), ints(n)
	less, plus := ops.Less[T], ops.Plus[T]

	note(algo.Transform(ex, a, iter.Reverse(b), ops.Negate), algo.Copy(ex, a, b), algo.Fill(ex, a, 1), algo.Fill(ex, wide, [30]uint64{}),
		algo.For(ex, n, func(int) {}), algo.For2D(ex, n, min(m, 9), ignore), algo.ForEachInSegments(ex, offsets, ignore),
		algo.Gather(ex, a, short, indices), algo.CopyRanges(ex, short, both, indices, indices, indices),
		errorOf(algo.RunLengthDecode(ex, short, a, indices)), algo.AdjacentDifference(ex, a, a, ops.Minus),
		errorOf(algo.Find(ex, a, isOdd)), errorOf(algo.IsSorted(ex, a, less)), errorOf(algo.Equal(ex, a, short)))
	note(errorOf(algo.Reduce(ex, a, 0, plus)), errorOf(algo.ArgMin(ex, a, less)), errorOf(algo.Reduce(ex, wide, [30]uint64{}, later)),
		algo.SegmentedReduce(ex, short, a, offsets, 0, plus), algo.SegmentedReduce(ex, wides, wide, offsets, [30]uint64{}, later),
		algo.InclusiveScan(ex, a, a, plus), algo.InclusiveScan(ex, wide, wide, later), algo.ExclusiveScanByKey(ex, a, b, a, 0, ops.Equal, plus),
		errorOf(algo.Select(ex, a, a.Slice(0, min(n, m)), isOdd)), errorOf(algo.Partition(ex, a, b, isOdd)),
		errorOf(algo.RunLengthEncode(ex, b, indices, a)), errorOf(algo.ReduceByKey(ex, short, wides, a, wide, ops.Equal, later)))
	note(algo.MergeSort(ex, a, less), algo.MergeSort(ex, wide, lessFirst), algo.MergeSortByKey(ex, a, indices, less),
		algo.Sort(ex, a), algo.SortByKey(ex, a, indices), algo.RadixSortByKey(ex, a, wide),
		algo.SegmentedSort(ex, a, offsets, less), algo.TopK(ex, b.Slice(0, min(n, m)), a, less),
		algo.Merge(ex, both, a, short, less), errorOf(algo.SetUnion(ex, b, a, short, less)), algo.LowerBound(ex, indices, short, a, less))
	note(algo.SegmentedInclusiveScan(ex, a, a, offsets, plus), algo.SegmentedInclusiveScan(ex, wide, wide, offsets, later),
		algo.SegmentedTopK(ex, short, a, offsets, 1, less), algo.SortBy(ex, a, ops.Negate), algo.ArgSort(ex, indices, a),
		algo.ReduceByIndex(ex, short, indices, a, plus), algo.SelectInto(ex, short, offsets.Slice(0, 1), a, isOdd), algo.Reverse(ex, a))
	bins := min(m, 1<<20)
	note(algo.HistogramEven(ex, offsets.Slice(0, bins), a, 0, 100), algo.HistogramRange(ex, offsets.Slice(0, bins), a, numbers(bins+1)))
	if n > 0 {
		note(algo.CopyBatched(ex, []*device.Vector[T]{a}, []*device.Vector[T]{b}))
	}
	return errors.Join(failures...)
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func precompilesEveryCall[T ops.Number](t *testing.T) {
	dev, log := rig.GPU(t, force.Paths{}), logged(t)
	require.NoError(t, dev.Precompile(func(ex device.Executor) error { return everyCall[T](ex, 3, 3) }))
	require.Greater(t, compilations(log.String()), 100)

	log.Reset()
	random := rand.New(rand.NewPCG(1, 2))
	length := func() int { return int(random.Int64N(1 << random.IntN(34))) }
	for range 300 {
		n, m := length(), length()
		require.NoError(t, dev.Warm(func(ex device.Executor) error { return everyCall[T](ex, n, m) }))
		require.Empty(t, log.String(), "at lengths %d and %d", n, m)
	}
}

// The stand-in compiles at no cost.
func TestPrecompileCoversEveryLength(t *testing.T) {
	libraries := standin.Build(t)
	libraries.Run(t, "int32", precompilesEveryCall[int32])
	libraries.Run(t, "float64", precompilesEveryCall[float64])
}

func TestPrecompileReturnsFailures(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		var made *device.Vector[int]
		err := dev.Precompile(func(ex device.Executor) error {
			made = rig.Vector(t, ex, 0, 1)
			return algo.Transform(ex, made.Slice(0, 1), made.Slice(0, 1), reciprocal)
		})
		assert.ErrorIs(t, err, ops.ErrPanic)
		assert.Equal(t, []int{1}, rig.Read(t, made.Slice(1, 2)), "its vectors are real, and outlast it")
		assert.ErrorIs(t, dev.Precompile(nil), device.ErrArgument)
	})
}
