package cuda

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/backend/cuda/kernels"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
	"github.com/warpvec/warpvec/internal/translate"
)

func TestTheHostAndTheKernelsAgreeOnFaultSlots(t *testing.T) {
	source := fmt.Sprintf(`#include "base/faults.cuh"
		using namespace warpvec;
		static_assert(sizeof(Faults) == %d && sizeof(Faults) == %d && sizeof(Report) == %d);
		static_assert(__INTADDR__(&((Faults*)0)->mirror) == %d && __INTADDR__(&((Faults*)0)->mirror) == %d);
		static_assert(__INTADDR__(&((Faults*)0)->site) == %d && __INTADDR__(&((Faults*)0)->disorder) == %d);
		`, slotSize, unsafe.Sizeof(faultSlot{}), reportSize, slotStateSize, unsafe.Offsetof(faultSlot{}.mirror),
		unsafe.Offsetof(faultSlot{}.site), unsafe.Offsetof(faultSlot{}.disorder))
	sites := map[string]error{
		"kBadIndexSite":      dataFaults[0],
		"kBadOffsetsSite":    errs.BadOffsets,
		"kBadPieceSite":      errs.BadPiece,
		"kNegativeCountSite": errs.NegativeCount,
		"kCountOverflowSite": errs.CountOverflow,
		"kBadEdgesSite":      errs.BadEdges,
	}
	require.Len(t, sites, len(dataFaults))
	for name, want := range sites {
		i := slices.IndexFunc(dataFaults[:], func(err error) bool { return errors.Is(err, want) })
		source += fmt.Sprintf("static_assert(%s == %du);\n", name, firstDataSite+uint32(i))
	}
	// A kernel gives the compiler something to emit.
	source += `extern "C" __global__ void empty() {}`
	_, err := needs.NVRTC(t).Compile(translate.Source()+source, kernels.Headers(), nvrtc.Target{Architecture: 80})
	require.NoError(t, err)
}
