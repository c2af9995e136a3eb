package trial_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
)

func TestCompareFindsEachKindOfDifference(t *testing.T) {
	c := trial.With("quotient", func(a, b int) int { return a / b }, []int{6, 6}, []int{3, 0})
	right := c.InGo()
	assert.NoError(t, c.Compare(right))

	elsewhere := trial.Outcome{Panic: fmt.Errorf("other.go:1: %w", errs.Panic)}
	for name, wrong := range map[string][]trial.Outcome{
		"another value": {{Value: 3}, right[1]},
		"a false panic": {right[1], right[1]},
		"a lost panic":  {right[0], {Value: 0}},
		"another line":  {right[0], elsewhere},
	} {
		assert.Error(t, c.Compare(wrong), name)
	}
}

func TestSameTellsZerosApartButNotNaNs(t *testing.T) {
	assert.True(t, trial.Same([1]float64{math.NaN()}, [1]float64{-math.NaN()}))
	assert.False(t, trial.Same([1]complex128{0}, [1]complex128{complex(0, math.Copysign(0, -1))}))
}
