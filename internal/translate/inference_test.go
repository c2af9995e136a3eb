package translate_test

import (
	"encoding/base64"
	"image"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/internal/translate/testdata/geometry"
	"github.com/warpvec/warpvec/internal/translate/testdata/hiding"
	"github.com/warpvec/warpvec/internal/translate/testdata/plain"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func shareOf[T ops.Number](ex device.Executor, v *device.Vector[T]) func(x, y T) T {
	sum, _ := algo.Reduce(ex, v, 0, ops.Plus)
	return func(x, _ T) T { return x / sum }
}

func TestResultsOfAlgorithmsAreCapturedWithTheirTypes(t *testing.T) {
	dev, err := device.Open("cpu")
	require.NoError(t, err)
	defer func() { assert.NoError(t, dev.Close()) }()
	stream, err := dev.NewStream()
	require.NoError(t, err)
	v, err := device.FromSlice(dev, []float32{1, 3})
	require.NoError(t, err)

	sum, _ := algo.Reduce(dev, v, 0, ops.Plus)
	top, _ := algo.Reduce(stream, iter.Map(v.Slice(0, 2), func(x float32) float64 { return float64(x) }), 0, ops.Max)
	n, _ := algo.Count(dev, v, func(x float32) bool { return x > 0 })
	mean := sum / float32(n)
	agree(t,
		trial.Of("converted", func(x, _ float32) float64 { return float64(x) / float64(sum) }),
		trial.Of("as it is", func(x, _ float32) float32 { return x / sum }),
		trial.Of("of a lazy range", func(x, _ float64) bool { return x >= top }),
		trial.Of("counted", func(x, _ int) int { return x + n }),
		trial.Of("derived", func(x, _ float32) float32 { return x - mean }),
		trial.Of("in generic code", shareOf(dev, v)),
	)
}

type (
	getter[T any] interface{ plain.Getter[T] }
	half          struct{}
	boxed[T any]  struct{ value T }
)

func (half) Get() float32 { return 0.5 }

func viaParameter[T any](_ plain.List[T], x T) T         { return x }
func viaInterface[T any](_ getter[T], x T) T             { return x }
func viaConstraint[T any, L plain.Listed[T]](_ L, x T) T { return x }
func box[T any](x T) boxed[T]                            { return boxed[T]{x} }

var guessedGlobal = viaInterface(half{}, 1)

// Each variable is a float32, which the type checker takes for an int.
func TestGuessedTypesAreRefused(t *testing.T) {
	parameter := viaParameter([]float32{}, 1)
	var method = viaInterface(half{}, 1)
	constraint := viaConstraint([]float32{}, 1)
	derived, global := -min(2*parameter, 1), guessedGlobal
	inBox := box(method)
	field := (&inBox).value
	for _, f := range []func() float64{
		func() float64 { return float64(parameter) },
		func() float64 { return float64(method) },
		func() float64 { return float64(constraint) },
		func() float64 { return float64(derived) },
		func() float64 { return float64(global) },
		func() float64 { return float64(field) },
	} {
		err := ops.Check(func(int) float64 { return f() })
		assert.ErrorIs(t, err, ops.ErrUntranslatable)
		assert.ErrorContains(t, err, "is inferred from a call of via")
		assert.ErrorContains(t, err, "declare it with its type")
	}

	var declared float32 = parameter //nolint:revive,staticcheck // This is the advice.
	stated, converted := viaInterface[float32](half{}, 1), float64(method)
	agree(t, trial.Of("stated", func(x, _ float32) float64 { return float64(x+declared+stated) - converted }))
}

func TestLengthsAndConversionsGiveTheirTypes(t *testing.T) {
	agree(t,
		trial.Of("evident", geometry.Weighted()),
		trial.Of("another len", hiding.Operator()),
	)
}

func TestSpansWhoseTypesFollowFromTheStandardLibrary(t *testing.T) {
	t.Setenv("WARPVEC_STRICT", "1")
	dev, _ := device.Open("cpu")
	defer dev.Close()
	data, _ := base64.StdEncoding.DecodeString("AQIDBA==")
	v, _ := device.FromSlice(dev, data)
	text := v.Span()
	width := image.Rect(0, 0, 2, 2).Dx()
	first, _ := device.New[float32](dev, width*width)
	second, _ := device.New[float32](dev, width*width)
	from, to := first.Span(), second.Span()
	for step := 0; step < 3; step++ {
		require.NoError(t, algo.For(dev, width*width, func(i int) { to.Set(i, from.At(i)+float32(step*int(text.At(i)))) }))
		from, to = to, from
	}
	sums, err := second.ToSlice()
	require.NoError(t, err)
	assert.Equal(t, []float32{3, 6, 9, 12}, sums)
	assert.NoError(t, ops.Check(func(int) bool { return runtime.GOOS == "linux" }))
}
