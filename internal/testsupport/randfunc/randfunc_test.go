package randfunc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/testsupport/randfunc"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
)

func TestASampleAgreesWithGo(t *testing.T) {
	trial.NeedHost(t)
	module, err := trial.NewModule(t.TempDir(), randfunc.Program(0, 60))
	require.NoError(t, err)
	report, err := module.Go([]string{"GOAMD64=v1"}, "run", ".", "host")
	require.NoError(t, err)
	assert.Regexp(t, `^60 functions agree on host: \d{4} results and [1-9]\d* panics`, report)
}

func TestTheSeedDecidesTheProgram(t *testing.T) {
	program := randfunc.Program(1, 5)
	assert.Equal(t, program, randfunc.Program(1, 5))
	assert.NotEqual(t, program, randfunc.Program(2, 5))
}
