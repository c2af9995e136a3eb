package cuda

import (
	"fmt"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/translate"
)

// slot is where one call's kernels report: Faults in base.cuh.
type slot struct{ site, disorder uint32 }

const (
	slotSize      = 8
	firstDataSite = 1 << 31
)

// dataFaults lists the sites that base.cuh numbers from kBadIndexSite on.
var dataFaults = [...]error{
	fmt.Errorf("%w: an index in a Permute", errs.OutOfRange), errs.BadOffsets, errs.BadPiece, errs.NegativeCount,
	errs.CountOverflow, errs.BadEdges,
}

func (s slot) err() error {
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

// Wait finishes all work, and returns and clears the faults in the first count slots.
func (b *Backend) Wait(count int) (map[int]error, error) {
	if count == 0 {
		return nil, b.Stream.Wait()
	}
	slots := make([]slot, count)
	if err := b.Stream.Download(memory.Bytes(slots), b.faults); err != nil {
		return nil, err
	}
	faults := map[int]error{}
	for i, s := range slots {
		if err := s.err(); err != nil {
			faults[i] = err
		}
	}
	if len(faults) == 0 {
		return nil, nil
	}
	return faults, b.Stream.Zero(b.faults, count*slotSize)
}
