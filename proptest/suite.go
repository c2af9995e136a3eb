package proptest

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/gen"
	"github.com/leanovate/gopter/prop"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/skip"
)

// suite says where and on what inputs a property is checked.
type suite struct {
	generators map[reflect.Type]any // For T, a func(*rand.Rand) T.
	ulps       uint64
	gpus       []gpuRun
	trials     int   // How many trials are generated for each device.
	maxLength  int   // The greatest length of a generated trial.
	sweep      []int // Lengths to try besides the generated ones.
	gpuOnly    bool  // Leaves out the CPU, for lengths that only the GPU treats specially.
	mayFuse    bool  // Whether Go may round the operator's results differently from a GPU.

	fusing   *fusing // Set while a GPU is checked, if mayFuse is.
	panicked bool    // Whether the operator has panicked in some trial.
	compared bool    // Whether some trial has compared its results.
}

// gpuRun is one subtest on the GPU. Users get a single one. The module's own tests add one for each code path that
// they force.
type gpuRun struct {
	name string
	open func(*testing.T) *device.Device
}

func openCPU(t *testing.T) *device.Device {
	t.Helper()
	dev, err := device.Open("cpu")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, dev.Close()) })
	return dev
}

func openGPU(t *testing.T) *device.Device {
	t.Helper()
	dev, err := device.Open("cuda")
	skip.WithoutGPU(t, err)
	t.Cleanup(func() { assert.NoError(t, dev.Close()) })
	return dev
}

// trial determines one call's inputs.
type trial struct {
	Length  int
	Offsets [4]int // Where each range starts within its vector, to vary its alignment.
	Pattern pattern
	Seed    uint64
}

const maxOffset = 16

// property runs one trial on a device and compares it with a model.
type property func(dev *device.Device, c trial) error

func (s *suite) run(t *testing.T, holds property) {
	t.Helper()
	if !s.gpuOnly {
		t.Run("cpu", func(t *testing.T) { s.check(t, openCPU(t), holds) })
	}
	for _, gpu := range s.gpus {
		if s.mayFuse {
			s.fusing = new(fusing)
		}
		t.Run(gpu.name, func(t *testing.T) { s.check(t, gpu.open(t), holds) })
	}
	require.False(t, s.onlyPanicked(),
		"the operator panicked in every trial, so no result was compared; give it valid arguments with Inputs")
}

func (s *suite) onlyPanicked() bool { return s.panicked && !s.compared }

func (s *suite) check(t *testing.T, dev *device.Device, holds property) {
	t.Helper()
	const seed = 1
	parameters := gopter.DefaultTestParametersWithSeed(seed)
	parameters.MinSuccessfulTests = s.trials
	parameters.MaxShrinkCount = 100

	properties := gopter.NewProperties(parameters)
	properties.Property("agrees with the model", prop.ForAll(func(c trial) string {
		if err := holds(dev, c); err != nil {
			return err.Error()
		}
		return ""
	}, trials(lengths(s.maxLength))))
	var report bytes.Buffer
	require.True(t, properties.Run(gopter.NewFormatedReporter(true, 120, &report)), "on %v:\n%s", dev, &report)

	random := gopter.DefaultGenParameters().CloneWithSeed(seed)
	for _, length := range s.sweep {
		c, _ := trials(gen.Const(length))(random).Retrieve()
		require.NoError(t, holds(dev, c.(trial)), "on %v: %+v", dev, c)
	}
	require.NoError(t, s.fusing.checkOutliers(), "on %v", dev)
}

// lengths generates lengths up to limit: tiny ones, any, and those next to a small odd multiple of a power of
// two. The length of every tile is such a multiple.
func lengths(limit int) gopter.Gen {
	nearTile := gopter.CombineGens(gen.IntRange(0, 16), gen.IntRange(4, 14), gen.IntRange(-1, 1)).
		Map(func(parts []any) int {
			tile := (2*parts[0].(int) + 1) << parts[1].(int)
			for tile >= limit {
				tile /= 2
			}
			return max(0, tile+parts[2].(int))
		})
	return gen.OneGenOf(gen.IntRange(0, min(40, limit)), gen.IntRange(0, limit), nearTile, nearTile)
}

func trials(lengths gopter.Gen) gopter.Gen {
	offset := gen.OneGenOf(gen.Const(0), gen.IntRange(0, maxOffset), gen.IntRange(0, maxOffset))
	return gopter.CombineGens(lengths, offset, offset, offset, offset, gen.IntRange(0, int(patternCount)-1),
		gen.IntRange(0, math.MaxInt32),
	).Map(func(parts []any) trial {
		at := func(i int) int { return parts[i].(int) }
		return trial{at(0), [4]int{at(1), at(2), at(3), at(4)}, pattern(at(5)), uint64(at(6))}
	}).WithShrinker(shrink)
}

// shrink offers shorter trials, and then ones with fewer offsets.
func shrink(value any) gopter.Shrink {
	c := value.(trial)
	var simpler []trial
	for cut := c.Length; cut > 0; cut /= 2 {
		simpler = append(simpler, trial{c.Length - cut, c.Offsets, c.Pattern, c.Seed})
	}
	for i, offset := range c.Offsets {
		if offset > 0 {
			simpler = append(simpler, c)
			simpler[len(simpler)-1].Offsets[i] = 0
		}
	}
	return func() (any, bool) {
		if len(simpler) == 0 {
			return nil, false
		}
		next := simpler[0]
		simpler = simpler[1:]
		return next, true
	}
}

// panicOf returns what f panics with, as an error.
func panicOf(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	f()
	return nil
}
