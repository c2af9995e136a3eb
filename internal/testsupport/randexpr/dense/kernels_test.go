package dense

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/testsupport/rig"
)

func TestAWrongResultIsTracedToItsExpression(t *testing.T) {
	var calls atomic.Int32
	kernel := Transform("", func(in Arguments[int16]) (out Results[int16]) {
		out.Same[0] = in[0][0]
		out.Int32[1] = calls.Add(1)
		return out
	})
	found := mismatches{}
	require.NoError(t, kernel.run(rig.CPU(t), found))
	assert.Len(t, found, 1)
	assert.Contains(t, found, len(Results[int16]{}.Same)+1)
}
