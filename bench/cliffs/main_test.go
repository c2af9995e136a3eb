package main

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
)

func TestAGPUAcceptsEveryCell(t *testing.T) {
	t.Setenv("WARPVEC_STRICT", "1")
	dev, err := device.Open("cpu")
	require.NoError(t, err)
	defer dev.Close()
	assert.NoError(t, compileAll(dev, slices.Concat(slices.Concat(allGroups(), tableGroups())...)))
}

func TestAMatchBringsItsReference(t *testing.T) {
	var names []string
	for _, c := range slices.Concat(matching(allGroups(), regexp.MustCompile(`^Scan/\[33\]`))...) {
		names = append(names, c.name)
	}
	assert.Equal(t, []string{"Scan/[1]uint32", "Scan/[33]uint8"}, names)
}
