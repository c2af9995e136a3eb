package proptest

import (
	"embed"
	"testing"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// The suite's element types that Go does not name. Their comparators look at little, to leave many ties that
// show whether a sort is stable.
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

var (
	tuned   = path{"cuda", force.Paths{}}
	loads   = path{"loads", force.Paths{LoadMethod: force.Loads}}
	async   = path{"async copy", force.Paths{LoadMethod: force.AsyncCopy}}
	bulk    = path{"bulk copy", force.Paths{LoadMethod: force.BulkCopy}}
	turing  = path{"sm_75", force.Paths{Architecture: 75}}
	ampere  = path{"sm_80", force.Paths{Architecture: 80}}
	engines = []path{tuned, loads, async, bulk}
)

func on(paths ...path) Option { return Option{func(s *suite) { s.paths = paths }} }

// upTo bounds the generated trials. With -short, for the sanitizers, there are fewer and shorter ones.
func upTo(trials, maxLength int) Option {
	if testing.Short() {
		trials, maxLength = min(trials, 4), min(maxLength, 30_000)
	}
	return Option{func(s *suite) { s.trials, s.maxLength = trials, maxLength }}
}

// around adds each length and its neighbours.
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
