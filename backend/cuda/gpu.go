package cuda

import (
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/nvrtc"
)

const oldestArchitecture = 75

// gpu is what all the streams on one GPU share, for the life of the process.
type gpu struct {
	*driver.Context
	ordinal  int
	compiler *nvrtc.Compiler
	native   target

	mu      sync.RWMutex
	kernels map[kernelKey]driver.Kernel
	loading singleflight.Group
}

type kernelKey struct {
	target nvrtc.Target
	class  string
}

// target is what a plan needs to know of a GPU.
type target struct {
	nvrtc.Target
	multiprocessors int
	sharedLimit     int // Bytes for one block.
}

var gpus struct {
	sync.Mutex
	opened []*gpu
}

func openGPU(ordinal int) (*gpu, error) {
	gpus.Lock()
	defer gpus.Unlock()
	if i := slices.IndexFunc(gpus.opened, func(g *gpu) bool { return g.ordinal == ordinal }); i >= 0 {
		return gpus.opened[i], nil
	}
	if err := driver.Load(); err != nil {
		return nil, err
	}
	compiler, err := nvrtc.Load() // Before the context, which is costly and would be no use without it.
	if err != nil {
		return nil, err
	}
	context, err := driver.Open(ordinal, oldestArchitecture)
	if err != nil {
		return nil, err
	}
	g := &gpu{
		Context: context, ordinal: ordinal, compiler: compiler,
		native:  target{nearestTarget(compiler.Architectures, context.Architecture), context.Multiprocessors, context.SharedMemoryLimit},
		kernels: map[kernelKey]driver.Kernel{},
	}
	gpus.opened = append(gpus.opened, g)
	return g, nil
}

// nearestTarget asks for a cubin if the compiler knows the architecture, and else for PTX for the one before.
func nearestTarget(known []int, architecture int) nvrtc.Target {
	i, found := slices.BinarySearch(known, architecture)
	if found || i == 0 {
		return nvrtc.Target{Architecture: architecture}
	}
	return nvrtc.Target{Architecture: known[i-1], Portable: true}
}

// targetFor returns the GPU's own target or, if architecture is not 0, a stand-in for that older GPU.
func (g *gpu) targetFor(architecture int) target {
	if architecture == 0 || architecture >= g.Architecture {
		return g.native
	}
	const leastSharedLimit = 64 << 10 // Turing's.
	return target{nvrtc.Target{Architecture: architecture, Portable: true}, g.Multiprocessors, leastSharedLimit}
}

// load finds each launch's kernel, and compiles those that are new side by side.
func (g *gpu) load(p *Plan) error {
	var missing []*launch
	g.mu.RLock()
	for _, l := range p.launches {
		if l.kernel = g.kernels[kernelKey{p.target.Target, string(l.key())}]; l.kernel == 0 {
			missing = append(missing, l)
		}
	}
	g.mu.RUnlock()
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

// loadOnce lets goroutines that need the same kernel share one compilation.
func (g *gpu) loadOnce(l *launch, target nvrtc.Target) (driver.Kernel, error) {
	key := kernelKey{target, string(l.key())}
	kernel, err, _ := g.loading.Do(fmt.Sprint(key.target)+key.class, func() (any, error) {
		output, err := l.compile(g.compiler, target)
		if err != nil {
			return driver.Kernel(0), err
		}
		kernel, err := g.Load(output.Image, l.entry(), l.grid.SharedBytes)
		if err == nil {
			g.mu.Lock()
			defer g.mu.Unlock()
			g.kernels[key] = kernel
		}
		return kernel, err
	})
	return kernel.(driver.Kernel), err
}
