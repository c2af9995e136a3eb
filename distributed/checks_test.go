package distributed

import (
	"cmp"
	"embed"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file has the checks that every rank makes, whether Local or a launcher has started it. Each rank works out the whole
// input and result in plain Go, and compares its own part.

//go:embed *_test.go
var testSource embed.FS

func init() { ops.Register(testSource) }

func checkEverything(t *testing.T, c *Comm) {
	for _, lengths := range divisions(c.Size()) {
		for _, distinct := range []int{1, 7, 1 << 40} {
			checkSorts(t, c, lengths, distinct)
			checkMoves(t, c, lengths, distinct)
		}
		checkScans(t, c, lengths)
	}
	checkFailures(t, c)
}

// divisions returns the lengths of the parts: all empty, even, all on the last rank, and uneven with some empty.
func divisions(ranks int) [][]int {
	last, uneven := make([]int, ranks), make([]int, ranks)
	last[ranks-1] = 5000
	for rank := range uneven {
		uneven[rank] = []int{1, 20_011, 0, 333}[rank%4]
	}
	return [][]int{make([]int, ranks), slices.Repeat([]int{3000}, ranks), last, uneven}
}

type record struct{ key, row int64 }

func byKey(a, b record) bool { return a.key < b.key }

func recordsOf(n, distinct int) []record {
	random, records := rand.New(rand.NewPCG(uint64(n), 1)), make([]record, n)
	for i := range records {
		records[i] = record{int64(random.IntN(distinct)), int64(i)}
	}
	return records
}

func each[T, U any](s []T, f func(T) U) []U {
	results := make([]U, len(s))
	for i, x := range s {
		results[i] = f(x)
	}
	return results
}

func keyOf(r record) int64 { return r.key }

func partOf[T any](c *Comm, lengths []int, all []T) []T {
	own := adjacent(lengths)[c.Rank()]
	return all[own.lo:own.hi]
}

// holds checks a vector, and closes it.
func holds[T comparable](t *testing.T, want []T, v *device.Vector[T]) {
	t.Helper()
	assert.True(t, slices.Equal(want, rig.Read(t, v)), "the elements differ")
	assert.NoError(t, v.Close())
}

func checkSorts(t *testing.T, c *Comm, lengths []int, distinct int) {
	all := recordsOf(totalOf(lengths), distinct)
	own := partOf(c, lengths, all)
	want := partOf(c, lengths, slices.SortedStableFunc(slices.Values(all), func(a, b record) int { return cmp.Compare(a.key, b.key) }))

	keys, before := rig.Vector(t, c.Device(), each(own, keyOf)...), c.traffic
	require.NoError(t, Sort(c, keys))
	holds(t, each(want, keyOf), keys)
	assert.LessOrEqual(t, c.traffic.exchanges-before.exchanges, 1)
	assert.LessOrEqual(t, c.traffic.rounds-before.rounds, 16)

	keys, values := rig.Vector(t, c.Device(), each(own, keyOf)...), rig.Vector(t, c.Device(), own...)
	require.NoError(t, SortByKey(c, keys, values))
	holds(t, each(want, keyOf), keys)
	holds(t, want, values)

	values = rig.Vector(t, c.Device(), own...)
	require.NoError(t, MergeSort(c, values, byKey))
	holds(t, want, values)
}

// affine is the function x*A + B. Composing such functions is associative, but not commutative.
type affine struct{ A, B uint32 }

func compose(f, g affine) affine { return affine{f.A * g.A, f.B*g.A + g.B} }

func checkScans(t *testing.T, c *Comm, lengths []int) {
	all := each(recordsOf(totalOf(lengths), 1<<40), func(r record) affine { return affine{uint32(r.key) | 1, uint32(r.key >> 8)} })
	init, total := affine{3, 4}, affine{1, 0}
	var inclusive, exclusive []affine
	for _, f := range all {
		exclusive = append(exclusive, compose(init, total))
		total = compose(total, f)
		inclusive = append(inclusive, total)
	}

	src, dst := rig.Vector(t, c.Device(), partOf(c, lengths, all)...), rig.Zeros[affine](t, c.Device(), lengths[c.Rank()])
	got, err := Reduce(c, src, init, compose)
	require.NoError(t, err)
	assert.Equal(t, compose(init, total), got)
	require.NoError(t, ExclusiveScan(c, dst, src, init, compose))
	holds(t, partOf(c, lengths, exclusive), dst)
	require.NoError(t, InclusiveScan(c, src, src, compose))
	holds(t, partOf(c, lengths, inclusive), src)
}

// signedKey has padding, a zero of either sign and sometimes a NaN.
type signedKey struct {
	low  uint8
	zero float64
	high int64
}

func signedKeyOf(r record) signedKey {
	zero := math.Copysign(0, float64(r.row%2-1))
	if r.row%100 == 99 {
		zero = math.NaN()
	}
	return signedKey{uint8(r.key), zero, r.key >> 8}
}

func rowOf(r record) int64 { return r.row }

func checkMoves(t *testing.T, c *Comm, lengths []int, distinct int) {
	all, size := recordsOf(totalOf(lengths), distinct), c.Size()
	src := rig.Vector(t, c.Device(), partOf(c, lengths, all)...)
	defer src.Close()

	v, err := AllGather(c, src)
	require.NoError(t, err)
	holds(t, all, v)
	v, err = Broadcast(c, src, size-1)
	require.NoError(t, err)
	holds(t, all[len(all)-lengths[size-1]:], v)
	v, err = Redistribute(c, src, func(r record) int { return int(r.key) % size })
	require.NoError(t, err)
	holds(t, slices.DeleteFunc(slices.Clone(all), func(r record) bool { return int(r.key)%size != c.Rank() }), v)

	want := map[signedKey]int64{}
	for _, r := range all {
		want[signedKeyOf(r)] += r.row
	}
	keys, totals, err := GroupBy(c, iter.Map(src, signedKeyOf), iter.Map(src, rowOf), ops.Plus)
	require.NoError(t, err)
	defer keys.Close()
	defer totals.Close()
	groups, err := Reduce(c, iter.Constant(1, keys.Len()), 0, ops.Plus)
	require.NoError(t, err)
	assert.Equal(t, len(want), groups)
	sums, wrong := rig.Read(t, totals), 0
	for i, key := range rig.Read(t, keys) {
		if !math.IsNaN(key.zero) && want[key] != sums[i] {
			wrong++
		}
	}
	assert.Zero(t, wrong)
}

func errorOf[T any](_ T, err error) error { return err }

// checkFailures has the last rank go wrong in each way. Every rank must hear of it, and then be able to go on.
func checkFailures(t *testing.T, c *Comm) {
	dev, culprit := c.Device(), c.Size()-1
	isCulprit := c.Rank() == culprit
	fails := func(kind, err error) {
		t.Helper()
		assert.ErrorIs(t, err, kind)
		assert.ErrorContains(t, err, fmt.Sprint("rank ", culprit))
	}
	choose := func(bad, good int) int { return map[bool]int{true: bad, false: good}[isCulprit] }

	v, values := rig.Vector(t, dev, 3, 2, 1), rig.Zeros[int](t, dev, choose(2, 3))
	defer values.Close()
	fails(device.ErrLength, SortByKey(c, v, values))
	fails(device.ErrLength, InclusiveScan(c, v, values, ops.Plus))
	fails(device.ErrArgument, MergeSort(c, v, []func(a, b int) bool{nil, ops.Less[int]}[choose(0, 1)]))
	fails(device.ErrArgument, Sort(c, []*device.Vector[int]{nil, v}[choose(0, 1)]))
	divisor, target := choose(0, 1), choose(c.Size(), 0)
	divide := func(x int) int { return x / divisor }
	fails(ops.ErrPanic, errorOf(Reduce(c, iter.Map(v, divide), 0, ops.Plus)))
	fails(ops.ErrPanic, errorOf(AllGather(c, iter.Map(v, divide))))
	fails(device.ErrOutOfRange, errorOf(Redistribute(c, v, func(int) int { return target })))
	assert.ErrorIs(t, errorOf(Broadcast(c, v, -1)), device.ErrOutOfRange)
	if c.Size() > 1 {
		fails(device.ErrArgument, errorOf(Broadcast(c, v, choose(1, 0))))
		if isCulprit {
			fails(device.ErrArgument, errorOf(AllGather(c, v)))
			fails(device.ErrArgument, Sort(c, device.Reinterpret[float64](v)))
		} else {
			fails(device.ErrArgument, Sort(c, v))
			fails(device.ErrArgument, Sort(c, v))
		}
	}
	holds(t, []int{3, 2, 1}, v)

	long, err := algo.Collect(dev, iter.Shuffle(100_000, 1))
	require.NoError(t, err)
	defer long.Close()
	require.NoError(t, dev.SetMemoryLimit(int64(choose(1_000_000, 0))))
	fails(device.ErrOutOfMemory, Sort(c, device.Reinterpret[float64](long))) // The CPU may sort integers in place.
	fails(device.ErrOutOfMemory, errorOf(AllGather(c, long)))
	require.NoError(t, dev.SetMemoryLimit(0))

	if err := MergeSort(c, long, func(a, b int) bool { return (a*7+b)%3 == 0 }); err != nil {
		assert.ErrorIs(t, err, device.ErrComparator)
	}
	require.NoError(t, algo.Copy(dev, long, iter.Shuffle(100_000, 1)))
	fails(ops.ErrPanic, MergeSort(c, long, func(a, b int) bool { return a/divisor < b }))
}
