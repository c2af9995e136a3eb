package proptest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// nested is a random nesting of ranges, with functions that read and write its model.
type nested struct {
	iter.Range[int32]
	get func(i int) int32
	set func(i int, x int32)
}

// rangeBuilder builds random ranges. shape chooses how they nest, which decides the kernel. values follows the trial's
// seed and chooses all else, so that the trials of one shape share a kernel.
type rangeBuilder struct {
	*testbed
	shape, values      *rand.Rand
	readable, writable bool
}

func scramble(x int32) int32 { return x*31 + 7 }
func flip(x int32) int32     { return ^x }

func joinPair(p iter.Pair[int32, int32]) int32 { return p.First - 3*p.Second }
func splitPair(x int32) iter.Pair[int32, int32] {
	return iter.Pair[int32, int32]{First: x >> 3, Second: x + 1}
}

func joinTriple(t iter.Triple[int32, int32, int32]) int32 { return t.First ^ t.Second + t.Third }
func splitTriple(x int32) iter.Triple[int32, int32, int32] {
	return iter.Triple[int32, int32, int32]{First: -x, Second: x * 2, Third: x}
}

func (n *rangeBuilder) memory(length int) (*device.Vector[int32], []int32) {
	c := n.trial
	c.Length = length
	return upload(n.testbed, elements[int32](n.suite, c, len(n.vectors), nil))
}

func (n *rangeBuilder) leaf(length int) nested {
	kind := n.shape.IntN(6)
	switch seed := n.values.Int32(); {
	case kind == 0 && !n.writable:
		return nested{iter.Counting(seed, length), func(i int) int32 { return seed + int32(i) }, nil}
	case kind == 1 && !n.writable:
		return nested{iter.Constant(seed, length), func(int) int32 { return seed }, nil}
	case kind == 2 && !n.writable:
		square := func(i int) int32 { return int32(i * i) }
		return nested{iter.Tabulate(length, square), square, nil}
	case kind == 0 && !n.readable:
		return nested{iter.Discard[int32](length), nil, func(int, int32) {}}
	case kind == 1 && !n.readable:
		v, model := n.memory(length)
		store := ops.BindFor2(v.Span(), func(out device.Span[int32], i int, x int32) { out.Set(i, x+int32(i)) })
		return nested{iter.TabulateOutput(length, store), nil, func(i int, x int32) { model[i] = x + int32(i) }}
	}
	v, model := n.memory(length)
	return nested{v, func(i int) int32 { return model[i] }, func(i int, x int32) { model[i] = x }}
}

// at returns the model of a range whose element i is inner's element index(i).
func at(r iter.Range[int32], inner nested, index func(int) int) nested {
	return nested{r, func(i int) int32 { return inner.get(index(i)) }, func(i int, x int32) { inner.set(index(i), x) }}
}

// through returns r with its elements converted by read, by write or by both, as the access that n needs allows.
func through[T any](n *rangeBuilder, r iter.Range[T], read func(T) int32, write func(int32) T) iter.Range[int32] {
	switch {
	case !n.writable:
		return iter.Map(r, read)
	case !n.readable:
		return iter.MapOutput(r, write)
	}
	return iter.MapReadWrite(r, read, write)
}

func (n *rangeBuilder) build(length, depth int) nested {
	if depth == 0 {
		return n.leaf(length)
	}
	switch n.shape.IntN(8) {
	case 0:
		lo := n.values.IntN(20)
		inner := n.build(lo+length+n.values.IntN(20), depth-1)
		return at(iter.Slice(inner.Range, lo, lo+length), inner, func(i int) int { return lo + i })
	case 1:
		inner := n.build(length, depth-1)
		return at(iter.Reverse(inner.Range), inner, func(i int) int { return length - 1 - i })
	case 2:
		step := 2 + n.values.IntN(2)
		inner := n.build(max(0, length*step-n.values.IntN(step)), depth-1)
		return at(iter.Stride(inner.Range, step), inner, func(i int) int { return i * step })
	case 3:
		inner := n.build(length+n.values.IntN(20), depth-1)
		indices := make([]uint32, length)
		for i, index := range n.values.Perm(inner.Len())[:length] {
			indices[i] = uint32(index)
		}
		order, _ := upload(n.testbed, indices)
		return at(iter.Permute(inner.Range, order), inner, func(i int) int { return int(indices[i]) })
	case 4:
		inner := n.build(length, depth-1)
		order := iter.Shuffle(length, n.values.Uint64())
		indices := make([]int, length)
		if err := onHost(indices, order); err != nil {
			n.err = err
		}
		return at(iter.Permute(inner.Range, order), inner, func(i int) int { return indices[i] })
	case 5:
		inner := n.build(length, depth-1)
		return nested{
			through(n, inner.Range, scramble, flip),
			func(i int) int32 { return scramble(inner.get(i)) },
			func(i int, x int32) { inner.set(i, flip(x)) },
		}
	case 6:
		a, b := n.build(length, depth-1), n.build(length, depth/2)
		return nested{
			through(n, iter.Zip(a.Range, b.Range), joinPair, splitPair),
			func(i int) int32 { return joinPair(iter.Pair[int32, int32]{First: a.get(i), Second: b.get(i)}) },
			func(i int, x int32) { a.set(i, splitPair(x).First); b.set(i, splitPair(x).Second) },
		}
	}
	a, b, c := n.leaf(length), n.build(length, depth-1), n.leaf(length)
	return nested{
		through(n, iter.Zip3(a.Range, b.Range, c.Range), joinTriple, splitTriple),
		func(i int) int32 {
			return joinTriple(iter.Triple[int32, int32, int32]{First: a.get(i), Second: b.get(i), Third: c.get(i)})
		},
		func(i int, x int32) {
			parts := splitTriple(x)
			a.set(i, parts.First)
			b.set(i, parts.Second)
			c.set(i, parts.Third)
		},
	}
}

// onHost evaluates a range that uses no memory.
func onHost(dst []int, src iter.Range[int]) error {
	dev, err := device.Open("cpu")
	if err != nil {
		return err
	}
	defer dev.Close()
	return algo.Transform(dev, iter.TabulateOutput(len(dst), func(i, x int) { dst[i] = x }), src, func(x int) int { return x })
}

// overShapes checks a property for each of several shapes. build makes ranges of the trial's length.
func overShapes(t *testing.T, shapes int, paths []path, test func(b *testbed, build func(readable, writable bool) nested) error) {
	if testing.Short() {
		shapes = min(shapes, 4)
	}
	for shape := range shapes {
		parallel(t, fmt.Sprint("shape ", shape), func(t *testing.T) {
			s := newSuite(t, scramble, []Option{upTo(6, 9000), on(paths[shape%len(paths)])})
			s.run(t, onTestbed(s, func(b *testbed) error {
				n := rangeBuilder{testbed: b, shape: rand.New(rand.NewPCG(uint64(shape), 0)), values: rand.New(rand.NewPCG(b.Seed, 0))}
				return test(b, func(readable, writable bool) nested {
					n.readable, n.writable = readable, writable
					return n.build(b.Length, 1+n.shape.IntN(4))
				})
			}))
		})
	}
}

func TestTransformOverNestedRanges(t *testing.T) {
	t.Parallel()
	overShapes(t, 60, loadMethods, func(b *testbed, build func(readable, writable bool) nested) error {
		dst, x, y := build(false, true), build(true, false), build(true, false)
		return b.compare(algo.Transform2(b.dev, dst.Range, x.Range, y.Range, ops.Minus), func() {
			for i := range b.Length {
				dst.set(i, x.get(i)-y.get(i))
			}
		})
	})
}

func TestTransformInPlaceOverNestedRanges(t *testing.T) {
	t.Parallel()
	overShapes(t, 20, loadMethods, func(b *testbed, build func(readable, writable bool) nested) error {
		r := build(true, true)
		return b.compare(algo.Transform(b.dev, r.Range, r.Range, scramble), func() {
			for i := range b.Length {
				r.set(i, scramble(r.get(i)))
			}
		})
	})
}

func sortModel(dst, src nested) func() {
	return func() {
		keys := make([]int32, src.Len())
		for i := range keys {
			keys[i] = src.get(i)
		}
		slices.SortStableFunc(keys, threeWay(lessHighBits[int32]))
		for i, key := range keys {
			dst.set(i, key)
		}
	}
}

func TestMergeSortOverNestedRanges(t *testing.T) {
	t.Parallel()
	paths := []path{tuned, multiway, virtual, byIndex}
	parallel(t, "in place", func(t *testing.T) {
		overShapes(t, 16, paths, func(b *testbed, build func(readable, writable bool) nested) error {
			r := build(true, true)
			return b.compare(algo.MergeSort(b.dev, r.Range, lessHighBits), sortModel(r, r))
		})
	})
	parallel(t, "copying", func(t *testing.T) {
		overShapes(t, 12, paths, func(b *testbed, build func(readable, writable bool) nested) error {
			dst, src := build(false, true), build(true, false)
			return b.compare(algo.MergeSortCopy(b.dev, dst.Range, src.Range, lessHighBits), sortModel(dst, src))
		})
	})
}
