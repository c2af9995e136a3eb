// Package proptest checks that an operator means the same on the CPU, on a GPU and in a plain Go loop. warpvec's
// own agreement suite is built on it.
//
//	func TestPayoff(t *testing.T) { proptest.Transform(t, payoff) }
//
// Each function here first checks that the operator can be translated, which needs no GPU. It then runs the
// subtests "cpu" and "cuda" on generated inputs of many lengths, offsets and patterns. The inputs are the same
// on every run, and a failing case is shrunk. An input on which the operator panics must fail on both backends,
// and an operator that panics in every trial fails the test.
//
// On arm64 and with GOAMD64=v3, Go rounds x*y + z once, and a GPU still rounds it twice. There, the "cuda" subtest
// of an operator that multiplies or divides floats asks only that the leading half of each float's digits agree,
// and lets one result in twenty be further off, as where a sum cancels. For the exact comparison on such a CPU, test
// with -gcflags=all=-d=fmahash=n.
//
// The tests open devices of their own, so an operator that holds a device.Span cannot be checked here.
//
// Without a GPU the "cuda" subtest is skipped, with the reason, unless WARPVEC_REQUIRE=cuda makes that a failure.
package proptest

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/translate"
	"github.com/warpvec/warpvec/ops"
)

// Option changes how an operator is checked.
type Option struct{ apply func(*suite) }

// Inputs makes generate the source of every argument of type T. The default mixes random bits, small numbers
// and the extremes of each type, NaN and infinities among them.
//
//	probabilities := proptest.Inputs(func(random *rand.Rand) float64 { return random.Float64() })
//	proptest.Transform(t, func(p float64) float64 { return p * (1 - p) }, probabilities)
func Inputs[T any](generate func(*rand.Rand) T) Option {
	return Option{func(s *suite) { s.generators[reflect.TypeFor[T]()] = generate }}
}

// ULPs lets each float in a result differ by up to n units in the last place, as transcendental functions may.
// By default results must have the same bits, but any NaN equals any other, and see above on fused multiply-adds.
//
//	proptest.Transform(t, func(x int16) float64 { return math.Exp(float64(x) / 64) }, proptest.ULPs(4))
func ULPs(n uint64) Option { return Option{func(s *suite) { s.ulps = n }} }

// Transform checks f as an operator of algo.Transform.
//
//	proptest.Transform(t, func(price float64) float64 { return max(price-100, 0) })
func Transform[T, U any](t *testing.T, f func(T) U, options ...Option) {
	t.Helper()
	s := newSuite(t, f, options)
	s.run(t, transformProperty(s, f))
}

// Transform2 checks f as an operator of algo.Transform2. In this example, both backends must fail where b is 0:
//
//	proptest.Transform2(t, func(a, b int32) int32 { return a / b })
func Transform2[A, B, U any](t *testing.T, f func(A, B) U, options ...Option) {
	t.Helper()
	s := newSuite(t, f, options)
	s.run(t, transform2Property(s, f))
}

// Transform3 checks f as an operator of algo.Transform3.
//
//	proptest.Transform3(t, func(x, lo, hi float32) float32 { return min(max(x, lo), hi) })
func Transform3[A, B, C, U any](t *testing.T, f func(A, B, C) U, options ...Option) {
	t.Helper()
	s := newSuite(t, f, options)
	s.run(t, transform3Property(s, f))
}

// MergeSort checks less as the comparator of algo.MergeSort, against the standard library's stable sort. A
// comparator that is no strict weak order on the inputs is likely to fail.
//
//	proptest.MergeSort(t, func(a, b order) bool { return a.Price > b.Price })
func MergeSort[T any](t *testing.T, less func(a, b T) bool, options ...Option) {
	t.Helper()
	s := newSuite(t, less, options)
	s.run(t, sortProperty(s, less))
}

func newSuite(t *testing.T, operator any, options []Option) *suite {
	t.Helper()
	require.NoError(t, ops.Check(operator))
	s := &suite{
		generators: map[reflect.Type]any{},
		gpus:       []gpuRun{{"cuda", openGPU}},
		trials:     40,
		maxLength:  20_000,
		mayFuse:    translate.MayDifferByFusing(operator),
	}
	for _, option := range options {
		if option.apply != nil {
			option.apply(s)
		}
	}
	arguments := slices.Collect(reflect.TypeOf(operator).Ins())
	for element := range s.generators {
		require.True(t, slices.Contains(arguments, element), "Inputs makes %v, which the operator does not take", element)
	}
	return s
}
