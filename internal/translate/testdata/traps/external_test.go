package traps_test

import (
	"testing"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
	traps "github.com/warpvec/warpvec/scratch"
)

// This package has a difference of its own, and the built-in min.
func difference(a, b int) int { return min(b, a) }

func TestTraps(t *testing.T) {
	literal := func(a, b int) int { return difference(a, b) + 1 }
	if err := traps.Run(traps.Trap{Case: trial.Of("external", difference)}, traps.Trap{Case: trial.Of("external literal", literal)}); err != nil {
		t.Fatal(err)
	}
}
