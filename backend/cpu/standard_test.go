package cpu

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/vectorfold"
	"github.com/warpvec/warpvec/ops"
)

// agree checks that each operator has a loop, and that the loop gives its bits on every pair of values.
func agree[T, U any](t *testing.T, values []T, operators ...func(T, T) U) {
	t.Helper()
	for i, f := range operators {
		var as, bs []T
		var want []U
		for _, a := range values {
			for _, b := range values {
				as, bs, want = append(as, a), append(bs, b), append(want, f(a, b))
			}
		}
		loop := standardLoop[T, T, U](f)
		require.NotNil(t, loop, "operator %d", i)
		got := make([]U, len(want))
		loop(got, as, bs)
		require.Equal(t, memory.Bytes(want), memory.Bytes(got), "operator %d", i)
	}
}

func TestStandardLoopsAgreeWithTheirOperators(t *testing.T) {
	type celsius int8
	small, large := []celsius{-128, -3, 0, 5, 127}, []uint64{0, 6, 1 << 63, math.MaxUint64}
	floats := []float32{0, float32(math.Copysign(0, -1)), -2.5, 3, float32(math.Inf(1)), float32(math.NaN())}

	agree(t, small, ops.Plus[celsius], ops.Minus[celsius], ops.Multiplies[celsius], ops.Min[celsius], ops.Max[celsius])
	agree(t, large, ops.BitAnd[uint64], ops.BitOr[uint64], ops.BitXor[uint64], ops.Max[uint64])
	agree(t, floats[:5], ops.Plus[float32], ops.Divides[float32], ops.Min[float32], ops.Max[float32])
	agree(t, floats, ops.Less[float32], ops.Greater[float32], ops.Equal[float32])

	negated := make([]celsius, len(small))
	standardLoop[celsius, celsius, celsius](ops.Negate[celsius])(negated, small, small)
	require.Equal(t, []celsius{-128, 3, 0, -5, -127}, negated)
}

// Plus has the name of a standard operator, but is not one.
func Plus[T int](a, b T) T { return a - b }

func TestOtherFunctionsHaveNoLoop(t *testing.T) {
	require.Nil(t, standardLoop[int, int, int](Plus[int]))
	require.Nil(t, standardLoop[int, int, int](ops.Bind(1, ops.Plus[int])))
	require.Nil(t, standardLoop[int, int, int](ops.Divides[int]))
	require.Nil(t, standardLoop[complex64, complex64, complex64](ops.Plus[complex64]))
}

func namesInGenericCode[T ops.Number]() []string {
	own := func(a, b T) T { return ops.Plus(a, b) + 1 }
	return []string{standardName(ops.Plus[T]), standardName(ops.Max[T]), standardName(own)}
}

func TestOperatorsAreRecognizedInGenericCode(t *testing.T) {
	require.Equal(t, []string{"Plus", "Max", ""}, namesInGenericCode[float32]())
}

// combinesAlike checks that each operator has loops, and that they agree with those that call it.
func combinesAlike[T any](t *testing.T, values []T, operators ...func(T, T) T) {
	t.Helper()
	heads := make(flags, len(values))
	heads[3], heads[4], heads[20] = 1, 1, 1
	for i, op := range operators {
		standard, ok := standardLoops(op)
		require.True(t, ok, "operator %d", i)
		for n := 1; n <= len(values); n++ {
			results := func(l loops[T]) []T {
				out := make([]T, 1+3*n)
				l.fold(out, values[:n])
				l.scan(out[1:], values[:n], nil)
				l.scan(out[1+n:], values[:n], heads)
				l.prepend(out[1+2*n:], values[:n], values[5:])
				return out
			}
			require.Equal(t, results(newCombiner(func(a, b T) T { return op(a, b) }).loops), results(standard), "operator %d on %d", i, n)
		}
	}
}

func integersCombineAlike[T constraints.Integer](t *testing.T) {
	t.Helper()
	values, random := make([]T, 3*vectorfold.RowBytes/int(reflect.TypeFor[T]().Size())+9), rand.New(rand.NewPCG(1, 1))
	for i := range values {
		values[i] = T(random.Uint64()&^6 | 3) // Some bits are never set and some always, so that no total is trivial.
	}
	combinesAlike(t, values, ops.Plus[T], ops.Multiplies[T], ops.Min[T], ops.Max[T], ops.BitAnd[T], ops.BitOr[T], ops.BitXor[T])
}

func TestStandardCombinersAgreeWithTheirOperators(t *testing.T) {
	type celsius int8
	for _, check := range []func(*testing.T){
		integersCombineAlike[celsius], integersCombineAlike[uint8], integersCombineAlike[int16], integersCombineAlike[uint16],
		integersCombineAlike[int32], integersCombineAlike[uint32], integersCombineAlike[int], integersCombineAlike[uint64],
	} {
		check(t)
	}
	var singles []float32
	var doubles []float64
	var bools []bool
	for i := range 300 {
		exact := []float64{-2, 0.5, 4, 0.25, -1}[i*7%5] // No sum or product of these is rounded.
		singles, doubles, bools = append(singles, float32(exact)), append(doubles, exact), append(bools, i != 200)
	}
	combinesAlike(t, singles[:100], ops.Plus[float32], ops.Min[float32], ops.Max[float32])
	combinesAlike(t, doubles[:100], ops.Plus[float64], ops.Multiplies[float64], ops.Min[float64], ops.Max[float64])
	combinesAlike(t, bools, ops.And, ops.Or)
}
