package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
)

func TestBothVersionsAgree(t *testing.T) {
	program, err := source.ReadFile("main.go")
	require.NoError(t, err)
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, text := range []string{"", " \n", "caf\xe9 caf\xe9 café", string(program)} {
			for _, top := range []int{1, 20, 1 << 40} {
				require.NoError(t, compare(io.Discard, dev, []byte(text), top))
			}
		}
	})
}

func TestAFileReadsAlikeHoweverItWasSaved(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, file := range []string{"b a\nb\n", "b a\r\nb", "\uFEFFb a\r\nb\r\n"} {
			var out strings.Builder
			require.NoError(t, compare(&out, dev, []byte(file), 5))
			assert.Regexp(t, `^ +2  "b"\n +1  "a"\nwords`, out.String(), "%q", file)
		}
		assert.ErrorContains(t, compare(io.Discard, dev, []byte("\xff\xfeb\x00"), 5), "UTF-16")
	})
}
