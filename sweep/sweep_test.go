package sweep

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

const pastALimit = "out of memory: a GPU has"

// byPackage calls test with the functions of each package.
func byPackage(t *testing.T, test func(*testing.T, []function)) {
	require.NotEmpty(t, functions, "run go generate first")
	for rest := functions; len(rest) > 0; {
		n := slices.IndexFunc(append(slices.Clip(rest), function{}), func(f function) bool { return f.pkg != rest[0].pkg })
		own := rest[:n]
		t.Run(strings.ReplaceAll(own[0].pkg, "/", "_"), func(t *testing.T) { test(t, own) })
		rest = rest[n:]
	}
}

func accepted(functions []function) []function {
	return slices.DeleteFunc(slices.Clone(functions), func(f function) bool { return ops.Check(f.operator) != nil })
}

func TestShareAccepted(t *testing.T) {
	byPackage(t, func(t *testing.T, functions []function) {
		for _, f := range functions {
			if err := ops.Check(f.operator); err != nil {
				t.Logf("refused %s: %v", f.name, err)
				assert.NotContains(t, err.Error(), "the translator failed")
			}
		}
		t.Logf("accepted %d of %d", len(accepted(functions)), len(functions))
	})
	t.Logf("in all, accepted %d of %d", len(accepted(functions)), len(functions))
	assert.GreaterOrEqual(t, 10*len(accepted(functions)), 9*len(functions))
}

func TestNVRTCCompiles(t *testing.T) {
	byPackage(t, func(t *testing.T, functions []function) {
		var operators []any
		for _, f := range accepted(functions) {
			operators = append(operators, f.operator)
		}
		text, err := trial.Kernels(operators...)
		require.NoError(t, err)
		_, err = needs.NVRTC(t).Compile(text, nil, nvrtc.Target{Architecture: 90})
		assert.NoError(t, err)
	})
}

func TestOnTheHost(t *testing.T) {
	trial.NeedHost(t)
	byPackage(t, func(t *testing.T, functions []function) { compare(t, functions, trial.OnHost) })
}

// A strict CPU also checks that the loop which a GPU would run is accepted.
func TestOnTheCPU(t *testing.T) {
	t.Setenv("WARPVEC_STRICT", "1")
	byPackage(t, func(t *testing.T, functions []function) { compareOn(t, rig.CPU(t), functions) })
}

func TestOnAGPU(t *testing.T) {
	byPackage(t, func(t *testing.T, functions []function) {
		t.Parallel() // Most packages have too few functions to keep the cores compiling.
		compareOn(t, rig.GPU(t, force.Paths{}), functions)
	})
}

func compareOn(t *testing.T, dev *device.Device, functions []function) {
	compare(t, functions, func(cases []trial.Case) ([][]trial.Outcome, error) {
		// A function that passes a limit on any input has no results at all.
		outcomes, err := trial.OnDevice(dev, cases)
		if err = errors.Join(err, dev.Sync()); err != nil {
			for line := range strings.Lines(err.Error()) {
				t.Log(line)
				assert.Contains(t, line, pastALimit)
			}
		}
		return outcomes, nil
	})
}

// compare fails if the translation of a function gives another outcome than Go. It only logs those that pass a limit of
// the GPU, and those whose floats differ slightly.
func compare(t *testing.T, functions []function, run func([]trial.Case) ([][]trial.Outcome, error)) {
	var cases []trial.Case
	for _, f := range accepted(functions) {
		cases = append(cases, f.newCase())
	}
	outcomes, err := run(cases)
	require.NoError(t, err)
	for i, c := range cases {
		var inexact, limited int
		var wrong []error
		for input, want := range c.InGo() {
			switch got := outcomes[i][input]; {
			case got.Value == nil && got.Panic == nil, want.Panic != nil && got.Panic != nil: // The first was not tried.
			case got.Panic != nil && strings.Contains(got.String(), pastALimit):
				limited++
			case want.Panic == nil && got.Panic == nil && trial.Same(want.Value, got.Value):
			case want.Panic == nil && got.Panic == nil && isClose(reflect.ValueOf(want.Value), reflect.ValueOf(got.Value)):
				inexact++
			default:
				wrong = append(wrong, fmt.Errorf("%s is %v in Go, but %v translated", c.Call(input), want, got))
			}
		}
		if inexact+limited > 0 {
			t.Logf("%s: %d inexact, %d past a limit", c.Name, inexact, limited)
		}
		assert.NoError(t, errors.Join(wrong[:min(len(wrong), 2)]...), "%d wrong", len(wrong))
	}
}

// isClose allows for the last bits in which math libraries differ, and for their growth in a formula.
func isClose(a, b reflect.Value) bool {
	near := func(x, y float64) bool {
		return x == y || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= 1e-6*max(1, math.Abs(x))
	}
	all := func(n int, part func(reflect.Value, int) reflect.Value) bool {
		for i := range n {
			if !isClose(part(a, i), part(b, i)) {
				return false
			}
		}
		return true
	}
	switch {
	case a.CanFloat():
		return near(a.Float(), b.Float())
	case a.CanComplex():
		return near(real(a.Complex()), real(b.Complex())) && near(imag(a.Complex()), imag(b.Complex()))
	case a.Kind() == reflect.Struct:
		return all(a.NumField(), reflect.Value.Field)
	case a.Kind() == reflect.Array:
		return all(a.Len(), reflect.Value.Index)
	}
	return a.Equal(b)
}
