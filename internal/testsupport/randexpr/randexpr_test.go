package randexpr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/testsupport/randexpr"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
)

// On the CPU this shows only that the program builds and translates, and that its expressions neither panic nor depend
// on grouping.
func TestABatchAgreesWithGoOnTheCPU(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	module, err := trial.NewModule(t.TempDir(), randexpr.Program(0, 1))
	require.NoError(t, err)
	report, err := module.Go([]string{"WARPVEC_STRICT=1"}, "run", ".", "cpu")
	require.NoError(t, err)
	assert.Regexp(t, `^2\d{3} expressions ran on cpu.*: 0 were wrong, and 0 kernels failed`, report)
}

func TestTheSeedDecidesTheProgram(t *testing.T) {
	program := randexpr.Program(1, 1)
	assert.Equal(t, program, randexpr.Program(1, 1))
	assert.NotEqual(t, program, randexpr.Program(2, 1))
}
