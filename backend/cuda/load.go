package cuda

import (
	"errors"
	"fmt"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/warpvec/warpvec/internal/cache"
	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/logs"
	"github.com/warpvec/warpvec/internal/nvrtc"
)

// kernel is a loaded one. The zero value is none.
type kernel struct {
	handle driver.Kernel
	stack  int // As driver.Context.Stack returns it.
}

// load finds each launch's kernel, and compiles those that are new side by side.
func (g *gpu) load(p *Plan) error {
	var missing []*launch
	for _, l := range p.launches {
		if l.kernel = g.loaded(l); l.kernel.handle == 0 {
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

// loaded returns a launch's kernel, if there is one yet.
func (g *gpu) loaded(l *launch) kernel { return (*g.kernels.Load())[string(l.key())] }

// loadOnce lets goroutines that need the same kernel share one compilation.
func (g *gpu) loadOnce(l *launch, target nvrtc.Target) (kernel, error) {
	key := string(l.key())
	k, err, _ := g.loading.Do(key, func() (any, error) {
		if k := g.loaded(l); k.handle != 0 { // Another goroutine has finished it since load looked.
			return k, nil
		}
		k, err := g.loadAnew(l, target)
		if err != nil {
			return kernel{}, fmt.Errorf("%s: %w", g.versions, err)
		}
		g.adding.Lock()
		defer g.adding.Unlock()
		kernels := maps.Clone(*g.kernels.Load())
		kernels[key] = k
		g.kernels.Store(&kernels)
		return k, nil
	})
	return k.(kernel), err
}

func (g *gpu) loadAnew(l *launch, target nvrtc.Target) (k kernel, err error) {
	const oldMaxParameterSize = 4096
	isOld := g.version < 12010 || !g.compiler.AtLeast(12, 1)
	if isOld && len(l.parameter) > oldMaxParameterSize {
		return k, fmt.Errorf("%w unless the driver and NVRTC are for CUDA 12.1 or later",
			l.parameterError(oldMaxParameterSize))
	}
	image, err := g.image(l, target)
	if err != nil {
		return k, err
	}
	if k.handle, err = g.Load(image, l.entry(), l.grid.SharedBytes); err != nil {
		return k, err
	}
	k.stack, err = g.Stack(k.handle)
	return k, err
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
	image, err := g.compile(l, target)
	if err != nil {
		return nil, fmt.Errorf("compiling %s for sm_%d: %w", l.describe(), target.Architecture, err)
	}
	log.Info("compiled a kernel", "took", time.Since(start))
	if diskErr == nil {
		diskErr = disk.Put(key, image)
	}
	if diskErr != nil && !errors.Is(diskErr, cache.ErrOff) {
		log.Warn("cannot keep a kernel in the cache", "cause", diskErr)
	}
	return image, nil
}

// CompileLimit is how long a call waits for one of its kernels to compile. Only tests change it.
var CompileLimit = 10 * time.Minute

// compile gives up after CompileLimit. NVRTC cannot be interrupted, so that compilation keeps its thread, and no second
// one of the same kernel starts while it lasts.
func (g *gpu) compile(l *launch, target nvrtc.Target) ([]byte, error) {
	key, source := string(l.key()), l.source()
	if err, isOverdue := g.overdue.Load(key); isOverdue {
		return nil, err.(error)
	}
	var output nvrtc.Output
	done := make(chan error, 1)
	go func() {
		var err error
		output, err = g.compiler.Compile(source, headers(), target)
		done <- err
	}()
	select {
	case err := <-done:
		return output.Image, err
	case <-time.After(CompileLimit):
	}
	err := fmt.Errorf("%w: NVRTC has not finished after %v; spell the operator differently, or try another NVRTC",
		errs.Untranslatable, CompileLimit)
	g.overdue.Store(key, err)
	go func() {
		<-done
		g.overdue.Delete(key)
	}()
	return nil, err
}
