package device_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/standin"
	"github.com/warpvec/warpvec/ops"
)

var errWrongData = errors.New("wrong data")

// useEverything goes on after an error, as a careless program would. Data must come back intact or not at all.
func useEverything(dev *device.Device) error {
	want := []int{1, 2, 3}
	s, streamErr := dev.NewStream()
	v, vectorErr := device.FromSlice(dev, want)
	w, zerosErr := device.New[int](s, 1<<16)
	p, pinnedErr := device.NewPinned[int](dev, 3)
	g, graphErr := dev.Record(func(ex device.Executor) error {
		if err := algo.MergeSort(ex, w, ops.Less); err != nil {
			return err
		}
		if err := algo.Transform(ex, w, w, reciprocal); err != nil {
			return err
		}
		return device.Download(ex, p, v)
	})
	failures := []error{streamErr, vectorErr, zerosErr, pinnedErr, graphErr, algo.MergeSort(dev, w, ops.Less)}
	runErr := g.Run(s)
	viaPinned, elementsErr := p.Elements()
	direct, readErr := v.ToSlice()
	if cmp.Or(runErr, elementsErr, errors.Join(failures...)) == nil && !slices.Equal(viaPinned, want) ||
		readErr == nil && !slices.Equal(direct, want) {
		return errWrongData
	}
	return errors.Join(append(failures, runErr, elementsErr, readErr, algo.Transform(dev, w, w, reciprocal),
		errorOf(algo.Reduce(s, w, 0, ops.Plus)), dev.Sync(), g.Close(), w.Close(), v.Close(), p.Close(), s.Close())...)
}

func TestAnyDriverCallMayFail(t *testing.T) {
	libraries := standin.Build(t)
	for name, result := range map[string]int{"as invalid": 1, "for lack of memory": 2} {
		libraries.Run(t, name, func(t *testing.T) {
			dev, calls := rig.GPU(t, force.Paths{}), 0
			for failed := true; failed; calls++ {
				standin.Fail("cu", calls, result)
				err := useEverything(dev)
				failed = standin.Disarm()
				require.NotErrorIs(t, err, errWrongData, "call %d", calls)
				require.False(t, failed && err == nil && result == 1, "the failure of call %d went unreported", calls)
				require.NoError(t, useEverything(dev), "after call %d failed", calls)
				require.Zero(t, memoryOf(t, dev).InUse, "after call %d failed", calls)
			}
			assert.Greater(t, calls, 50)
		})
	}
}

// checkLost takes the error that first said that the GPU was lost, and objects made before that.
func checkLost(t *testing.T, first error, dev *device.Device, s *device.Stream, v *device.Vector[int], cause string) {
	t.Helper()
	nothing := func(device.Executor) error { return nil }
	for i, err := range []error{
		first, dev.Sync(), s.SyncContext(t.Context()), errorOf(dev.NewStream()), errorOf(dev.Memory()), dev.Trim(),
		errorOf(dev.Record(nothing)), dev.Warm(nothing), errorOf(device.New[int](s, 0)),
		errorOf(v.ToSlice()), v.Set(0, 1),
		algo.Transform(dev, v.Slice(0, 0), v.Slice(0, 0), increment), errorOf(algo.Reduce(s, v, 0, ops.Plus)),
		errorOf(device.Open("cuda")), v.Close(), s.Close(), dev.Close(),
	} {
		assert.ErrorIs(t, err, device.ErrLost, "case %d", i)
		assert.ErrorContains(t, err, cause, "case %d", i)
	}

	t.Setenv("WARPVEC_DEVICE", "")
	cpu, err := device.Open("auto")
	require.NoError(t, err)
	assert.Regexp(t, "^cpu .*"+cause, cpu.String())
	w := rig.Vector(t, cpu, 2, 1)
	require.NoError(t, algo.MergeSort(cpu, w, ops.Less))
	assert.Equal(t, []int{1, 2}, rig.Read(t, w))
}

func openToLose(t *testing.T) (*device.Device, *device.Stream, *device.Vector[int]) {
	t.Helper()
	dev := rig.GPU(t, force.Paths{})
	return dev, rig.Stream(t, dev), rig.Vector(t, dev, 1)
}

func TestAFatalDriverErrorSticks(t *testing.T) {
	libraries := standin.Build(t)
	for _, function := range []string{
		"cuLaunchKernelEx", "cuStreamSynchronize", "cuEventSynchronize", "cuStreamWaitEvent", "cuMemAllocFromPoolAsync",
		"cuMemFreeAsync", "cuMemcpyHtoDAsync", "cuMemHostRegister", "cuModuleLoadData",
		"cuStreamEndCapture", "cuGraphLaunch",
	} {
		libraries.Run(t, function, func(t *testing.T) {
			const illegalAddress = 700
			dev, s, v := openToLose(t)
			standin.Fail(function, 0, illegalAddress)
			checkLost(t, useEverything(dev), dev, s, v, function+": injected")
		})
	}
}

// It makes the GPU unusable for its process, so it takes one of its own.
func TestAKernelThatStraysLosesTheGPU(t *testing.T) {
	if !inChild(t) {
		rig.GPU(t, force.Paths{})
		runChild(t)
		return
	}
	dev, s, v := openToLose(t)
	stream := rig.Backend(dev).Stream
	stray, err := needs.NVRTC(t).Compile(`extern "C" __global__ void stray(int* p) { *p = 1; }`, nil,
		nvrtc.Target{Architecture: 75, Portable: true})
	require.NoError(t, err)
	kernel, err := stream.Load(stray.Image, "stray", 0)
	require.NoError(t, err)
	require.NoError(t, stream.Launch(kernel, driver.Grid{Blocks: 1, Threads: 1}, make([]byte, 8)))
	checkLost(t, dev.Sync(), dev, s, v, "CUDA_ERROR_ILLEGAL_ADDRESS")
}

func TestMismatchedVersions(t *testing.T) {
	libraries := standin.Build(t)
	for _, c := range []struct {
		name          string
		driver, gpu   int
		absent        []string
		want, refusal string
	}{
		{name: "all new", driver: 13000, gpu: 90, want: "sm_90, NVRTC 13.0"},
		{name: "old driver", driver: 12040, gpu: 90, want: "sm_90, NVRTC 12.0"},
		{name: "old NVRTC", driver: 13000, gpu: 90, absent: []string{"13"}, want: "sm_90, NVRTC 12.0"},
		{name: "future driver and GPU", driver: 14000, gpu: 150, want: "sm_150, NVRTC 13.0"},
		{name: "old driver and new NVRTC", driver: 12040, gpu: 90, absent: []string{"12"},
			refusal: "Stand-in GPU, sm_90, driver for CUDA 12.4, NVRTC 13.0: .*install NVRTC 12, or a driver"},
		{name: "old GPU", driver: 13000, gpu: 70,
			refusal: "Stand-in GPU, sm_70, driver for CUDA 13.0, NVRTC 13.0: .*sm_75"},
		{name: "no NVRTC", driver: 13000, gpu: 90, absent: []string{"12", "13"},
			refusal: "Stand-in GPU, sm_90, driver for CUDA 13.0: NVRTC 12 or 13 is missing.*install"},
	} {
		libraries.Run(t, c.name, func(t *testing.T) {
			directory := t.TempDir()
			t.Setenv("WARPVEC_NVRTC", directory)
			for _, major := range []string{"12", "13"} {
				if name := "libnvrtc.so." + major; !slices.Contains(c.absent, major) {
					require.NoError(t, os.Symlink(filepath.Join(string(libraries), name), filepath.Join(directory, name)))
				}
			}
			dev, err := device.Open("cuda")
			if c.refusal != "" {
				require.ErrorIs(t, err, device.ErrUnavailable)
				assert.Regexp(t, c.refusal, err.Error())
				return
			}
			require.NoError(t, err)
			assert.Contains(t, dev.String(), c.want)

			const unsupportedPTX = 222
			standin.Fail("cuModuleLoadData", 0, unsupportedPTX)
			err = useEverything(dev)
			gpu, compiler, _ := strings.Cut(c.want, ", ")
			assert.ErrorContains(t, err, fmt.Sprintf("%s, driver for CUDA %v, %s", gpu, driver.Version(c.driver), compiler))
			assert.NoError(t, useEverything(dev))
		}, fmt.Sprint("STAND_IN_DRIVER=", c.driver), fmt.Sprint("STAND_IN_GPU=", c.gpu))
	}
}

// The compiler's minor version may be later than the driver's, and a kernel for a GPU that it does not know is
// loaded as PTX.
func TestADriverTakesThePTXOfALaterCompiler(t *testing.T) {
	libraries := standin.Build(t)
	for version, ptx := range map[int]int{12000: 80, 12050: 85, 12060: 85, 12080: 87, 12090: 88, 13000: 90, 13010: 91} {
		libraries.Run(t, fmt.Sprint(version), func(t *testing.T) {
			stream := rig.Backend(rig.GPU(t, force.Paths{})).Stream
			for _, label := range []string{"8.0", "8.8", "9.2", "10.0"} {
				assert.NoError(t, errorOf(stream.Load([]byte("//\n.version "+label+"\n.target sm_90\n\x00"), "k", 0)), label)
			}
		}, fmt.Sprint("STAND_IN_DRIVER=", version), fmt.Sprint("STAND_IN_PTX=", ptx))
	}
}

func TestGraphsHaveDependentLaunchFromCUDA123(t *testing.T) {
	libraries := standin.Build(t)
	for version, dependent := range map[int]int{12020: 0, 12030: 1} {
		libraries.Run(t, fmt.Sprint(version), func(t *testing.T) {
			dev := rig.GPU(t, force.Paths{})
			v := rig.Vector(t, dev, 1)
			require.NoError(t, errorOf(dev.Record(func(ex device.Executor) error {
				if err := algo.Transform(ex, v, v, increment); err != nil {
					return err
				}
				return algo.Transform(ex, v, v, increment)
			})))
			assert.Equal(t, dependent, standin.Dependent())
		}, fmt.Sprint("STAND_IN_DRIVER=", version))
	}
}

func TestLargeBoundValuesNeedCUDA121(t *testing.T) {
	libraries := standin.Build(t)
	for version, want := range map[int]error{12000: device.ErrTooLarge, 12040: device.ErrTooLarge, 13000: nil} {
		libraries.Run(t, fmt.Sprint(version), func(t *testing.T) { // Before 13.0, the stand-in has NVRTC 12.0.
			dev := rig.GPU(t, force.Paths{})
			v := rig.Vector(t, dev, 1)
			err := algo.Transform(dev, v, v, ops.Bind([512]int{}, func(table [512]int, x int) int { return table[x&511] }))
			if require.ErrorIs(t, err, want); err != nil {
				assert.Regexp(t, "NVRTC 12.0: .* takes 4096 unless .* 12.1 or later", err.Error())
			}
			assert.Equal(t, []int{1}, rig.Read(t, v))
		}, fmt.Sprint("STAND_IN_DRIVER=", version))
	}
}

func TestQueuingAWarmTransformAllocatesNothing(t *testing.T) {
	standin.Build(t).Run(t, "stand-in", func(t *testing.T) {
		dev := rig.GPU(t, force.Paths{})
		v, w := rig.Vector(t, dev, 1), rig.Vector(t, dev, 2)
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			if err := algo.Transform2(dev, v, v, w, ops.Plus); err != nil {
				t.Error(err)
			}
		}))
	})
}
