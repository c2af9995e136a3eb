package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
)

func TestBothAgreeWithPlainGoAndCouldRunOnAGPU(t *testing.T) {
	t.Setenv("WARPVEC_STRICT", "1")
	dev, err := device.Open("auto")
	require.NoError(t, err)
	defer dev.Close()
	var out strings.Builder
	require.NoError(t, run(&out, dev, 12, 10_000, 3))
	assert.Regexp(t, `\d+ gives 000[0-9a-f]{61}\n`, out.String())
	assert.Contains(t, out.String(), "the fullest is 47c")
}
