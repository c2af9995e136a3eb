package cuda

import (
	"cmp"
	"slices"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
)

// Rehearsal plans calls and loads their kernels. If it is recording, it makes a CUDA graph of them.
type Rehearsal struct {
	gpu     *gpu
	force   force.Paths
	account *memory.Account
	plan    Plan

	stream  *driver.Stream // Its own, to allocate and capture on. Nil unless it is recording.
	steps   []step
	scratch []scratchBlock
	faults  uint64 // The one slot that all its calls share, which keeps the first fault.
	inDoubt bool
	stack   int // The most that any of its kernels needs. It is charged like scratch.
	graph   driver.Graph
}

// step is a launch or, without a kernel, a copy.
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
	taken   bool
}

// dependentGraphs is the first driver that keeps programmatic dependent launch in a graph: CUDA 12.3 brought the
// edge data that a capture turns it into.
const dependentGraphs = 12030

// Rehearse returns a rehearsal of calls on this stream's device.
func (b *Backend) Rehearse(recording bool) (_ queue.Rehearsal, err error) {
	r := &Rehearsal{gpu: b.gpu, force: b.Force, account: b.account}
	r.plan.allocate = func(int) (uint64, error) { return queue.PhantomAddress, nil }
	if !recording {
		return r, nil
	}
	if r.stream, err = b.gpu.NewStream(); err != nil {
		return nil, err
	}
	if r.faults, err = r.stream.Allocate(slotSize); err != nil {
		return nil, cmp.Or(err, r.stream.Close())
	}
	r.plan.allocate = r.reserve
	return r, nil
}

// reserve takes the smallest free block that fits, or a new one.
func (r *Rehearsal) reserve(size int) (uint64, error) {
	i := slices.IndexFunc(r.scratch, func(b scratchBlock) bool { return !b.taken && b.size >= size })
	if i >= 0 {
		r.scratch[i].taken = true
		return r.scratch[i].address, nil
	}
	address, err := allocateCharged(r.stream, r.account, size)
	if err == nil {
		r.scratch = append(r.scratch, scratchBlock{address, size, true})
		slices.SortFunc(r.scratch, func(a, b scratchBlock) int { return cmp.Compare(a.size, b.size) })
	}
	return address, err
}

// Add adds the launches that build plans.
func (r *Rehearsal) Add(build func(*Plan)) error {
	for i := range r.scratch {
		r.scratch[i].taken = false
	}
	if err := r.gpu.prepare(&r.plan, &r.force, r.faults, build); err != nil || r.stream == nil {
		return err
	}
	if stack := r.plan.stack(); stack > r.stack {
		more := r.gpu.stackCharge(stack) - r.gpu.stackCharge(r.stack)
		if err := r.account.Charge(more, func() error { return nil }); err != nil {
			return err
		}
		r.stack = stack
	}
	for _, l := range r.plan.launches {
		s := step{kernel: l.kernel.handle, grid: l.grid, parameter: slices.Clone(l.parameter)}
		followsKernel := len(r.steps) > 0 && r.steps[len(r.steps)-1].kernel != 0
		s.grid.Dependent = s.grid.Dependent && followsKernel && r.gpu.version >= dependentGraphs
		r.steps, r.inDoubt = append(r.steps, s), r.inDoubt || r.plan.canFault
	}
	return nil
}

// Copy adds a copy.
func (r *Rehearsal) Copy(dst, src memory.Region) error {
	r.steps = append(r.steps, step{dst: dst.Address(), src: src.Address(), size: dst.Size()})
	return nil
}

// Finish makes the graph.
func (r *Rehearsal) Finish() (parts []queue.Replay, err error) {
	if len(r.steps) > 0 {
		if err = r.stream.Wait(); err == nil { // Any stream may then use its memory.
			err = r.gpu.WithStack(r.stack, func() (err error) {
				r.graph, err = r.stream.Capture(r.enqueue)
				return err
			})
		}
		parts = append(parts, r.replay)
	}
	r.steps, r.plan = nil, Plan{}
	return parts, err
}

func (r *Rehearsal) enqueue() (err error) {
	if r.inDoubt {
		err = r.stream.Zero(r.faults, slotSize)
	}
	for _, s := range r.steps {
		switch {
		case err != nil:
		case s.kernel != 0:
			err = r.stream.Launch(s.kernel, s.grid, s.parameter)
		default:
			err = r.stream.Copy(s.dst, s.src, s.size)
		}
	}
	return err
}

func (r *Rehearsal) replay(on queue.Backend, slot int) (queue.Effect, error) {
	b := on.(*Backend)
	if err := r.gpu.WithStack(r.stack, func() error { return b.Stream.Replay(r.graph) }); err != nil {
		return queue.Untouched, err
	}
	if !r.inDoubt {
		return queue.Written, nil
	}
	return queue.InDoubt, b.Stream.Copy(b.slotAddress(slot), r.faults, slotSize)
}

// Close frees the graph and its scratch, which no replay may be using.
func (r *Rehearsal) Close() error {
	if r.stream == nil {
		return nil
	}
	err := cmp.Or(r.gpu.FreeGraph(r.graph), r.stream.Free(r.faults))
	r.account.Refund(r.gpu.stackCharge(r.stack))
	for _, b := range r.scratch {
		err = cmp.Or(err, r.stream.Free(b.address))
		r.account.Refund(b.size)
	}
	return cmp.Or(err, r.stream.Wait(), r.stream.Close())
}
