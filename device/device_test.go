package device_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
)

func TestOpenRefusesUnknownNames(t *testing.T) {
	for _, name := range []string{"", "gpu", "CPU", "cuda:", "cuda:-1", "cuda:x", "cuda:99999999999"} {
		_, err := device.Open(name)
		assert.ErrorIs(t, err, device.ErrArgument, name)
	}
	_, err := device.Open("cuda:4096")
	assert.ErrorIs(t, err, device.ErrUnavailable)
}

func TestAutoTakesTheGPUOrSaysWhyNot(t *testing.T) {
	t.Setenv("WARPVEC_DEVICE", "")
	dev, err := device.Open("auto")
	require.NoError(t, err)
	defer dev.Close()

	gpu, err := device.Open("cuda")
	if err == nil {
		defer gpu.Close()
		assert.Equal(t, gpu.String(), dev.String())
		return
	}
	assert.ErrorIs(t, err, device.ErrUnavailable)
	assert.Regexp(t, "install|CGO_ENABLED|cuInit|sm_75", err.Error())
	assert.Regexp(t, `^cpu \(.*no GPU: `, dev.String())
	assert.Contains(t, dev.String(), err.Error())
}

func TestEnvironmentChoosesWhatAutoMeans(t *testing.T) {
	t.Setenv("WARPVEC_DEVICE", "cpu")
	dev, err := device.Open("auto")
	require.NoError(t, err)
	assert.Regexp(t, `^cpu \(\d+ cores\)$`, dev.String())

	t.Setenv("WARPVEC_DEVICE", "cuda:4096")
	_, err = device.Open("auto")
	assert.ErrorIs(t, err, device.ErrUnavailable, "a device that was asked for has no fallback")

	t.Setenv("WARPVEC_DEVICE", "tpu")
	_, err = device.Open("auto")
	assert.ErrorContains(t, err, "WARPVEC_DEVICE")
}

func TestDependentLaunchSwitch(t *testing.T) {
	t.Setenv("WARPVEC_DEVICE", "")
	t.Setenv("WARPVEC_DEPENDENT_LAUNCH", "no")
	_, err := device.Open("auto")
	assert.ErrorIs(t, err, device.ErrArgument)

	t.Setenv("WARPVEC_DEPENDENT_LAUNCH", "off")
	t.Run("cuda", func(t *testing.T) {
		assert.Equal(t, force.Off, rig.Backend(rig.GPU(t, force.Paths{})).Force.DependentLaunch)
	})
}

func TestClosedDevice(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, 1, 2, 3)
		require.NoError(t, dev.Close())
		_, err := v.ToSlice()
		assert.ErrorIs(t, err, device.ErrClosed)
		_, err = device.New[int](dev, 1)
		assert.ErrorIs(t, err, device.ErrClosed)
		assert.ErrorIs(t, dev.Sync(), device.ErrClosed)
		assert.NoError(t, v.Close())
		assert.NoError(t, dev.Close())
	})
}

func TestNilAndZeroDevices(t *testing.T) {
	for _, dev := range []*device.Device{nil, {}} {
		_, err := device.New[int](dev, 1)
		assert.ErrorIs(t, err, device.ErrArgument)
		assert.ErrorIs(t, dev.Sync(), device.ErrArgument)
		assert.Equal(t, "no device", dev.String())
	}
	_, err := device.New[int](nil, 1)
	assert.ErrorIs(t, err, device.ErrArgument)
}
