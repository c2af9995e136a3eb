package vectorsort

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// patterns give the bits of key i of n.
var patterns = map[string]func(random *rand.Rand, i, n int) int64{
	"random":     func(random *rand.Rand, _, _ int) int64 { return int64(random.Uint64()) },
	"few":        func(random *rand.Rand, _, _ int) int64 { return random.Int64N(5) - 2 },
	"skewed":     func(random *rand.Rand, _, _ int) int64 { return random.Int64() >> random.IntN(64) },
	"ascending":  func(_ *rand.Rand, i, _ int) int64 { return int64(i) },
	"organ pipe": func(_ *rand.Rand, i, n int) int64 { return int64(min(i, n-i)) },
	"extremes": func(random *rand.Rand, _, _ int) int64 {
		return []int64{math.MinInt64, math.MaxInt64, math.MinInt32, math.MaxInt32}[random.IntN(4)]
	},
}

func agreesWithPlainGo[K Key](t *testing.T, set *InstructionSet) {
	lengths := []int{4095, 4096, 40_001, 150_000}
	for n := range 300 {
		lengths = append(lengths, n)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for name, pattern := range patterns {
		for _, n := range lengths {
			const guards = 20 // So that a stray write shows.
			got := make([]K, guards+n+guards)
			for i := range got {
				got[i] = K(pattern(random, i, n))
			}
			want := slices.Clone(got)
			slices.Sort(want[guards:][:n])
			Sort(set, got[guards:][:n], 1+n%3)
			require.True(t, slices.Equal(want, got), "%d %s keys", n, name)
		}
	}
}

func TestEachInstructionSetAgreesWithPlainGo(t *testing.T) {
	for _, set := range Supported {
		t.Run(set.Name+"/int32", func(t *testing.T) { agreesWithPlainGo[int32](t, set) })
		t.Run(set.Name+"/int64", func(t *testing.T) { agreesWithPlainGo[int64](t, set) })
	}
}

func TestARunOfBadPivotsEndsInAnotherSort(t *testing.T) {
	for _, set := range Supported {
		keys := make([]int64, 5000)
		for i := range keys {
			keys[i] = int64(i * 7919 % len(keys))
		}
		(&sorter[int64]{kernels: &set.wide, keys: keys}).sort(0, len(keys), 2)
		for i, key := range keys {
			require.Equal(t, int64(i), key)
		}
	}
}

func benchmark[K Key](set *InstructionSet) func(*testing.B) {
	return func(b *testing.B) {
		keys := make([]K, 1<<23)
		for b.Loop() {
			b.StopTimer()
			for i := range keys {
				keys[i] = K(rand.Uint64())
			}
			b.StartTimer()
			Sort(set, keys, 1)
		}
	}
}

func BenchmarkSort(b *testing.B) {
	for _, set := range Supported {
		b.Run(fmt.Sprint(set.Name, "/int32"), benchmark[int32](set))
		b.Run(fmt.Sprint(set.Name, "/int64"), benchmark[int64](set))
	}
}
