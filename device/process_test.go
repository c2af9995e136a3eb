//go:build linux && cgo && !race

package device_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/standin"
	"github.com/warpvec/warpvec/iter"
)

// runChildUnder is runChild with a limit, as the shell's ulimit takes it.
func runChildUnder(t *testing.T, limit string, variables ...string) {
	t.Helper()
	child := exec.Command("sh", "-c", "ulimit "+limit+` && exec "$0" "$1"`, os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(append(os.Environ(), "WARPVEC_CHILD="+t.Name()), variables...)
	output, err := child.CombinedOutput()
	assert.NoError(t, err, "%s", output)
}

func TestAVectorPastTheProcesssLimitIsAnError(t *testing.T) {
	if !inChild(t) {
		runChildUnder(t, "-v 3000000", "MALLOC_ARENA_MAX=1", "GOMAXPROCS=2")
		runChildUnder(t, "-d 1000000", "GOMAXPROCS=2")
		return
	}
	dev := rig.CPU(t)
	const size = 100 << 20
	var kept []*device.Vector[byte]
	v, err := device.New[byte](dev, size)
	for ; err == nil && len(kept) < 30; v, err = device.New[byte](dev, size) {
		kept = append(kept, v)
	}
	require.ErrorIs(t, err, device.ErrOutOfMemory)
	assert.ErrorContains(t, err, "ulimit")
	require.Greater(t, len(kept), 3)
	for _, v := range kept {
		require.NoError(t, v.Close())
	}
	rig.Zeros[byte](t, dev, size)
}

func TestDeeplyNestedRangesCompileWhateverTheStackLimit(t *testing.T) {
	if !inChild(t) {
		// The real compiler is needed, but no GPU.
		variables := append(standin.Build(t).Environment(), "WARPVEC_NVRTC="+filepath.Dir(needs.NVRTC(t).Path))
		runChildUnder(t, "-s $(ulimit -H -s)", variables...)
		runChildUnder(t, "-s 1024", variables...)
		return
	}
	dev := rig.GPU(t, force.Paths{})
	v := rig.Vector(t, dev, 1)
	var nested iter.Range[int] = v
	for range 148 {
		nested = iter.Map(nested, increment)
	}
	assert.NoError(t, algo.Copy(dev, v, nested))
}

func TestNVRTCIsFoundInTheWorkingDirectory(t *testing.T) {
	libraries := standin.Build(t)
	libraries.Run(t, "stand-in", func(t *testing.T) {
		t.Chdir(t.TempDir())
		require.NoError(t, os.Link(filepath.Join(string(libraries), "libnvrtc.so.12"), "libnvrtc.so.12"))
		assert.Contains(t, rig.GPU(t, force.Paths{}).String(), "NVRTC 12.0", "13 is on the linker's path")
	}, "WARPVEC_NVRTC=.")
}
