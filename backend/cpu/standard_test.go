package cpu

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/memory"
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
