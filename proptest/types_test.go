package proptest

import (
	"embed"
	"testing"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// These element types cover many sizes and alignments. Their comparators look at only a few bits, which leaves many
// ties to show whether a sort is stable. An element is wide if it takes too many registers for the usual kernels.
type (
	padded struct {
		Key  int8
		Rest int64
	}
	record[Rest any] struct {
		Key  uint8
		Rest Rest
	}
	aligned[Rest any] struct {
		Key  uint64
		Rest Rest
	}

	bytes2  = record[uint8]
	bytes3  = record[[2]uint8]
	bytes6  = record[[2]uint16]
	bytes7  = record[[6]uint8]
	bytes12 = record[[2]float32]
	bytes13 = record[[12]uint8]
	bytes24 = aligned[[2]uint64]
	bytes33 = record[[32]uint8] // Wide, since each byte takes a register.
	bytes80 = aligned[[9]uint64]
	bytes88 = aligned[[10]uint64] // The smallest wide element of whole words.
	bytes1K = aligned[[127]uint64]
	huge    = aligned[[2047]uint64]
	largest = aligned[[4095]uint64]
)

func lessPadded(a, b padded) bool                 { return a.Key < b.Key }
func lessRecord[R any](a, b record[R]) bool       { return a.Key < b.Key }
func lessAligned[R any](a, b aligned[R]) bool     { return a.Key>>54 < b.Key>>54 }
func lessHighBits[T ~int32 | ~int64](a, b T) bool { return a>>20 < b>>20 }

// path is one way through the CUDA backend: its tuning's own choices, or some that are forced.
type path struct {
	name   string
	forced force.Paths
}

var (
	tuned       = path{"cuda", force.Paths{}}
	loads       = path{"loads", force.Paths{LoadMethod: force.Loads}}
	async       = path{"async copy", force.Paths{LoadMethod: force.AsyncCopy}}
	bulk        = path{"bulk copy", force.Paths{LoadMethod: force.BulkCopy}}
	turing      = path{"sm_75", force.Paths{Architecture: 75}}
	ampere      = path{"sm_80", force.Paths{Architecture: 80}}
	loadMethods = []path{tuned, loads, async, bulk}
)

// on checks the GPU once on each of the paths.
func on(paths ...path) Option {
	var gpus []gpuRun
	for _, p := range paths {
		gpus = append(gpus, gpuRun{p.name, func(t *testing.T) *device.Device { return rig.GPU(t, p.forced) }})
	}
	return Option{func(s *suite) { s.gpus = gpus }}
}

// upTo bounds the generated trials. With -short, for the sanitizers, there are fewer and shorter ones.
func upTo(trials, maxLength int) Option {
	if testing.Short() {
		trials = min(trials, 4)
		maxLength = min(maxLength, 30_000)
	}
	return Option{func(s *suite) { s.trials, s.maxLength = trials, maxLength }}
}

// around adds a trial of each length, and of one element more and fewer, unless -short is set.
func around(lengths ...int) Option {
	return Option{func(s *suite) {
		for _, n := range lengths {
			if !testing.Short() {
				s.sweep = append(s.sweep, n-1, n, n+1)
			}
		}
	}}
}

var gpuOnly = Option{func(s *suite) { s.gpuOnly = true }}

func parallel(t *testing.T, name string, test func(t *testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}
