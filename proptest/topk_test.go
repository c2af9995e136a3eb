package proptest

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

var (
	inGroups        = path{"in groups", force.Paths{TuneAsForLength: 1 << 24}}
	inGroupsTuring  = path{"in groups sm_75", force.Paths{TuneAsForLength: 1 << 24, Architecture: 75}}
	selecting       = path{"selecting", force.Paths{SortByKeys: force.On}}
	selectingGroups = path{"selecting groups sm_75", force.Paths{SortByKeys: force.On, TuneAsForLength: 1 << 24, Architecture: 75}}
	// On this path, both of the sorts in TopK take several rounds that each keep k elements of every tile.
	inRounds = path{"in rounds", force.Paths{TuneAsForLength: 1 << 24, Sorting: force.Tile{Threads: 64, Items: 1}}}
)

// topLength returns a k of any size up to n, and most often a small one.
func topLength(c trial) int {
	random := rand.New(rand.NewPCG(c.Seed, 99))
	return min(c.Length, random.IntN([]int{2, 3, 10, 100, 1 + c.Length/10, 1 + 2*c.Length}[random.IntN(6)]+1))
}

func topK[T any](t *testing.T, less func(a, b T) bool, options ...Option) {
	s := newSuite(t, less, options)
	s.run(t, onTestbed(s, func(b *testbed) error {
		src, in := vector(b, less)
		dst, out := upload(b, make([]T, topLength(b.trial)))
		return b.compare(algo.TopK(b.dev, dst, src, less), func() {
			copy(out, slices.SortedStableFunc(slices.Values(in), threeWay(less)))
		})
	}))
}

func TestTopK(t *testing.T) {
	t.Parallel()
	some := []Option{upTo(12, 8000), on(inGroups, inRounds, selecting)}
	most := []Option{upTo(20, 20_000), on(tuned, inGroups, inGroupsTuring, inRounds, selecting, selectingGroups)}
	parallel(t, "int32", func(t *testing.T) { topK(t, lessHighBits[int32], most...) })
	parallel(t, "float64", func(t *testing.T) { topK(t, ops.Greater[float64], some...) })
	parallel(t, "int8", func(t *testing.T) { topK(t, ops.Less[int8], upTo(12, 300_000), on(tuned, selecting)) })
	parallel(t, "uint64", func(t *testing.T) { topK(t, ops.Greater[uint64], upTo(12, 300_000), on(tuned, selectingGroups)) })
	parallel(t, "2 bytes", func(t *testing.T) { topK[bytes2](t, lessRecord, some...) })
	parallel(t, "7 bytes", func(t *testing.T) { topK[bytes7](t, lessRecord, some...) })
	parallel(t, "padded", func(t *testing.T) { topK(t, lessPadded, some...) })
	parallel(t, "88 bytes", func(t *testing.T) { topK[bytes88](t, lessAligned, upTo(10, 3000), on(inGroups, selecting)) })
	parallel(t, "32 KiB", func(t *testing.T) { topK[largest](t, lessAligned, upTo(4, 70), on(inGroups)) })
}

// The comparator's check also shows that it sees nothing but real elements.
func TestTopKOfLazyRanges(t *testing.T) {
	t.Parallel()
	type entry = iter.Pair[int8, int32]
	const bias = 1 << 20
	less := func(a, b entry) bool {
		if a.Second>>20 != 1 || b.Second>>20 != 1 {
			panic("no real element")
		}
		return a.First < b.First
	}
	s := newSuite(t, less, []Option{upTo(12, 8000), on(tuned, inGroups, inRounds)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		keys, keyModel := vector(b, ops.Less[int8])
		indices, model := upload(b, make([]int32, topLength(b.trial)))
		dst := iter.Zip(iter.Discard[int8](len(model)), iter.Reverse(indices))
		return b.compare(algo.TopK(b.dev, dst, iter.Zip(keys, iter.Counting[int32](bias, b.Length)), less), func() {
			for i, index := range naturalOrder(keyModel, false)[:len(model)] {
				model[len(model)-1-i] = bias + int32(index)
			}
		})
	}))
}
