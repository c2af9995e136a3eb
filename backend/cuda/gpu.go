package cuda

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/logs"
	"github.com/warpvec/warpvec/internal/nvrtc"
)

const oldestArchitecture = 75

// gpu is what all the streams on one GPU share, for the life of the process.
type gpu struct {
	*driver.Context
	found    driver.Device
	ordinal  int
	compiler *nvrtc.Compiler
	version  driver.Version
	versions string // Names the GPU, its driver and the compiler.
	native   plan.Target

	kernels atomic.Pointer[map[string]kernel] // By the launch's key. It is replaced whole, so that a launch takes no lock.
	adding  sync.Mutex
	loading singleflight.Group
	overdue sync.Map // From a key to the error of a compilation that has passed its limit and is still running.

	idleResources freeList[*streamResources]
	idleStaging   freeList[*stagingBuffer]
	stagingInUse  chan struct{} // A semaphore.
}

var gpus struct {
	sync.Mutex
	opened []*gpu
}

func openGPU(ordinal int) (*gpu, error) {
	gpus.Lock()
	defer gpus.Unlock()
	if i := slices.IndexFunc(gpus.opened, func(g *gpu) bool { return g.ordinal == ordinal }); i >= 0 {
		return gpus.opened[i], gpus.opened[i].FatalError()
	}
	g, err := findGPU(ordinal)
	if err != nil {
		return nil, err
	}
	g.Context, err = g.found.Open()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", g.versions, err)
	}
	if g.native.Portable {
		logs.Logger().Warn("NVRTC is older than the GPU, so the driver finishes each kernel", "versions", g.versions)
	}
	gpus.opened = append(gpus.opened, g)
	return g, nil
}

// Describe returns the properties of a GPU, or why it cannot be used. It does not open the GPU.
func Describe(ordinal int) (driver.Device, error) {
	g, err := findGPU(ordinal)
	if err != nil {
		return driver.Device{}, err
	}
	return g.found, nil
}

// findGPU returns a gpu that has no context yet.
func findGPU(ordinal int) (*gpu, error) {
	version, err := driver.Load()
	if err != nil {
		return nil, err
	}
	device, err := driver.Describe(ordinal)
	if err != nil {
		return nil, err
	}
	compiler, err := nvrtc.Load(version.Major())
	if err != nil {
		return nil, fmt.Errorf("%s, sm_%d, driver for CUDA %v: %w", device.Name, device.Architecture, version, err)
	}
	g := &gpu{
		found: device, ordinal: ordinal, compiler: compiler, version: version, stagingInUse: make(chan struct{}, maxStagingBuffers),
		versions: fmt.Sprintf("%s, sm_%d, driver for CUDA %v, %v", device.Name, device.Architecture, version, compiler),
		native: plan.Target{
			Target:          nearestTarget(compiler.Architectures, device.Architecture),
			Multiprocessors: device.Multiprocessors,
			ResidentThreads: device.ResidentThreads,
			SharedLimit:     device.SharedMemoryLimit,

			HasLongParameters: version >= 12010 && compiler.AtLeast(12, 1),
		},
	}
	g.kernels.Store(&map[string]kernel{})
	if err := checkVersions(device, version, compiler.Major); err != nil {
		return nil, fmt.Errorf("%s: %w", g.versions, err)
	}
	return g, nil
}

// checkVersions refuses what cannot work together. A driver runs the cubins of any NVRTC up to its own major version.
func checkVersions(device driver.Device, version driver.Version, compilerMajor int) error {
	switch {
	case device.Architecture < oldestArchitecture:
		return fmt.Errorf("the GPU is too old: sm_%d or later is needed", oldestArchitecture)
	case !device.HasPools:
		return errors.New("the driver offers no memory pools on this GPU")
	case compilerMajor > version.Major():
		return fmt.Errorf("the driver is too old for this NVRTC: install NVRTC %d, or a driver for CUDA %d",
			version.Major(), compilerMajor)
	}
	return nil
}
