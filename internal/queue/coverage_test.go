package queue

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCoverageIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	for range 2000 {
		var c coverage
		var added []int
		for range 12 {
			w, positions := randomWindow(random)
			var got []int
			for _, piece := range c.missing(w) {
				for i := range piece.Len {
					got = append(got, piece.At(i))
				}
			}
			want := slices.DeleteFunc(positions, func(p int) bool { return slices.Contains(added, p) })
			slices.Sort(got)
			slices.Sort(want)
			require.True(t, slices.Equal(want, got), "%v without %v: %v", w, c, got)
			c.add(w)
			added = append(added, want...)
		}
	}
}
