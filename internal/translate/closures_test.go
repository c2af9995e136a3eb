package translate_test

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/internal/translate"
	"github.com/warpvec/warpvec/internal/translate/testdata/geometry"
	"github.com/warpvec/warpvec/internal/translate/testdata/plain"
	"github.com/warpvec/warpvec/ops"
)

func saxpy(a float32) func(x, y float32) float32 {
	return func(x, y float32) float32 { return a*x + y }
}

func scaled[T ops.Number](k T, f func(a, b T) T) func(a, b T) T {
	return func(a, b T) T { return k * f(a, b) }
}

// The type B appears only in the signatures of the captured operators.
func compose[A, B, C any](f func(a, b A) B, g func(B) C) func(a, b A) C {
	return func(a, b A) C { return g(f(a, b)) }
}

type line struct {
	slope int8
	base  float64
}

func (l line) at(x, y float64) float64       { return float64(l.slope)*x + l.base - y }
func (l *line) through(x, y float64) float64 { return l.at(y, x) }

func dotWith[T ops.Number](v geometry.Vec[T]) func(geometry.Vec[T]) T {
	return v.Dot
}

func TestCaptures(t *testing.T) {
	flag, small, wide, z := true, int8(-3), uint64(1<<50), complex64(2+3i)
	nothing, odd := struct{}{}, [3]byte{1, 2, 3}
	var table [256]uint16
	for i := range table {
		table[i] = uint16(i * i)
	}
	l := &line{2, 0.5}
	dot := dotWith(geometry.Vec[int32]{X: 3, Y: 4})
	parsed, _ := strconv.ParseFloat("1.5", 64)
	converted := float32(parsed)
	cases := []trial.Case{
		trial.Of("a number", saxpy(2.5)),
		trial.Of("in order of first use", func(a, b uint64) uint64 {
			const known = len(odd) // A constant expression does not count as a use.
			if _ = nothing; flag {
				a += wide
			}
			return a*uint64(small) + b*uint64(real(z)) + uint64(odd[known-1]) + wide
		}),
		trial.Of("through a local literal", func(a, b int8) int8 { return func() int8 { return a + int8(wide>>49) }() * (b - small) }),
		trial.Of("a large table", func(i, j uint8) uint16 { return table[i] + total(table[:j%4]...) + uint16(small) }),
		trial.Of("a pointer", func(x, y float64) float64 { return l.base * l.through(x, y) }),
		trial.Of("operators", scaled(3, scaled(-2, ops.Plus[int16]))),
		trial.Of("composed operators", compose(math.Max, math.IsNaN)),
		trial.Of("a method value", line{-1, 7}.at),
		trial.Of("a method value of a pointer", l.through),
		trial.Of("a generic method value", func(v geometry.Vec[int32], k int32) int32 { return k + dot(v) }),
		trial.Of("converted from an unknown package's result", func(x, y float32) float32 { return x*converted + y }),
	}
	for _, k := range []int{5, 6} {
		cases = append(cases, trial.Of(fmt.Sprint("range variable ", k), func(a, b int) int { return a*k + b }))
	}
	agree(t, cases...)
}

type model struct {
	bias    int8
	combine func(a, b float64) float64
	weights [2]float64
}

func (m model) apply(x, y float64) float64 {
	return m.combine(m.weights[0]*x, m.weights[1]*y) + float64(m.bias)
}

func byThreeWay[T any](compare func(a, b T) int) func(a, b T) bool {
	return ops.Bind2(compare, func(compare func(a, b T) int, a, b T) bool { return compare(a, b) < 0 })
}

func plusBoth[T ops.Number](k, a, b T) T { return k + a + b }

func TestBind(t *testing.T) {
	m := model{3, math.Max, [2]float64{1, -2}}
	var large [16<<10 + 100]byte
	large[len(large)-1] = 9
	agree(t,
		trial.Of("a number", ops.Bind2(int8(5), plusBoth)),
		trial.Of("an unregistered type", ops.Bind2(plain.Celsius(1), plusBoth)),
		trial.Of("nothing", ops.Bind2(struct{}{}, func(_ struct{}, a, b int) int { return a - b })),
		trial.Of("an operator", byThreeWay(cmp.Compare[float32])),
		trial.Of("a bound operator", byThreeWay(ops.Bind2(7, func(k, a, b int) int { return a%k - b%k }))),
		trial.Of("twice", ops.Bind2(uint8(1), ops.Bind3(2.5, func(p float64, q uint8, a, b float64) float64 { return p*a - float64(q)*b }))),
		trial.Of("a struct with an operator", ops.Bind2(m, model.apply)),
		trial.Of("its method value", m.apply),
		trial.Of("16 KiB", ops.Bind2(large, func(p [len(large)]byte, i uint8, k byte) byte { return p[len(p)-1-int(i&1)] + k })),
	)
}

func TestNewValuesAreTheSameCUDA(t *testing.T) {
	translated := func(f any) (*translate.Decl, []byte) {
		operator, state, err := translate.Translate(f, []byte{1})
		require.NoError(t, err)
		return operator.Decl, state
	}
	two, twoState := translated(saxpy(2))
	four, fourState := translated(saxpy(4))
	assert.Same(t, two, four)
	assert.Equal(t, []byte{1, 0, 0, 0, 0x40, 0, 0, 0, 0}, twoState)
	assert.Equal(t, []byte{1, 0, 0, 0x80, 0x40, 0, 0, 0, 0}, fourState)

	plus, _ := translated(scaled(1, ops.Plus[int]))
	minus, _ := translated(scaled(1, ops.Minus[int]))
	plusAgain, _ := translated(scaled(9, ops.Plus[int]))
	assert.NotSame(t, plus, minus, "one closure's code holds different operators")
	assert.Same(t, plus, plusAgain)
}

func TestWarmTranslationDoesNotAllocate(t *testing.T) {
	state := make([]byte, 0, 64)
	for _, f := range []any{ops.Less[int], saxpy(2), byThreeWay(ops.Bind2(7, plusBoth[int])), line{}.at} {
		require.NoError(t, ops.Check(f))
		assert.Zero(t, testing.AllocsPerRun(10, func() { _, _, _ = translate.Translate(f, state); translate.Spans(f) }))
	}
}

func BenchmarkTranslate(b *testing.B) {
	state := make([]byte, 0, 64)
	for name, f := range map[string]any{"function": ops.Less[int], "closure": saxpy(2), "bound": ops.Bind2(1, plusBoth[int])} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _, _ = translate.Translate(f, state)
			}
		})
	}
}
