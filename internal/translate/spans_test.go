package translate_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/internal/translate"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func loopOn[T any](dev *device.Device, data []T, n int, body func(device.Span[T], int)) ([]T, error) {
	v, err := device.FromSlice(dev, data)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	if err := algo.For(dev, n, ops.BindFor(v.Span(), body)); err != nil {
		return nil, err
	}
	if err := dev.Sync(); err != nil {
		return nil, err
	}
	return v.ToSlice()
}

// loops runs body over a Span of data on the CPU, as its translation on the host, and on a GPU.
func loops[T any](t *testing.T, data []T, n int, body func(device.Span[T], int), check func(*testing.T, []T, error)) {
	t.Run("cpu", func(t *testing.T) {
		got, err := loopOn(rig.CPU(t), data, n, body)
		check(t, got, err)
	})
	t.Run("nvrtc", func(t *testing.T) { compile(t, ops.BindFor(device.Span[T]{}, body)) })
	t.Run("host", func(t *testing.T) {
		trial.NeedHost(t)
		got, err := trial.LoopOnHost(data, n, body)
		check(t, got, err)
	})
	t.Run("gpu", func(t *testing.T) {
		got, err := loopOn(rig.GPU(t, force.Paths{}), data, n, body)
		check(t, got, err)
	})
}

// The first elements of the Span that contend works on. The rest are its input.
const (
	sumAt = iota
	minAt
	maxAt
	swappedAt
	ticketAt
	ticketSumAt
	inputAt
)

func contend[T device.Atomic](s device.Span[T], i int) {
	x := s.At(inputAt + i)
	device.AtomicAdd(s, sumAt, x)
	device.AtomicMin(s, minAt, x)
	device.AtomicMax(s, maxAt, x)
	for old := T(0); i%16 == 0; {
		seen := device.AtomicCompareAndSwap(s, swappedAt, old, old+2)
		if seen == old {
			break
		}
		old = seen
	}
	device.AtomicAdd(s, ticketSumAt, device.AtomicAdd(s, ticketAt, 1))
}

func testAtomics[T device.Atomic](t *testing.T) {
	const n = 4096 // Sums of this many small integers are exact in a float32.
	data := make([]T, inputAt+n)
	want := []T{swappedAt: n / 16 * 2, ticketAt: n, ticketSumAt: n * (n - 1) / 2}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		x := T(random.IntN(2000)) - 900
		data[inputAt+i] = x
		want[sumAt] += x
		want[minAt] = min(want[minAt], x)
		want[maxAt] = max(want[maxAt], x)
	}
	loops(t, data, n, contend[T], func(t *testing.T, got []T, err error) {
		require.NoError(t, err)
		assert.Equal(t, want, got[:inputAt])
	})
}

func TestAtomics(t *testing.T) {
	t.Run("int32", testAtomics[int32])
	t.Run("uint32", testAtomics[uint32])
	t.Run("int", testAtomics[int])
	t.Run("uint64", testAtomics[uint64])
	t.Run("float32", testAtomics[float32])
	t.Run("float64", testAtomics[float64])
}

func exchange[T int32 | uint64](s device.Span[T], i int) {
	const or, and, swapped, sum, stored, loaded = 0, 1, 2, 3, 4, 5
	bit := T(1) << (i % 31)
	device.AtomicOr(s, or, bit)
	device.AtomicAnd(s, and, ^bit)
	device.AtomicAdd(s, sum, device.AtomicSwap(s, swapped, T(i))) // Each value comes out once, but for the last.
	device.AtomicStore(s, stored, 7)
	device.AtomicMin(s, loaded, device.AtomicLoad(s, stored))
}

func testExchanges[T int32 | uint64](t *testing.T) {
	const n = 1000
	loops(t, []T{0, ^T(0), 0, 0, 1, 9}, n, exchange[T], func(t *testing.T, got []T, err error) {
		require.NoError(t, err)
		assert.Equal(t, []T{1<<31 - 1, ^T(1<<31 - 1), got[2], n*(n-1)/2 - got[2], 7, 7}, got)
	})
}

func TestAtomicExchanges(t *testing.T) {
	t.Run("int32", testExchanges[int32])
	t.Run("uint64", testExchanges[uint64])
	floats := func(s device.Span[float64], _ int) {
		device.AtomicStore(s, 1, device.AtomicSwap(s, 0, 2.5)+device.AtomicLoad(s, 2))
	}
	loops(t, []float64{1.5, 0, 4}, 1, floats, func(t *testing.T, got []float64, err error) {
		require.NoError(t, err)
		assert.Equal(t, []float64{2.5, 5.5, 4}, got)
	})
}

func TestAtomicsOnSpecialFloats(t *testing.T) {
	const tiny = math.SmallestNonzeroFloat32
	nan, minusZero := float32(math.NaN()), float32(math.Copysign(0, -1))
	body := func(s device.Span[float32], _ int) {
		nan, minusZero := float32(math.NaN()), float32(math.Copysign(0, -1))
		device.AtomicAdd(s, 0, tiny)
		device.AtomicMin(s, 1, minusZero)
		device.AtomicMax(s, 2, 0)
		device.AtomicMin(s, 3, nan)
		device.AtomicMax(s, 4, 1)
		device.AtomicCompareAndSwap(s, 5, minusZero, 1)
	}
	loops(t, []float32{0, 0, minusZero, 1, nan, 0}, 100, body, func(t *testing.T, got []float32, err error) {
		require.NoError(t, err)
		assert.True(t, trial.Same([6]float32{100 * tiny, minusZero, 0, nan, nan, 0}, [6]float32(got)), "got %v", got)
	})
}

func TestSetAndAt(t *testing.T) {
	swap := func(s device.Span[[3]int8], i int) {
		a, b := s.At(i), s.At(s.Len()-1-i)
		s.Set(i, b)
		s.Set(s.Len()-1-i, a)
	}
	loops(t, [][3]int8{{1}, {2, 3}, {4}, {5, 6, 7}}, 2, swap, func(t *testing.T, got [][3]int8, err error) {
		require.NoError(t, err)
		assert.Equal(t, [][3]int8{{5, 6, 7}, {4}, {2, 3}, {1}}, got)
	})
}

func TestSpansCheckTheirBounds(t *testing.T) {
	for name, body := range map[string]func(device.Span[int32], int){
		"At":     func(s device.Span[int32], i int) { s.At(i - 1) },
		"Set":    func(s device.Span[int32], i int) { s.Set(i<<32, 1) },
		"atomic": func(s device.Span[int32], i int) { device.AtomicAdd(s, i+1, 1) },
	} {
		t.Run(name, func(t *testing.T) {
			loops(t, make([]int32, 2), 2, body, func(t *testing.T, _ []int32, err error) {
				assert.ErrorIs(t, err, ops.ErrPanic)
				first := lineOf(t, "spans_test.go", "s.At(i - 1)")
				assert.Regexp(t, fmt.Sprintf(`spans_test\.go:(%d|%d|%d): `, first, first+1, first+2), err)
				assert.ErrorContains(t, err, "index out of range")
			})
		})
	}
}

func TestCapturedSpansSortIndices(t *testing.T) { rig.Both(t, argsort) }

func argsort(t *testing.T, dev *device.Device) {
	keys, err := device.FromSlice(dev, []float32{3, 1, 2, 1})
	require.NoError(t, err)
	order, err := device.FromSlice(dev, []int{0, 1, 2, 3})
	require.NoError(t, err)
	span := keys.Span()
	less := func(i, j int) bool { return span.At(i) < span.At(j) }
	require.NoError(t, ops.Check(less))
	require.NoError(t, algo.MergeSort(dev, order, less))
	got, err := order.ToSlice()
	require.NoError(t, err)
	assert.Equal(t, []int{1, 3, 2, 0}, got)

	sorted, err := device.New[float32](dev, 4)
	require.NoError(t, err)
	require.NoError(t, algo.Transform(dev, sorted, iter.Map(order, span.At), ops.Negate))
	values, err := sorted.ToSlice()
	require.NoError(t, err)
	assert.Equal(t, []float32{-1, -1, -2, -3}, values)
}

func setThrough(s device.Span[int], i int) { s.Set(i, 0) }

func TestWhichSpansAreWritten(t *testing.T) {
	v, err := device.New[int](rig.CPU(t), 3)
	require.NoError(t, err)
	// Their lengths tell them apart.
	one, two, three := v.Slice(0, 1).Span(), v.Slice(0, 2).Span(), v.Span()
	type pair struct{ in, out device.Span[int] }
	read := func(i int) int { return one.At(i) + 1 }
	get := func(s device.Span[int], i int) int { return s.At(i) }
	put := setThrough
	name := "no GPU can hold this"

	for description, c := range map[string]struct {
		f             any
		read, written []int
	}{
		"none":            {ops.Negate[int], nil, nil},
		"captured":        {func(i int) { two.Set(i, one.At(i)+three.Len()) }, []int{1, 3}, []int{2}},
		"fields":          {ops.BindFor(pair{one, two}, func(p pair, i int) { device.AtomicAdd(p.out, i, p.in.At(i)) }), []int{1}, []int{2}},
		"an array":        {ops.Bind([2]device.Span[int]{one, two}, func(s [2]device.Span[int], i int) int { return s[i].At(0) }), []int{1, 2}, nil},
		"passed on":       {func(i int) { setThrough(three, read(i)) }, []int{1}, []int{3}},
		"copied":          {func(i int) { s := two; s.Set(i, 0) }, nil, []int{2}},
		"never written":   {func(i int) int { s := two; return s.At(i) }, []int{2}, nil},
		"sliced":          {func(i int) { s := one.Slice(0, i); two.Slice(i, 2).Set(0, s.At(0)) }, []int{1}, []int{2}},
		"loaded":          {func(i int) { device.AtomicStore(two, i, device.AtomicLoad(one, i)) }, []int{1}, []int{2}},
		"method value":    {three.Set, nil, []int{3}},
		"untranslatable":  {ops.BindFor(two, func(s device.Span[int], i int) { setThrough(s, i+len(name)) }), nil, []int{2}},
		"beside a string": {func(i int) { three.Set(len(name), one.At(i)) }, []int{1}, []int{3}},

		"through a helper":  {func(i int) { two.Set(i, getThrough(one, i)) }, []int{1}, []int{2}},
		"one of two":        {func(i int) { moveOne(two, one, i) }, []int{1}, []int{2}},
		"a captured helper": {func(i int) { put(two, get(one, i)) }, []int{1}, []int{2}},
		"a local helper": {func(i int) {
			at := func(s device.Span[int]) int { return s.At(i) }
			two.Set(i, at(one))
		}, []int{1}, []int{2}},
		"a helper as an argument": {func(i int) { two.Set(i, applyTo(getThrough, one)) }, []int{1}, []int{2}},
		"a writer as an argument": {func(i int) { _ = applyTo(bump, two) + one.At(i) }, []int{1}, []int{2}},
		"a method":                {spanPair{one, two}.move, []int{1}, []int{2}},
		"a literal":               {func(i int) { spanPair{to: two, from: one}.move(i) }, []int{1}, []int{2}},
		"a pointer": {func(i int) {
			var p spanPair
			p.from, p.to = one, two
			(&p).move(i)
		}, []int{1}, []int{2}},
		"returned": {func(i int) {
			p, q := swappedSpans(two, one)
			q.Set(i, p.At(i)+spanPair{three, q}.source().Len())
		}, []int{1, 3}, []int{2}},
		"variadic":            {func(i int) { three.Set(i, sumOfAll(i, one, two)) }, []int{1, 2}, []int{3}},
		"reassigned":          {func(i int) { s := one; s.Set(i, 0); s = two; three.At(s.Len()) }, []int{3}, []int{1, 2}},
		"stored by a pointer": {func(i int) { var p spanPair; q := &p; q.to = two; p.move(i) }, nil, []int{2}},
		"stored by a helper":  {func(i int) { var p spanPair; p.aim(two); p.move(i) }, nil, []int{2}},
		"from a literal":      {func(i int) { func() device.Span[int] { return two }().Set(i, 0) }, nil, []int{2}},
		"in an interface":     {func(i int) { any(two).(device.Span[int]).Set(i, getThrough(one, i)) }, []int{1}, []int{2}},
		"recursive":           {func(i int) { setDeep(two, i) }, nil, []int{2}},
	} {
		var read, written []int
		for _, use := range translate.Spans(c.f) {
			if use.Written {
				written = append(written, use.Len)
			} else {
				read = append(read, use.Len)
			}
		}
		slices.Sort(read)
		slices.Sort(written)
		assert.Equal(t, c.read, read, description)
		assert.Equal(t, c.written, written, description)
	}
}

func getThrough(s device.Span[int], i int) int { return s.At(i) }
func bump(s device.Span[int], i int) int       { return device.AtomicAdd(s, i, 1) }

func moveOne[T any](to, from device.Span[T], i int) { to.Set(i, from.At(i)) }

func applyTo(f func(device.Span[int], int) int, s device.Span[int]) int { return f(s, 0) }

func swappedSpans(a, b device.Span[int]) (first, second device.Span[int]) {
	first = b
	return first, a
}

func sumOfAll(i int, spans ...device.Span[int]) (sum int) {
	for _, s := range spans {
		sum += s.At(i)
	}
	return sum
}

func setDeep(s device.Span[int], depth int) {
	if depth > 0 {
		setDeep(s, depth-1)
	}
	s.Set(0, 1)
}

type spanPair struct{ from, to device.Span[int] }

func (p spanPair) move(i int)               { p.to.Set(i, getThrough(p.source(), i)) }
func (p spanPair) source() device.Span[int] { return p.from }
func (p *spanPair) aim(to device.Span[int]) { p.to = to }

func plusFirst[T ~int](s device.Span[T]) func(T) T {
	return func(x T) T { return ops.Plus(x, s.At(0)) }
}
func atOf[T any](s device.Span[T]) func(int) T     { return s.At }
func lookUpIn[T any](s device.Span[T]) func(int) T { return ops.Bind(s, elementAt[T]) }
func elementAt[T any](s device.Span[T], i int) T   { return s.At(i) }
func applyOnce(f func(int) int, i int) int         { return f(i) }
func applyThrough(f *func(int) int, i int) int     { return (*f)(i) }

// The method value is made when the program starts, and might be mistaken for a closure that captures nothing.
var (
	globalPair   spanPair
	globalMethod = (&globalPair).aim
)

// Spans decides without source that some operators hold no Span. It must not decide so for any of these.
func TestSpansAreFoundHoweverTheyAreHeld(t *testing.T) {
	v, err := device.New[int](rig.CPU(t), 3)
	require.NoError(t, err)
	span := v.Span()
	held := ops.Negate[int]
	throughPointer := ops.Bind(&held, applyThrough)
	for _, f := range []any{ops.Bind(ops.Negate[int], applyOnce), throughPointer} {
		assert.Empty(t, translate.Spans(f))
		assert.NoError(t, ops.Check(f), "what was learnt without source does not stand in for a translation")
		assert.Empty(t, translate.Spans(f))
	}

	held = span.At
	for name, f := range map[string]any{
		"a literal in generic code":      plusFirst(span),
		"a method value in generic code": atOf(span),
		"bound in generic code":          lookUpIn(span),
		"in a bound operator":            ops.Bind(span.At, applyOnce),
		"in a twice bound operator":      ops.Bind(lookUpIn(span), applyOnce),
		"behind a pointer that changed":  throughPointer,
	} {
		assert.Len(t, translate.Spans(f), 1, name)
	}
	assert.Len(t, translate.Spans(globalMethod), 2)
}
