package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/standin"
)

func TestDoctorPassesAGPU(t *testing.T) {
	rig.GPU(t, force.Paths{})
	var out strings.Builder
	assert.True(t, doctor(&out), &out)
	assert.Regexp(t, `cuda:0 .*the self-test passed`, out.String())
}

func TestTheKnownCasesAreRightOnEachBackend(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) { assert.NoError(t, checkKnownCases(dev)) })
}

func TestAWrongKnownCaseIsNamed(t *testing.T) {
	standin.Build(t).Run(t, "stand-in", func(t *testing.T) {
		assert.ErrorContains(t, checkKnownCases(rig.GPU(t, force.Paths{})), "max(a, -b, c) of int32 [1 -9 2] is")
	})
}

func TestDoctorNamesWhatIsWrong(t *testing.T) {
	libraries := standin.Build(t)
	for _, c := range []struct{ name, variable, want string }{
		{"kernels that do nothing", "STAND_IN_GPU=90", `cuda:0 +PROBLEM: the self-test failed .* wrong result`},
		{"no NVRTC", "WARPVEC_NVRTC=" + t.TempDir(), `nvrtc +PROBLEM: .* install the CUDA toolkit`},
		{"the toolkit's stub", "STAND_IN_INIT=34", `driver +PROBLEM: .* is the CUDA toolkit's stub`},
		{"an old GPU", "STAND_IN_GPU=61", `cuda:0 +PROBLEM: .* sm_75 or later`},
		{"no cache", "WARPVEC_CACHE=" + filepath.Join(os.Args[0], "below"), `cache +PROBLEM: .* set WARPVEC_CACHE`},
	} {
		libraries.Run(t, c.name, func(t *testing.T) {
			var out strings.Builder
			assert.False(t, doctor(&out))
			assert.Regexp(t, c.want, out.String())
			assert.Regexp(t, `(?s)driver +(PROBLEM.*stub|for CUDA 13.0; GPUs: 1).*cpu .*the self-test passed`, out.String())
		}, c.variable)
	}
}
