//go:build linux

package main

import (
	"bytes"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/distributed"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
)

var mpiexec = flag.String("mpiexec", "", "a `launcher` under which to run the program too")

func files(t *testing.T) (input, output string) {
	directory := t.TempDir()
	return filepath.Join(directory, "in"), filepath.Join(directory, "out")
}

func read(t *testing.T, name string) []byte {
	contents, err := os.ReadFile(name)
	require.NoError(t, err)
	return contents
}

func runOn(t *testing.T, dev *device.Device, ranks, records int, input, output string) error {
	return distributed.Local(slices.Repeat([]*device.Device{dev}, ranks), func(c *distributed.Comm) error {
		return run(t.Context(), c, records, input, output, io.Discard, io.Discard)
	})
}

func checkSorted(t *testing.T, input, output string) {
	want := slices.SortedStableFunc(slices.Chunk(read(t, input), recordSize), func(a, b []byte) int { return bytes.Compare(a[:10], b[:10]) })
	assert.True(t, bytes.Equal(bytes.Join(want, nil), read(t, output)), "the output is not the sorted input")
}

func TestItSortsWhatItGenerates(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, c := range []struct{ ranks, records, limit int }{{1, 0, 0}, {3, 2, 0}, {1, 30_000, 0}, {1, 30_000, 2 << 20}, {4, 30_001, 0}} {
			require.NoError(t, dev.SetMemoryLimit(int64(c.limit)))
			input, output := files(t)
			require.NoError(t, runOn(t, dev, c.ranks, c.records, input, output))
			assert.Equal(t, c.records, bytes.Count(read(t, input), []byte("\r\n")))
			checkSorted(t, input, output)
		}
	})
}

func TestItSortsBinaryKeysStably(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		input, output := files(t)
		contents, random := make([]byte, 5000*recordSize), rand.New(rand.NewPCG(1, 2))
		for i := range contents {
			contents[i] = []byte{0, 0xff}[random.IntN(2)]
		}
		require.NoError(t, os.WriteFile(input, contents, 0o644))
		require.NoError(t, runOn(t, dev, 2, -1, input, output))
		checkSorted(t, input, output)
	})
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	dev := rig.CPU(t)
	input, output := files(t)
	assert.ErrorIs(t, runOn(t, dev, 1, -1, input, output), os.ErrNotExist)
	contents := bytes.Repeat([]byte{'x'}, 250)
	require.NoError(t, os.WriteFile(input, contents, 0o644))
	assert.ErrorContains(t, runOn(t, dev, 2, -1, input, output), input+" is truncated")
	assert.ErrorContains(t, runOn(t, dev, 1, -1, input, input), "would overwrite the input")
	assert.ErrorContains(t, runOn(t, dev, 1, 5, input, output), input+" exists already")
	assert.Equal(t, contents, read(t, input))
	assert.NoFileExists(t, output)
}

func TestASummaryFindsDisorderAndChange(t *testing.T) {
	a, b := record{key: key{9: 1}}, record{key: key{9: 2}}
	assert.False(t, summaryOf(a).then(summaryOf(b)).isUnordered)
	assert.True(t, summaryOf(b).then(summaryOf(a)).isUnordered)
	changed := a
	changed.rest[40]++
	assert.NotEqual(t, summaryOf(a).checksum, summaryOf(changed).checksum)
}

func TestUnderALauncher(t *testing.T) {
	if *mpiexec == "" {
		t.Skip("it needs -mpiexec")
	}
	input, output := files(t)
	program := filepath.Join(t.TempDir(), "terasort")
	printed, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput()
	require.NoError(t, err, string(printed))
	printed, err = exec.Command(*mpiexec, "-n", "4", program, "-generate", "50000", input, output).CombinedOutput()
	require.NoError(t, err, string(printed))
	assert.Contains(t, string(printed), "ranks: 4")
	checkSorted(t, input, output)
}
