package main

import (
	"embed"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
)

// Each step has a file with what it must print, in which … stands for any text within a line. The files are embedded
// because this test also runs where there is no source tree.
//
//go:embed testdata/*.txt
var outputs embed.FS

func TestEachStepPrintsWhatItShould(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		// The steps open a device of their own, as main does. This makes that the same kind as dev.
		t.Setenv("WARPVEC_DEVICE", filepath.Base(t.Name()))
		for name, step := range steps {
			t.Run(name, func(t *testing.T) {
				want, err := outputs.ReadFile("testdata/" + name + ".txt")
				require.NoError(t, err)
				got := printedBy(t, func() error { return run(step) })
				assert.Regexp(t, "^"+strings.ReplaceAll(regexp.QuoteMeta(string(want)), "…", ".+")+"$", got)
				assert.Contains(t, got, "device: "+dev.String()+"\n")
			})
		}
	})
}

func printedBy(t *testing.T, f func() error) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	require.NoError(t, err)
	defer file.Close()
	stdout := os.Stdout
	os.Stdout = file
	err = f()
	os.Stdout = stdout
	require.NoError(t, err)
	text, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	return string(text)
}

func TestThePipelineAgreesWithPlainGo(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, n := range []int{0, 1, 50_000} {
			requests := madeUpLog(n)
			want := make([]row, 500)
			for _, r := range requests {
				if succeeded(r) {
					want[r.Endpoint] = row{First: r.Endpoint, Second: combine(want[r.Endpoint].Second, latencyOf(r))}
				}
			}
			want = slices.DeleteFunc(want, func(r row) bool { return r.Second.Count == 0 })
			sort.SliceStable(want, func(i, j int) bool { return slower(want[i], want[j]) })
			want = want[:min(10, len(want))]

			got, err := slowest(dev, requests, 10)
			require.NoError(t, err)
			assert.True(t, slices.Equal(want, got), "of %d requests: got %v, want %v", n, got, want)
		}
	})
}
