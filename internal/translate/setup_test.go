package translate_test

import (
	"embed"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// agree checks that the translations of cases give what Go gives, on the host and on a GPU, and that NVRTC takes them.
func agree(t *testing.T, cases ...trial.Case) {
	t.Run("translates", func(t *testing.T) {
		for _, c := range cases {
			assert.NoError(t, ops.Check(c.Func), c.Name)
		}
	})
	t.Run("nvrtc", func(t *testing.T) {
		var operators []any
		for _, c := range cases {
			operators = append(operators, c.Func)
		}
		compile(t, operators...)
	})
	everywhere(t, cases, func(t *testing.T, outcomes [][]trial.Outcome) {
		for i, c := range cases {
			assert.NoError(t, c.Compare(outcomes[i]))
		}
	})
}

// everywhere calls check with the outcomes of the translations of cases on the host, and on a GPU.
func everywhere(t *testing.T, cases []trial.Case, check func(*testing.T, [][]trial.Outcome)) {
	t.Run("host", func(t *testing.T) {
		trial.NeedHost(t)
		outcomes, err := trial.OnHost(cases)
		require.NoError(t, err)
		check(t, outcomes)
	})
	t.Run("gpu", func(t *testing.T) {
		outcomes, err := trial.OnDevice(rig.GPU(t, force.Paths{}), cases)
		assert.NoError(t, err)
		check(t, outcomes)
	})
}

// compile returns the PTX of a kernel for each operator, which applies it to elements in global memory.
func compile(t *testing.T, operators ...any) string {
	compiler := needs.NVRTC(t)
	text, err := trial.Kernels(operators...)
	require.NoError(t, err)
	output, err := compiler.Compile(text, nil, nvrtc.Target{Architecture: 90, Portable: true})
	require.NoError(t, err)
	return output.PTX
}

// lineOf returns the number of the first line of one of these tests' files that has these words.
func lineOf(t *testing.T, name, words string) int {
	text, err := source.ReadFile(name)
	require.NoError(t, err)
	before, _, found := strings.Cut(string(text), words)
	require.True(t, found)
	return strings.Count(before, "\n") + 1
}
