package cuda

import (
	"errors"
	"fmt"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/warpvec/warpvec/internal/cache"
	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/logs"
	"github.com/warpvec/warpvec/internal/nvrtc"
)

// load finds each launch's kernel, and compiles those that are new side by side.
func (g *gpu) load(p *Plan) error {
	var missing []*launch
	for _, l := range p.launches {
		if l.kernel = g.loaded(l); l.kernel == 0 {
			missing = append(missing, l)
		}
	}
	if missing == nil {
		return nil
	}
	var group errgroup.Group
	for _, l := range missing {
		group.Go(func() (err error) {
			l.kernel, err = g.loadOnce(l, p.target.Target)
			return err
		})
	}
	return group.Wait()
}

// loaded returns a launch's kernel, or 0.
func (g *gpu) loaded(l *launch) driver.Kernel { return (*g.kernels.Load())[string(l.key())] }

// loadOnce lets goroutines that need the same kernel share one compilation.
func (g *gpu) loadOnce(l *launch, target nvrtc.Target) (driver.Kernel, error) {
	key := string(l.key())
	kernel, err, _ := g.loading.Do(key, func() (any, error) {
		if kernel := g.loaded(l); kernel != 0 { // Another goroutine has finished it since load looked.
			return kernel, nil
		}
		kernel, err := g.loadAnew(l, target)
		if err != nil {
			return driver.Kernel(0), fmt.Errorf("%s: %w", g.versions, err)
		}
		g.adding.Lock()
		defer g.adding.Unlock()
		kernels := maps.Clone(*g.kernels.Load())
		kernels[key] = kernel
		g.kernels.Store(&kernels)
		return kernel, nil
	})
	return kernel.(driver.Kernel), err
}

func (g *gpu) loadAnew(l *launch, target nvrtc.Target) (driver.Kernel, error) {
	const oldMaxParameterSize = 4096
	isOld := g.version < 12010 || !g.compiler.AtLeast(12, 1)
	if isOld && len(l.parameter) > oldMaxParameterSize {
		return 0, fmt.Errorf("%w unless the driver and NVRTC are for CUDA 12.1 or later",
			l.parameterError(oldMaxParameterSize))
	}
	image, err := g.image(l, target)
	if err != nil {
		return 0, err
	}
	return g.Load(image, l.entry(), l.grid.SharedBytes)
}

// image returns a launch's compiled kernel, from the disk if an earlier process left it there.
func (g *gpu) image(l *launch, target nvrtc.Target) ([]byte, error) {
	start, log := time.Now(), logs.Logger().With("kernel", l.entry(), "architecture", target.Architecture)
	key := g.compiler.Fingerprint(l.source(), headers(), target)
	disk, diskErr := cache.Default()
	if diskErr == nil {
		if image := disk.Get(key); image != nil {
			log.Debug("read a kernel from the cache", "took", time.Since(start))
			return image, nil
		}
	}
	output, err := l.compile(g.compiler, target)
	if err != nil {
		return nil, err
	}
	log.Info("compiled a kernel", "took", time.Since(start))
	if diskErr == nil {
		diskErr = disk.Put(key, output.Image)
	}
	if diskErr != nil && !errors.Is(diskErr, cache.ErrOff) {
		log.Warn("cannot keep a kernel in the cache", "cause", diskErr)
	}
	return output.Image, nil
}
