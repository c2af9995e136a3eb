package proptest

import (
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// checkMove checks a property of a call that takes no operator.
func checkMove(t *testing.T, name string, test func(b *testbed) error, options ...Option) {
	t.Helper()
	parallel(t, name, func(t *testing.T) {
		s := newSuite(t, scramble, options)
		s.run(t, onTestbed(s, test))
	})
}

// vectorOfLength is like vector, with a length other than the trial's.
func vectorOfLength[T any](b *testbed, length int) (*device.Vector[T], []T) {
	c := b.trial
	c.Length = length
	return upload(b, elements[T](b.suite, c, len(b.vectors), nil))
}

func integers[I constraints.Integer](b *testbed, values []int) *device.Vector[I] {
	converted := make([]I, len(values))
	for i, x := range values {
		converted[i] = I(x)
	}
	v, _ := upload(b, converted)
	return v
}

// pieceLengths returns lengths of at most limit that add up to the trial's length. The trial's pattern decides how
// uneven they are.
func pieceLengths(b *testbed, limit int) (lengths []int) {
	random := rand.New(rand.NewPCG(b.Seed, 100))
	for left := b.Length; left > 0; left -= lengths[len(lengths)-1] {
		var length int
		switch b.Pattern {
		case oneValue:
			length = 1
		case fewValues:
			length = random.IntN(4)
		case ascending:
			length = random.IntN(100)
		case descending:
			length = 1 + left/2
		case sawtooth: // Whole batches of empty pieces.
			lengths = append(lengths, make([]int, random.IntN(3000))...)
			length = 1 + random.IntN(b.Length)
		default:
			length = random.IntN(1 << random.IntN(14))
		}
		lengths = append(lengths, min(length, left, limit))
	}
	return append(lengths, make([]int, random.IntN(3))...)
}

// placePieces chooses where each piece goes and where it comes from. The sources lie anywhere within the trial's
// length. The destinations lie within dstLength, in any order and with gaps between them.
func placePieces(b *testbed, lengths []int) (tos, froms []int, dstLength int) {
	random := rand.New(rand.NewPCG(b.Seed, 101))
	tos, froms = make([]int, len(lengths)), make([]int, len(lengths))
	for _, i := range random.Perm(len(lengths)) {
		tos[i], froms[i] = dstLength, random.IntN(b.Length-lengths[i]+1)
		dstLength += lengths[i] + random.IntN(min(lengths[i], 2)+1)
	}
	return tos, froms, dstLength
}

func copies[T any](b *testbed) error {
	dst, out := vector[T](b, nil)
	src, in := vector[T](b, nil)
	shifted, model := vector[T](b, nil)
	random := rand.New(rand.NewPCG(b.Seed, 0))
	distance := min(b.Length, random.IntN(1<<random.IntN(14)))
	n := b.Length - distance
	to, from := distance, 0
	if random.IntN(2) == 0 {
		to, from = from, to
	}
	err := algo.Copy(b.dev, dst, src)
	if err == nil {
		err = algo.Copy(b.dev, shifted.Slice(to, to+n), shifted.Slice(from, from+n))
	}
	return b.compare(err, func() {
		copy(out, in)
		copy(model[to:to+n], model[from:])
	})
}

func TestCopy(t *testing.T) {
	t.Parallel()
	checkMove(t, "int8", copies[int8], upTo(20, 300_000), on(tuned, turing, ampere))
	checkMove(t, "int64", copies[int64], upTo(20, 30_000))
	checkMove(t, "7 bytes", copies[bytes7], upTo(10, 20_000))
	checkMove(t, "32 KiB", copies[largest], upTo(4, 12))
}

func fills[T any](b *testbed) error {
	value := arbitrary[T](rand.New(rand.NewPCG(b.Seed, 0)))
	whole, all := vector[T](b, nil)
	strided, some := vector[T](b, nil)
	err := algo.Fill(b.dev, whole, value)
	if err == nil {
		err = algo.Fill(b.dev, iter.Stride(strided, 3), value)
	}
	return b.compare(err, func() {
		for i := range all {
			all[i] = value
			some[i/3*3] = value
		}
	})
}

func TestFill(t *testing.T) {
	t.Parallel()
	checkMove(t, "int8", fills[int8], upTo(10, 300_000), on(tuned, turing))
	checkMove(t, "3 bytes", fills[bytes3], upTo(10, 20_000))
	checkMove(t, "24 bytes", fills[bytes24], upTo(10, 5000))
	checkMove(t, "33 bytes", fills[bytes33], upTo(10, 5000))
	checkMove(t, "32 KiB", fills[largest], upTo(4, 12))
}

func permutes[T any, I constraints.Integer](b *testbed) error {
	order := rand.New(rand.NewPCG(b.Seed, 0)).Perm(b.Length + 5)[:b.Length]
	indices := integers[I](b, order)
	src, in := vectorOfLength[T](b, b.Length+5)
	gathered, taken := vector[T](b, nil)
	scattered, put := vectorOfLength[T](b, b.Length+5)
	err := algo.Gather(b.dev, gathered, src, indices)
	if err == nil {
		err = algo.Scatter(b.dev, scattered, gathered, iter.Reverse(indices))
	}
	return b.compare(err, func() {
		for i, index := range order {
			taken[i] = in[index]
			put[order[len(order)-1-i]] = in[index]
		}
	})
}

func TestGatherAndScatter(t *testing.T) {
	t.Parallel()
	checkMove(t, "int32", permutes[int32, int], upTo(10, 200_000))
	checkMove(t, "88 bytes", permutes[bytes88, uint16], upTo(6, 2000))
}

func copiesRanges[T any, I constraints.Integer](b *testbed) error {
	lengths := pieceLengths(b, b.Length)
	tos, froms, dstLength := placePieces(b, lengths)
	dst, out := vectorOfLength[T](b, dstLength)
	src, in := vector[T](b, nil)
	err := algo.CopyRanges(b.dev, dst, src, integers[I](b, tos), integers[I](b, froms), integers[I](b, lengths))
	return b.compare(err, func() {
		for i, length := range lengths {
			copy(out[tos[i]:], in[froms[i]:][:length])
		}
	})
}

// lightBatches copies a batch of few units in the kernel that counts them, as a call with many batches does.
var lightBatches = path{"light batches", force.Paths{TuneAsForLength: 1 << 28}}

func TestCopyRanges(t *testing.T) {
	t.Parallel()
	checkMove(t, "int8", copiesRanges[int8, int32], upTo(24, 100_000), on(tuned, turing, lightBatches))
	checkMove(t, "6 bytes", copiesRanges[bytes6, uint16], upTo(16, 10_000))
	checkMove(t, "int32", copiesRanges[int32, int], upTo(24, 40_000), around(512, 1024))
	checkMove(t, "int64", copiesRanges[int64, uint64], upTo(24, 20_000), on(tuned, lightBatches))
	checkMove(t, "1 KiB", copiesRanges[bytes1K, int32], upTo(6, 200))
	checkMove(t, "reversed 88 bytes", func(b *testbed) error {
		lengths := pieceLengths(b, b.Length)
		tos, froms, dstLength := placePieces(b, lengths)
		dst, out := vectorOfLength[bytes88](b, dstLength)
		src, in := vector[bytes88](b, nil)
		err := algo.CopyRanges(b.dev, dst, iter.Reverse(src),
			integers[int](b, tos), integers[int](b, froms), integers[int](b, lengths))
		return b.compare(err, func() {
			reversed := slices.Clone(in)
			slices.Reverse(reversed)
			for i, length := range lengths {
				copy(out[tos[i]:], reversed[froms[i]:][:length])
			}
		})
	}, upTo(6, 2000))
}

// copiesBatched takes its pairs from two vectors on each side.
func copiesBatched[T any](b *testbed) error {
	lengths := pieceLengths(b, b.Length)
	tos, froms, dstLength := placePieces(b, lengths)
	var wholeDsts, wholeSrcs [2]*device.Vector[T]
	var out, in [2][]T
	for side := range 2 {
		wholeDsts[side], out[side] = vectorOfLength[T](b, dstLength)
		wholeSrcs[side], in[side] = vector[T](b, nil)
	}
	var dsts, srcs []*device.Vector[T]
	for i, length := range lengths {
		dsts = append(dsts, wholeDsts[i%2].Slice(tos[i], tos[i]+length))
		srcs = append(srcs, wholeSrcs[i/2%2].Slice(froms[i], froms[i]+length))
	}
	return b.compare(algo.CopyBatched(b.dev, dsts, srcs), func() {
		for i, length := range lengths {
			copy(out[i%2][tos[i]:], in[i/2%2][froms[i]:][:length])
		}
	})
}

func TestCopyBatched(t *testing.T) {
	t.Parallel()
	checkMove(t, "int8", copiesBatched[int8], upTo(16, 20_000), on(tuned, turing))
	checkMove(t, "12 bytes", copiesBatched[bytes12], upTo(12, 5000), on(tuned, lightBatches))
	checkMove(t, "32 KiB", copiesBatched[largest], upTo(3, 8))
}

// repeated returns the run that each element of a decoded range belongs to.
func repeated(counts []int) (runs []int) {
	for run, count := range counts {
		runs = append(runs, slices.Repeat([]int{run}, count)...)
	}
	return runs
}

func decodes[T any, I constraints.Integer](maxCount int) func(*testbed) error {
	return func(b *testbed) error {
		counts := pieceLengths(b, maxCount)
		dst, out := vectorOfLength[T](b, [...]int{b.Length, b.Length + 9, b.Length * 2 / 3}[b.Seed%3])
		keys, in := vectorOfLength[T](b, len(counts))
		n, err := algo.RunLengthDecode(b.dev, dst, keys, integers[I](b, counts))
		return b.compare(checkLength(n, b.Length, len(out), err), func() {
			for i, run := range repeated(counts)[:min(b.Length, len(out))] {
				out[i] = in[run]
			}
		})
	}
}

func TestRunLengthDecode(t *testing.T) {
	t.Parallel()
	checkMove(t, "int8", decodes[int8, uint8](255), upTo(24, 50_000))
	checkMove(t, "int32", decodes[int32, int32](1<<30), upTo(30, 50_000), around(1024, 2048), on(tuned, turing))
	checkMove(t, "int64", decodes[int64, int](1<<30), upTo(16, 20_000))
	checkMove(t, "7 bytes", decodes[bytes7, int16](1<<14), upTo(10, 10_000))
	checkMove(t, "88 bytes", decodes[bytes88, uint64](1<<30), upTo(6, 2000))
	checkMove(t, "32 KiB", decodes[largest, int32](3), upTo(2, 8))
}

func differences[T any](t *testing.T, name string, op func(current, previous T) T, options ...Option) {
	t.Helper()
	checkMove(t, name, func(b *testbed) error {
		dst, out := vector[T](b, nil)
		src, in := vector[T](b, nil)
		both, model := vector[T](b, nil)
		err := algo.AdjacentDifference(b.dev, dst, src, op)
		if err == nil {
			err = algo.AdjacentDifference(b.dev, both, both, op)
		}
		return b.compare(err, func() {
			copy(out, in)
			for i := len(in) - 1; i > 0; i-- {
				out[i] = op(in[i], in[i-1])
				model[i] = op(model[i], model[i-1])
			}
		})
	}, options...)
}

func TestAdjacentDifference(t *testing.T) {
	t.Parallel()
	differences(t, "int8", ops.Minus[int8], upTo(10, 300_000))
	differences(t, "int32", ops.Minus[int32], upTo(12, 300_000), around(1, 256), on(tuned, turing))
	differences(t, "float64", ops.Minus[float64], upTo(10, 20_000))
	differences(t, "13 bytes", stamp[[12]uint8], upTo(8, 5000))
	differences(t, "33 bytes", stamp[[32]uint8], upTo(8, 5000))
	differences(t, "1 KiB", stampAligned[[127]uint64], upTo(3, 600))
	differences(t, "32 KiB", stampAligned[[4095]uint64], upTo(2, 8))
	differences(t, "panicking", ops.Divides[int32], upTo(20, 300))
}

func TestCopiesOverNestedRanges(t *testing.T) {
	t.Parallel()
	type builder = func(readable, writable bool) nested
	check := func(name string, test func(b *testbed, build builder) error) {
		parallel(t, name, func(t *testing.T) { overShapes(t, 4, []path{tuned, turing}, test) })
	}
	check("Copy and Fill", func(b *testbed, build builder) error {
		dst, src, filled := build(false, true), build(true, false), build(false, true)
		err := algo.Copy(b.dev, dst.Range, src.Range)
		if err == nil {
			err = algo.Fill(b.dev, filled.Range, 77)
		}
		return b.compare(err, func() {
			for i := range b.Length {
				dst.set(i, src.get(i))
				filled.set(i, 77)
			}
		})
	})
	check("CopyRanges", func(b *testbed, build builder) error {
		dst, src := build(false, true), build(true, false)
		lengths := pieceLengths(b, b.Length)
		_, froms, _ := placePieces(b, lengths)
		tos := make([]int, len(lengths))
		for i := 1; i < len(tos); i++ {
			tos[i] = tos[i-1] + lengths[i-1]
		}
		column := func(values []int) iter.Range[int32] { return iter.Reverse(integers[int32](b, values)) }
		err := algo.CopyRanges(b.dev, dst.Range, src.Range, column(tos), column(froms), column(lengths))
		return b.compare(err, func() {
			for i, piece := range repeated(lengths) {
				dst.set(i, src.get(froms[piece]+i-tos[piece]))
			}
		})
	})
	check("RunLengthDecode", func(b *testbed, build builder) error {
		dst, keys, counts := build(false, true), build(true, false), build(true, false)
		small := func(x int32) int { return int(x & 3) }
		model := make([]int, b.Length)
		for i := range model {
			model[i] = small(counts.get(i))
		}
		runs := repeated(model)
		n, err := algo.RunLengthDecode(b.dev, dst.Range, keys.Range, iter.Map(counts.Range, small))
		return b.compare(checkLength(n, len(runs), b.Length, err), func() {
			for i, run := range runs[:min(len(runs), b.Length)] {
				dst.set(i, keys.get(run))
			}
		})
	})
	check("AdjacentDifference in place", func(b *testbed, build builder) error {
		r := build(true, true)
		return b.compare(algo.AdjacentDifference(b.dev, r.Range, r.Range, ops.Minus), func() {
			for i := b.Length - 1; i > 0; i-- {
				r.set(i, r.get(i)-r.get(i-1))
			}
			if b.Length > 0 {
				r.set(0, r.get(0))
			}
		})
	})
}
