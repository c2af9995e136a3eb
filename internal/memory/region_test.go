package memory

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

const length = 40

func randomRegion(random *rand.Rand, b *Buffer) (Region, []int) {
	first, step := random.IntN(length), (1+random.IntN(6))*(1-2*random.IntN(2))
	var positions []int
	for p, limit := first, random.IntN(length); p >= 0 && p < length && len(positions) < limit; p += step {
		positions = append(positions, p)
	}
	return Region{b, Whole(length).Narrow(Window{first, step, len(positions)})}, positions
}

func TestOverlapsIsExact(t *testing.T) {
	random, buffer := rand.New(rand.NewPCG(1, 1)), new(Buffer)
	for range 20_000 {
		a, as := randomRegion(random, buffer)
		b, bs := randomRegion(random, buffer)
		shared := slices.ContainsFunc(as, func(p int) bool { return slices.Contains(bs, p) })
		require.Equal(t, shared, a.Overlaps(b), "%v and %v", a.Window, b.Window)
		require.False(t, a.Overlaps(Region{new(Buffer), a.Window}))
	}
}
