package cuda

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/warpvec/warpvec/backend/cuda/kernels"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/internal/cache"
	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/logs"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/ranges"
)

// kernel is a kernel that the driver has loaded. The zero value is none.
type kernel struct {
	handle driver.Kernel
	stack  int // The bytes of stack that each thread needs, as driver.Context.Stack returns them.
}

// loadedPlan is a plan with the kernel of each of its launches.
type loadedPlan struct {
	*plan.Plan
	kernels []kernel
}

// stack returns the most stack that any of the kernels needs.
func (p *loadedPlan) stack() (most int) {
	for _, k := range p.kernels {
		most = max(most, k.stack)
	}
	return most
}

// prepare builds a plan and loads its kernels.
func (g *gpu) prepare(p *loadedPlan, forced *force.Paths, faults uint64, build func(*plan.Plan)) error {
	target := g.targetFor(forced.Architecture)
	if err := p.Build(target, forced, faults, build); err != nil {
		return err
	}
	p.kernels = p.kernels[:0]
	for _, l := range p.Launches() {
		p.kernels = append(p.kernels, g.loaded(l))
	}
	if slices.Contains(p.kernels, kernel{}) {
		return g.loadMissing(p, target.Target)
	}
	return nil
}

// Precompile loads every kernel that build may need if its call's ranges have other lengths.
func (b *Backend) Precompile(call *ranges.Call, build func(*plan.Plan)) error {
	target := b.gpu.targetFor(b.Force.Architecture)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, l := range plan.AtEveryLength(target, &b.Force, call, build) {
		group.Go(func() error {
			_, err := b.gpu.loadOnce(l, target.Target)
			return err
		})
	}
	return group.Wait()
}

// loaded returns a launch's kernel, if there is one yet.
func (g *gpu) loaded(l *plan.Launch) kernel { return (*g.kernels.Load())[string(l.Key())] }

// loadMissing compiles the plan's new kernels side by side.
func (g *gpu) loadMissing(p *loadedPlan, target nvrtc.Target) error {
	var group errgroup.Group
	for i, l := range p.Launches() {
		if p.kernels[i].handle != 0 {
			continue
		}
		group.Go(func() (err error) {
			p.kernels[i], err = g.loadOnce(l, target)
			return err
		})
	}
	return group.Wait()
}

// loadOnce lets goroutines that need the same kernel share one compilation.
func (g *gpu) loadOnce(l *plan.Launch, target nvrtc.Target) (kernel, error) {
	key := string(l.Key())
	k, err, _ := g.loading.Do(key, func() (any, error) {
		if k := g.loaded(l); k.handle != 0 { // Another goroutine has finished it since prepare looked.
			return k, nil
		}
		k, err := g.loadAnew(l, target)
		if err != nil {
			return kernel{}, fmt.Errorf("%s: %w", g.versions, err)
		}
		g.adding.Lock()
		defer g.adding.Unlock()
		grown := maps.Clone(*g.kernels.Load())
		grown[key] = k
		g.kernels.Store(&grown)
		return k, nil
	})
	return k.(kernel), err
}

func (g *gpu) loadAnew(l *plan.Launch, target nvrtc.Target) (k kernel, err error) {
	const oldMaxParameterSize = 4096
	if !g.native.HasLongParameters && len(l.Parameter) > oldMaxParameterSize {
		return k, fmt.Errorf("%w unless the driver and NVRTC are for CUDA 12.1 or later",
			l.ParameterError(oldMaxParameterSize))
	}
	image, err := g.image(l, target)
	if err != nil {
		return k, err
	}
	k.handle, err = g.Load(image, l.Entry(), l.Grid.SharedBytes)
	if err != nil {
		return k, err
	}
	k.stack, err = g.Stack(k.handle)
	return k, err
}

// image returns a launch's compiled kernel, from the disk if an earlier process left it there.
func (g *gpu) image(l *plan.Launch, target nvrtc.Target) ([]byte, error) {
	start, log := time.Now(), logs.Logger().With("kernel", l.Entry(), "architecture", target.Architecture)
	key := g.compiler.Fingerprint(l.Source(), kernels.Headers(), target)
	disk, diskErr := cache.Default()
	if diskErr == nil {
		if image := disk.Get(key); image != nil {
			log.Debug("read a kernel from the cache", "took", time.Since(start))
			return image, nil
		}
	}
	image, err := g.compile(l, target)
	if err != nil {
		return nil, fmt.Errorf("compiling %s for sm_%d: %w", l.Describe(), target.Architecture, err)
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
func (g *gpu) compile(l *plan.Launch, target nvrtc.Target) ([]byte, error) {
	key, source := string(l.Key()), l.Source()
	if err, isOverdue := g.overdue.Load(key); isOverdue {
		return nil, err.(error)
	}
	var output nvrtc.Output
	done := make(chan error, 1)
	go func() {
		var err error
		output, err = g.compiler.Compile(source, kernels.Headers(), target)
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
		<-done //nolint:errcheck // The call that wanted the kernel has failed already.
		g.overdue.Delete(key)
	}()
	return nil, err
}
