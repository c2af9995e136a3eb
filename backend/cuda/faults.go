package cuda

import (
	"fmt"
	"slices"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/translate"
)

// faultSlot is where one call's kernels report. It mirrors the kernels' Faults.
type faultSlot struct {
	site     uint32 // Which check failed first, or 0. The translator numbers those in operators.
	disorder uint32 // Not 0 if a merge found its input out of order.
	_        uint32 // The kernels count blocks here.
}

const (
	slotSize      = 12
	firstDataSite = 1 << 31
)

// dataFaults lists the sites of the kernels' own checks, which they number from kBadIndexSite on.
var dataFaults = [...]error{
	fmt.Errorf("%w: an index in a Gather, Scatter, Permute or ReduceByIndex", errs.OutOfRange),
	errs.BadOffsets, errs.BadPiece, errs.NegativeCount, errs.CountOverflow, errs.BadEdges,
}

func (s faultSlot) err() error {
	switch {
	case s.site >= firstDataSite:
		return dataFaults[s.site-firstDataSite]
	case s.site != 0:
		return translate.FaultError(s.site)
	case s.disorder != 0:
		return fmt.Errorf("%w, or input that must be sorted is not, and elements were lost "+
			"(for floats with NaNs, use ops.Less)", errs.Comparator)
	}
	return nil
}

func (b *Backend) allocateFaultSlots() error {
	const size = queue.FaultSlots * slotSize
	address, err := b.Stream.Allocate(size + ownScratchSize)
	if err != nil {
		return err
	}
	b.faults, b.ownScratch = address, address+size
	return b.Stream.Zero(address, size)
}

// Faults waits for the stream's work, and returns what lies in some slots of this stream or another.
//
// Slots in host memory would spare the copy, but on an H100 a Transform whose 2^28 elements all fault then takes 4.8 s.
func (b *Backend) Faults(of queue.Backend, slots []int) (map[int]error, error) {
	first, end := slices.Min(slots), slices.Max(slots)+1
	hostCopy := b.resources.faults
	if err := b.Stream.Copy(hostCopy.Address, of.(*Backend).slotAddress(first), (end-first)*slotSize); err != nil {
		return nil, err
	}
	if err := b.Synchronize(); err != nil {
		return nil, err
	}
	copied := memory.As[faultSlot](hostCopy.Bytes)
	faults := map[int]error{}
	for _, i := range slots {
		if err := copied[i-first].err(); err != nil {
			faults[i] = err
		}
	}
	return faults, nil
}

// ClearFault empties a slot, ahead of later work.
func (b *Backend) ClearFault(slot int) error { return b.Stream.Zero(b.slotAddress(slot), slotSize) }

func (b *Backend) slotAddress(slot int) uint64 { return b.faults + uint64(slot*slotSize) }
