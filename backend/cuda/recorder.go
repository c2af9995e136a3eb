package cuda

import (
	"cmp"
	"errors"
	"slices"

	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
)

// Recorder plans calls and loads their kernels, but launches none. For Record it also makes a CUDA graph of them; for
// Warm it keeps nothing.
type Recorder struct {
	gpu     *gpu
	force   force.Paths
	account *memory.Account
	plan    loadedPlan

	stream   *driver.Stream // The recorder's own, to allocate and capture on. It is nil for Warm.
	steps    []step
	scratch  []scratchBlock
	faults   uint64 // The one slot that all its calls share, which keeps the first fault.
	mayFault bool
	stack    int // The most that any of its kernels needs. It is charged like scratch.
	graph    driver.Graph
}

// step is one node of the graph: a launch or, if it has no kernel, a copy.
type step struct {
	kernel    driver.Kernel
	grid      driver.Grid
	parameter []byte

	dst, src uint64
	size     int
}

// scratchBlock is memory that a graph keeps. Its calls run one after another, so each may use every block.
type scratchBlock struct {
	address uint64
	size    int
	taken   bool // By the current call.
	isNew   bool // Whether that call has allocated it.
}

// dependentGraphs is the first driver that keeps programmatic dependent launch in a graph: CUDA 12.3 brought the
// edge data that a capture turns it into.
const dependentGraphs = 12030

// NewRecorder returns a recorder for this stream's GPU.
func (b *Backend) NewRecorder(keep bool) (queue.Recorder, error) {
	r := &Recorder{gpu: b.gpu, force: b.Force, account: b.account}
	if !keep {
		r.plan.Plan = plan.New(0, plan.Allocator{Allocate: func(int) (uint64, error) { return queue.PlaceholderAddress, nil }})
		return r, nil
	}
	stream, err := b.gpu.NewStream()
	if err != nil {
		return nil, err
	}
	faults, err := stream.Allocate(slotSize)
	if err == nil {
		err = stream.Zero(faults, slotSize) // Even a graph that cannot fault may count arrivals there.
	}
	if err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	r.stream, r.faults = stream, faults
	r.plan.Plan = plan.New(0, plan.Allocator{Allocate: r.allocateScratch, Undo: r.undoScratch})
	return r, nil
}

// allocateScratch takes the smallest block that fits and that the current call has not taken, or a new one.
func (r *Recorder) allocateScratch(size int) (uint64, error) {
	i := slices.IndexFunc(r.scratch, func(b scratchBlock) bool { return !b.taken && b.size >= size })
	if i >= 0 {
		r.scratch[i].taken = true
		return r.scratch[i].address, nil
	}
	address, err := allocateCharged(r.stream, r.account, size)
	if err != nil {
		return 0, err
	}
	r.scratch = append(r.scratch, scratchBlock{address, size, true, true})
	slices.SortFunc(r.scratch, func(a, b scratchBlock) int { return cmp.Compare(a.size, b.size) })
	return address, nil
}

// undoScratch lets go of the current call's blocks, and frees those that no earlier call uses.
func (r *Recorder) undoScratch() (first error) {
	for i, b := range r.scratch {
		r.scratch[i].taken = false
		if b.isNew {
			err := r.stream.Free(b.address)
			first = cmp.Or(first, err)
			r.account.Refund(b.size)
		}
	}
	r.scratch = slices.DeleteFunc(r.scratch, func(b scratchBlock) bool { return b.isNew })
	return first
}

// Add adds the launches that build plans.
func (r *Recorder) Add(build func(*plan.Plan)) error {
	for i := range r.scratch {
		r.scratch[i].taken, r.scratch[i].isNew = false, false
	}
	if err := r.gpu.prepare(&r.plan, &r.force, r.faults, build); err != nil {
		return err
	}
	if r.stream == nil {
		return nil
	}
	if err := r.growStack(r.plan.stack()); err != nil {
		return err
	}
	for i, l := range r.plan.Launches() {
		s := step{kernel: r.plan.kernels[i].handle, grid: l.Grid, parameter: slices.Clone(l.Parameter)}
		followsKernel := len(r.steps) > 0 && r.steps[len(r.steps)-1].kernel != 0
		s.grid.Dependent = s.grid.Dependent && followsKernel && r.gpu.version >= dependentGraphs
		r.steps = append(r.steps, s)
		r.mayFault = r.mayFault || r.plan.CanFault()
	}
	return nil
}

// growStack notes that the graph needs at least so much stack, and charges for the increase.
func (r *Recorder) growStack(stack int) error {
	if stack <= r.stack {
		return nil
	}
	increase := r.gpu.stackCharge(stack) - r.gpu.stackCharge(r.stack)
	if err := r.account.Charge(increase, func() error { return nil }); err != nil {
		return err
	}
	r.stack = stack
	return nil
}

// Copy adds a copy.
func (r *Recorder) Copy(dst, src memory.Region) error {
	r.steps = append(r.steps, step{dst: dst.Address(), src: src.Address(), size: dst.Size()})
	return nil
}

// Finish makes the graph.
func (r *Recorder) Finish() ([]queue.Replay, error) {
	steps := r.steps
	r.steps, r.plan = nil, loadedPlan{} // The graph outlives them.
	if len(steps) == 0 {
		return nil, nil
	}
	// Once the allocations have run, any stream may use the graph's memory.
	if err := r.stream.Synchronize(); err != nil {
		return nil, err
	}
	err := r.gpu.WithStack(r.stack, func() (err error) {
		r.graph, err = r.stream.Capture(func() error { return r.enqueue(steps) })
		return err
	})
	return []queue.Replay{r.replay}, err
}

func (r *Recorder) enqueue(steps []step) error {
	if r.mayFault {
		if err := r.stream.Zero(r.faults, slotSize); err != nil {
			return err
		}
	}
	for _, s := range steps {
		if err := s.enqueue(r.stream); err != nil {
			return err
		}
	}
	return nil
}

func (s step) enqueue(stream *driver.Stream) error {
	if s.kernel == 0 {
		return stream.Copy(s.dst, s.src, s.size)
	}
	return stream.Launch(s.kernel, s.grid, s.parameter)
}

// replay launches the graph. Its kernels hold the address of the graph's own fault slot, so the report there is then copied
// to where this call's is read.
func (r *Recorder) replay(on queue.Backend, slot int) (queue.Effect, error) {
	b := on.(*Backend)
	if err := r.gpu.WithStack(r.stack, func() error { return b.Stream.Replay(r.graph) }); err != nil {
		return queue.Untouched, err
	}
	if !r.mayFault {
		return queue.Written, nil
	}
	return queue.MayFault, b.Stream.Copy(b.resources.reports.Address+uint64(slot*reportSize), r.faults, reportSize)
}

// Close frees the graph and its scratch, which no replay may be using. It takes every step even if one fails, and
// returns the first error.
func (r *Recorder) Close() error {
	if r.stream == nil {
		return nil
	}
	var failures []error
	failures = append(failures, r.gpu.FreeGraph(r.graph))
	failures = append(failures, r.stream.Free(r.faults))
	r.account.Refund(r.gpu.stackCharge(r.stack))
	for _, b := range r.scratch {
		failures = append(failures, r.stream.Free(b.address))
		r.account.Refund(b.size)
	}
	failures = append(failures, r.stream.Synchronize())
	failures = append(failures, r.stream.Close())
	return cmp.Or(failures...)
}
