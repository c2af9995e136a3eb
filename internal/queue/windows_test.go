package queue

import (
	"math/rand/v2"

	"github.com/warpvec/warpvec/internal/memory"
)

// bufferLength is short, so that random windows often meet.
const bufferLength = 40

func window(first, step, n int) memory.Window { return memory.Window{First: first, Step: step, Len: n} }

// randomWindow returns a window of any step and direction, and its positions.
func randomWindow(random *rand.Rand) (memory.Window, []int) {
	first, limit := random.IntN(bufferLength), random.IntN(bufferLength)
	step := (1 + random.IntN(6)) * (1 - 2*random.IntN(2))
	var positions []int
	for p := first; p >= 0 && p < bufferLength && len(positions) < limit; p += step {
		positions = append(positions, p)
	}
	return memory.Whole(bufferLength).Narrow(window(first, step, len(positions))), positions
}
