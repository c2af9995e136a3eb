package main

import (
	"index/suffixarray"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
)

func TestSuffixesAgreeWithTheStandardLibrary(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, text := range []string{
			"", "a", "banana", strings.Repeat("\x00", 1000), strings.Repeat("\xff\x00", 7) + "\x00",
			strings.Repeat("abcdefg", 300), string(madeUpText(30_000)),
		} {
			require.NoError(t, compare(io.Discard, dev, []byte(text)), "%.20q", text)
		}
	})
}

func TestAWrongOrderIsNoticed(t *testing.T) {
	index := suffixarray.New([]byte("banana"))
	require.True(t, agrees([]int32{5, 3, 1, 0, 4, 2}, index))
	for _, wrong := range [][]int32{{3, 5, 1, 0, 4, 2}, {5, 3, 1, 0, 4}, {5, 3, 1, 0, 4, 2, 2}} {
		require.False(t, agrees(wrong, index))
	}
}
