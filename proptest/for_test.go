package proptest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/ops"
)

func TestFor(t *testing.T) {
	t.Parallel()
	count := func(visits device.Span[int32], i int) { visits.Set(i, visits.At(i)+1) }
	s := newSuite(t, ops.BindFor(device.Span[int32]{}, count), []Option{upTo(30, 20_000), around(1, 256)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		visits, model := vector[int32](b, nil)
		require.NoError(t, b.err)
		return b.compare(algo.For(b.dev, len(model), ops.BindFor(visits.Span(), count)), func() {
			for i := range model {
				model[i]++
			}
		})
	}))
}

func addToCount(counts device.Span[int32], x bytes3) {
	device.AtomicAdd(counts, int(x.Key), int32(x.Rest[1])+1)
}

func TestForEach(t *testing.T) {
	t.Parallel()
	checkMove(t, "3 bytes", func(b *testbed) error {
		src, in := vector[bytes3](b, nil)
		counts, model := vectorOfLength[int32](b, 256)
		return b.compare(algo.ForEach(b.dev, src, ops.BindFor(counts.Span(), addToCount)), func() {
			for _, x := range in {
				model[x.Key] += int32(x.Rest[1]) + 1
			}
		})
	}, upTo(10, 20_000), Option{func(s *suite) { s.sweep = []int{600_001} }})
}

// grid marks each point that is visited, with a number that tells its coordinates apart.
type grid struct {
	marks         device.Span[int32]
	width, height int
}

func markOf(x, y, z int) int32 { return int32(1 + x + 1000*y + 77777*z) }

func (g grid) visit3(x, y, z int) {
	device.AtomicAdd(g.marks, (z*g.height+y)*g.width+x, markOf(x, y, z))
}
func (g grid) visit2(x, y int) { g.visit3(x, y, 0) }

// visitsGrid cuts the trial's length into extents, of which any may be very short.
func visitsGrid(dimensions int) func(b *testbed) error {
	return func(b *testbed) error {
		random := rand.New(rand.NewPCG(b.Seed, 1))
		width, depth := 1+random.IntN(1<<random.IntN(12)), 1
		if dimensions == 3 {
			depth = random.IntN(1 << random.IntN(6))
		}
		height := b.Length / (width * max(1, depth))
		marks, model := vectorOfLength[int32](b, width*height*depth)
		g := grid{marks.Span(), width, height}
		var err error
		if dimensions == 2 {
			err = algo.For2D(b.dev, width, height, ops.BindFor2(g, grid.visit2))
		} else {
			err = algo.For3D(b.dev, width, height, depth, ops.BindFor3(g, grid.visit3))
		}
		return b.compare(err, func() {
			for i := range model {
				model[i] += markOf(i%width, i/width%height, i/width/height)
			}
		})
	}
}

func TestForOverGrids(t *testing.T) {
	t.Parallel()
	paths := on(tuned, turing,
		path{"several rows", force.Paths{TuneAsForLength: 1 << 28}}, path{"64 bits", force.Paths{TuneAsForLength: math.MaxInt}})
	checkMove(t, "2D", visitsGrid(2), paths, upTo(40, 100_000))
	checkMove(t, "3D", visitsGrid(3), paths, upTo(40, 100_000))
}

func markSegment(marks device.Span[int32], segment, i int) {
	device.AtomicAdd(marks, i, int32(segment+1))
}

func visitsSegments[I constraints.Integer](b *testbed) error {
	offsets := []int{b.Offsets[3]}
	for _, length := range pieceLengths(b, b.Length) {
		offsets = append(offsets, offsets[len(offsets)-1]+length)
	}
	marks, model := vectorOfLength[int32](b, b.Length+2*maxOffset)
	return b.compare(algo.ForEachInSegments(b.dev, integers[I](b, offsets), ops.BindFor2(marks.Span(), markSegment)), func() {
		for segment, end := range offsets[1:] {
			for i := offsets[segment]; i < end; i++ {
				model[i] += int32(segment + 1)
			}
		}
	})
}

func TestForEachInSegments(t *testing.T) {
	t.Parallel()
	checkMove(t, "int", visitsSegments[int], on(tuned, turing), upTo(60, 200_000), around(1, 1024))
	checkMove(t, "uint32", visitsSegments[uint32], upTo(20, 20_000))
}
