package cuda

import (
	"fmt"

	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/translate"
)

// faultReport is the kernels' Report: what has gone wrong in one call.
type faultReport struct {
	site     uint32 // Which check failed first, or 0. The translator numbers those in operators.
	disorder uint32 // Not 0 if a merge found its input out of order.
}

// faultSlot is the kernels' Faults, where one call's report lies on the GPU.
type faultSlot struct {
	faultReport
	_      uint32 // The kernels count blocks here.
	mirror uint64 // The address of a copy of the report in pinned memory, or 0.
}

const (
	reportSize, slotSize = 8, 24
	slotStateSize        = 16 // The part of a slot before its mirror.
	firstDataSite        = 1 << 31
)

// dataFaults lists the sites of the kernels' own checks, which they number from kBadIndexSite on.
var dataFaults = [...]error{
	fmt.Errorf("%w: an index in a Gather, Scatter, Permute or ReduceByIndex", errs.OutOfRange),
	errs.BadOffsets, errs.BadPiece, errs.NegativeCount, errs.CountOverflow, errs.BadEdges,
}

func (s faultReport) err() error {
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

// allocateOwnMemory gives the stream its fault slots, its look-back trees and its scratch.
func (b *Backend) allocateOwnMemory() error {
	const slotsSize = queue.FaultSlots * slotSize
	address, err := b.Stream.Allocate(slotsSize + 2*plan.TreeRoom + b.ownScratchSize)
	if err != nil {
		return err
	}
	b.faults, b.ownScratch = address, address+slotsSize+2*plan.TreeRoom
	if !b.Stream.IsForeign() { // Its owner might capture a call in a graph, and run that many times.
		b.plan.Trees = &plan.Trees{Clean: address + slotsSize, Stale: address + slotsSize + plan.TreeRoom}
	}
	clear(b.resources.reports.Bytes)
	if err := b.Stream.Copy(address, b.resources.emptySlots.Address, slotsSize); err != nil {
		return err
	}
	return b.Stream.Zero(address+slotsSize, 2*plan.TreeRoom)
}

func (b *Backend) reports() []faultReport { return memory.As[faultReport](b.resources.reports.Bytes) }

// Faults waits for the stream's work, and returns what has been reported in some slots of this stream or another.
func (b *Backend) Faults(of queue.Backend, slots []int) (faults map[int]error, _ error) {
	if err := b.Synchronize(); err != nil {
		return nil, err
	}
	for _, i := range slots {
		if err := of.(*Backend).reports()[i].err(); err != nil {
			if faults == nil {
				faults = map[int]error{}
			}
			faults[i] = err
		}
	}
	return faults, nil
}

// ClearFault empties a slot, ahead of later work.
func (b *Backend) ClearFault(slot int) error {
	b.reports()[slot] = faultReport{}
	return b.Stream.Zero(b.slotAddress(slot), slotStateSize)
}

func (b *Backend) slotAddress(slot int) uint64 { return b.faults + uint64(slot*slotSize) }
