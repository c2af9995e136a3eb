package proptest

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/prop"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/translate"
)

func TestOptions(t *testing.T) {
	drawn := 0
	positive := Inputs(func(random *rand.Rand) float64 {
		drawn++
		return 1 + 100*random.Float64()
	})
	Transform(t, math.Log, positive, ULPs(4))
	assert.Positive(t, drawn)
}

func TestDisagreementsAreFound(t *testing.T) {
	dev, s, c := rig.CPU(t), new(suite), trial{Length: 100}
	var calls atomic.Int32
	assert.ErrorContains(t, transformProperty(s, func(int) int32 { return calls.Add(1) })(dev, c), "but should be")

	calls.Store(0)
	panicsLater := func(x int) int {
		if calls.Add(1) > 100 {
			panic(errors.New("late"))
		}
		return x
	}
	assert.ErrorContains(t, transformProperty(s, panicsLater)(dev, c), "panics in Go")

	g, err := guard(dev, []int{1, 2}, 3)
	require.NoError(t, err)
	require.NoError(t, g.whole.Set(5, ^g.model[5]))
	assert.ErrorContains(t, g.verify(0, new(fusing)), "element 2 of 2")
}

func TestAnOperatorThatAlwaysPanicsIsNoticed(t *testing.T) {
	dev, s := rig.CPU(t), new(suite)
	lookUp := transformProperty(s, func(i int) int { return [...]int{7, 8}[i] })
	require.NoError(t, lookUp(dev, trial{Length: 0}))
	require.NoError(t, lookUp(dev, trial{Length: 100}))
	assert.True(t, s.onlyPanicked())

	s.generators = map[reflect.Type]any{reflect.TypeFor[int](): func(random *rand.Rand) int { return random.IntN(2) }}
	require.NoError(t, lookUp(dev, trial{Length: 100}))
	assert.False(t, s.onlyPanicked())
}

func parabola(x float32) float32 { return 2*x*x + 1 }

// These pass on a GPU whether or not Go fuses.
func TestOperatorsThatGoMayFuse(t *testing.T) {
	Transform(t, parabola)
	Transform3(t, func(a, x, y float64) float64 { return a*x + y })
	Transform2(t, func(a, b complex64) complex64 { return a * b })
	Transform2(t, func(x, y float32) bool { return x*x+y*y < 10_000 })
	MergeSort(t, func(a, b [2]float32) bool { return cmp.Less(a[0]*a[0]+a[1]*a[1], b[0]*b[0]+b[1]*b[1]) })

	assert.Equal(t, translate.GoFuses(), newSuite(t, parabola, nil).mayFuse)
	assert.False(t, newSuite(t, func(x float32, n int) float32 { return x + float32(n*n) }, nil).mayFuse)
}

func TestFusingExcusesRoundingButNotMistakes(t *testing.T) {
	// checkAgainst checks a device that computes a*x + y against a model that computes something else.
	checkAgainst := func(s *suite, model func(a, x, y float64) float64) error {
		dev := rig.CPU(t)
		holds := onTestbed(s, func(b *testbed) error {
			dst, out := vector[float64](b, nil)
			src, in := vector[[3]float64](b, nil)
			unfused := func(v [3]float64) float64 { return float64(v[0]*v[1]) + v[2] }
			return b.compare(algo.Transform(b.dev, dst, src, unfused), func() {
				for i, v := range in {
					out[i] = model(v[0], v[1], v[2])
				}
			})
		})
		for seed := range uint64(10) {
			if err := holds(dev, trial{Length: 1000, Seed: seed}); err != nil {
				return err
			}
		}
		return s.fusing.checkOutliers()
	}
	assert.ErrorContains(t, checkAgainst(new(suite), math.FMA), "but should be")
	assert.NoError(t, checkAgainst(&suite{fusing: new(fusing)}, math.FMA))
	slightlyWrong := func(a, x, y float64) float64 { return 1.000001*a*x + y }
	assert.ErrorContains(t, checkAgainst(&suite{fusing: new(fusing)}, slightlyWrong), "float32(x*y) + z")
}

func TestFloatsAlike(t *testing.T) {
	assert.True(t, floatsAlike(math.NaN(), -math.NaN(), 64, tolerance{ulps: 0}))
	assert.False(t, floatsAlike(math.NaN(), math.Inf(1), 64, tolerance{ulps: 9}))
	assert.False(t, floatsAlike(0, math.Copysign(0, -1), 64, tolerance{ulps: 0}))
	assert.True(t, floatsAlike(1, 1+0x1p-22, 32, tolerance{ulps: 2}))
	assert.False(t, floatsAlike(1, 1+0x1p-22, 32, tolerance{ulps: 1}))
	assert.False(t, floatsAlike(1, -1, 64, tolerance{ulps: 1 << 60}))
}

func TestFailuresShrink(t *testing.T) {
	parameters := gopter.DefaultTestParametersWithSeed(1)
	result := prop.ForAll(func(c trial) bool { return c.Length < 1000 }, trials(lengths(20_000))).Check(parameters)
	require.False(t, result.Passed())
	smallest := result.Args[0].Arg.(trial)
	assert.Equal(t, 1000, smallest.Length)
	assert.Zero(t, smallest.Offsets)
}
