package algo_test

import (
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func batch[T any](vectors ...*device.Vector[T]) []*device.Vector[T] { return vectors }

func decodeError[T any, I int | int8 | uint64](
	dev *device.Device, dst, keys iter.Range[T], counts iter.Range[I],
) error {
	_, err := algo.RunLengthDecode(dev, dst, keys, counts)
	return err
}

func TestCopiesRefuseAndChangeNothing(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, w, one := rig.Vector(t, dev, 3, 2, 1, 0), rig.Vector(t, dev, 0, 1, 2, 3), rig.Vector(t, dev, 1)
		foreign, closed := rig.Zeros[int](t, rig.CPU(t), 4), rig.Zeros[int](t, dev, 4)
		require.NoError(t, closed.Close())
		counting, discard := iter.Counting(0, 4), iter.Discard[int](4)
		batched := func(dsts, srcs []*device.Vector[int]) error { return algo.CopyBatched(dev, dsts, srcs) }

		for want, errs := range map[error][]error{
			device.ErrArgument: {
				algo.ForEach(dev, v, nil), algo.Copy(dev, v, nil), algo.Fill(nil, v, 1),
				algo.Gather[int, int](dev, v, w, nil), algo.CopyRanges(dev, v, w, one, nil, one),
				batched(batch(v), batch[int](nil)), algo.CopyBatched[int](nil, nil, nil),
				algo.AdjacentDifference(dev, v, w, nil), decodeError(dev, v, nil, w),
			},
			device.ErrLength: {
				algo.Copy(dev, v, one), algo.Copy(dev, v, v.Slice(1, 4)),
				algo.Gather(dev, v, w, one), algo.Scatter(dev, v, w, one),
				algo.CopyRanges(dev, v, w, one, one, w), batched(batch(v), nil), batched(batch(v), batch(one)),
				algo.AdjacentDifference(dev, v, one, ops.Minus), decodeError(dev, v, w, one),
			},
			device.ErrOutOfRange: {algo.Copy(dev, v, v.Slice(1, 5)), batched(batch(v), batch(w.Slice(1, 5)))},
			device.ErrReadOnly: {
				algo.Fill(dev, counting, 1), algo.Scatter(dev, counting, v, w),
				algo.CopyRanges(dev, counting, w, one, one, one), decodeError(dev, counting, w, w),
			},
			device.ErrWriteOnly: {
				algo.ForEach(dev, discard, func(int) {}), algo.AdjacentDifference(dev, v, discard, ops.Minus),
			},
			device.ErrWrongDevice: {
				algo.Copy(dev, foreign.Slice(0, 3), foreign.Slice(1, 4)), batched(batch(v), batch(foreign)),
				batched(batch(foreign.Slice(0, 0)), batch(w.Slice(0, 0))),
			},
			device.ErrClosed: {algo.Fill(dev, closed, 1), batched(batch(v, closed), batch(w, w))},
			device.ErrAliasing: {
				algo.Copy(dev, v, iter.Reverse(v)), algo.Copy(dev, iter.Stride(v, 2), v.Slice(1, 3)),
				algo.Gather(dev, v, v, w), algo.Scatter(dev, v, w, v),
				algo.CopyRanges(dev, v, v, one, one, one), algo.CopyRanges(dev, v, w, one, one, v.Slice(2, 3)),
				batched(batch(v, v), batch(w, w)), batched(batch(v, w), batch(w, v)),
				batched(batch(v, v), batch(v, w)),
				batched(batch(v.Slice(0, 3)), batch(v.Slice(1, 4))), batched(batch(v.Slice(1, 4)), batch(v.Slice(0, 3))),
				batched(batch(w, one, v.Slice(3, 4)), batch(v, v.Slice(1, 2), v.Slice(0, 1))),
				algo.AdjacentDifference(dev, v.Slice(1, 4), v.Slice(0, 3), ops.Minus), decodeError(dev, v, v, w),
			},
		} {
			for i, err := range errs {
				assert.ErrorIs(t, err, want, "case %d", i)
			}
		}
		require.NoError(t, batched(nil, nil))
		require.NoError(t, batched(batch(v, v.Slice(2, 2)), batch(v, w.Slice(1, 1))))
		assert.Equal(t, []int{3, 2, 1, 0}, rig.Read(t, v))
		assert.Equal(t, []int{0, 1, 2, 3}, rig.Read(t, w))
	})
}

func TestEmptyCopiesCheckTheirOperators(t *testing.T) {
	dev := rig.GPU(t, force.Paths{})
	none := rig.Zeros[int](t, dev, 0)
	scaled := iter.Map(none, func(x int) int { return scale * x })
	for i, err := range []error{
		algo.ForEach(dev, scaled, func(int) {}), algo.Copy(dev, none, scaled), decodeError(dev, none, scaled, none),
		algo.CopyRanges(dev, none, scaled, none, none, none),
		algo.AdjacentDifference(dev, none, none, func(a, b int) int { return a - scale*b }),
	} {
		assert.ErrorIs(t, err, ops.ErrUntranslatable, "case %d", i)
	}
}

func TestFaultsInCopies(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n = 5000
		type call = func(v *device.Vector[int]) error
		src := rig.Zeros[int](t, dev, n)
		withZero, ones := iter.Counting(-n/2, n), iter.Constant(1, n)
		// lastIs returns n numbers, all 0 but the last.
		lastIs := func(x int) *device.Vector[int] { return rig.Vector(t, dev, append(make([]int, n-1), x)...) }
		piece := func(to, from, length int) call {
			return func(v *device.Vector[int]) error {
				return algo.CopyRanges(dev, v, src, lastIs(to), lastIs(from), lastIs(length))
			}
		}
		for want, calls := range map[error][]call{
			device.ErrOutOfRange: {
				piece(-1, 0, 1), piece(0, -1, 1), piece(1, 1, -1), piece(1, 0, n), piece(0, 1, n), piece(n+1, 0, 0),
				piece(1, 1, math.MaxInt), piece(math.MinInt, math.MinInt, math.MinInt),
				func(v *device.Vector[int]) error { return algo.Gather(dev, v, src, lastIs(n)) },
				func(v *device.Vector[int]) error { return algo.Scatter(dev, v, src, withZero) },
			},
			device.ErrArgument: {
				func(v *device.Vector[int]) error { return decodeError(dev, v, src, lastIs(-1)) },
				func(v *device.Vector[int]) error { return decodeError(dev, v, src, iter.Constant[int8](-128, n)) },
			},
			device.ErrTooLarge: {
				func(v *device.Vector[int]) error { return decodeError(dev, v, src, iter.Constant(1<<62, n)) },
				func(v *device.Vector[int]) error {
					return decodeError(dev, v, src, iter.Constant(math.MaxInt/n+1, n))
				},
				func(v *device.Vector[int]) error {
					return decodeError(dev, v, src.Slice(0, 1), rig.Vector[uint64](t, dev, 1<<63))
				},
			},
			ops.ErrPanic: {
				func(v *device.Vector[int]) error { return algo.AdjacentDifference(dev, v, withZero, ops.Divides) },
				func(v *device.Vector[int]) error { return algo.AdjacentDifference(dev, v, v, ops.Divides) },
				func(v *device.Vector[int]) error { return decodeError(dev, v, iter.Map(withZero, reciprocal), ones) },
				func(v *device.Vector[int]) error {
					return algo.CopyRanges(dev, iter.MapOutput(v, reciprocal), withZero, src, src, lastIs(n))
				},
				func(v *device.Vector[int]) error {
					set := func(s device.Span[int], i int) { s.Set(i, 1) }
					return algo.ForEach(dev, withZero, ops.BindFor(v.Span(), set))
				},
			},
		} {
			for i, call := range calls {
				v := rig.Zeros[int](t, dev, n)
				assert.ErrorIs(t, synced(dev, call(v)), want, "call %d", i)
				assert.ErrorIs(t, readError(v), want, "call %d", i)
			}
		}
	})
}

func TestDecodingReturnsAnyLengthThatFits(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		dst := rig.Zeros[int](t, dev, 3)
		n, err := algo.RunLengthDecode(dev, dst, rig.Vector(t, dev, 7, 8), rig.Vector(t, dev, 1, math.MaxInt-1))
		assert.ErrorIs(t, err, device.ErrLength)
		assert.Equal(t, math.MaxInt, n)
		assert.Equal(t, []int{7, 8, 8}, rig.Read(t, dst))
	})
}

func TestAFailureFollowsTheElementsThatAreCopied(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, w, one := rig.Zeros[int](t, dev, 4), rig.Zeros[int](t, dev, 4), rig.Vector(t, dev, 1)
		at := func(v *device.Vector[int], i int) *device.Vector[int] { return v.Slice(i, i+1) }
		require.ErrorIs(t, synced(dev, algo.Transform(dev, at(v, 0), at(v, 0), reciprocal)), ops.ErrPanic)

		require.NoError(t, algo.CopyBatched(dev, batch(at(w, 0), at(w, 2)), batch(one, at(v, 0))))
		assert.ErrorIs(t, readError(at(w, 2)), ops.ErrPanic)
		assert.NoError(t, readError(at(w, 1)))
		require.NoError(t, algo.Copy(dev, v.Slice(1, 3), v.Slice(0, 2)))
		assert.ErrorIs(t, readError(at(v, 1)), ops.ErrPanic)

		require.ErrorIs(t, algo.CopyRanges(dev, w, iter.Counting(0, 4), one, one, one), ops.ErrPanic)
		assert.ErrorIs(t, readError(at(w, 2)), ops.ErrPanic, "the piece did not cover it")
		require.NoError(t, algo.Fill(dev, w, 5))
		assert.Equal(t, []int{5, 5, 5, 5}, rig.Read(t, w))
	})
}

// Fill needs no source for its element type: package image is not registered, and the local type shadows another name.
func TestFillTakesAnyElementType(t *testing.T) {
	type batch struct{ at image.Point }
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v, value := rig.Zeros[batch](t, dev, 2), batch{image.Pt(1, 2)}
		require.NoError(t, algo.Fill(dev, v, value))
		assert.Equal(t, []batch{value, value}, rig.Read(t, v))
	})
}

func TestLongOverlappingCopies(t *testing.T) {
	if testing.Short() {
		t.Skip("long inputs")
	}
	dev := rig.GPU(t, force.Paths{})
	const n = 5 << 20 // At 8 bytes each, that is two and a half times the scratch memory.
	v := rig.Zeros[int](t, dev, 2*n)
	for _, distance := range []int{1, -3, n / 2, -n / 2} {
		to, from := max(0, distance), max(0, -distance)
		require.NoError(t, algo.Copy(dev, v, iter.Counting(0, 2*n)))
		require.NoError(t, algo.Copy(dev, v.Slice(to, to+n), v.Slice(from, from+n)))
		requireEqual(t, dev, v.Slice(to, to+n), ops.Bind(from, ops.Plus[int]))
		requireEqual(t, dev, v.Slice(to+n, 2*n), ops.Bind(to+n, ops.Plus[int]))
	}
}

// There are so many pieces that the GPU sums their lengths in more than one round, and has more shares of the copying
// than thread blocks.
func TestManyPieces(t *testing.T) {
	if testing.Short() {
		t.Skip("long inputs")
	}
	dev := rig.GPU(t, force.Paths{})
	const n = 10_000_000
	dst, src := rig.Zeros[int32](t, dev, n), rig.Zeros[int32](t, dev, n)
	indices := iter.Counting[int32](0, n)
	require.NoError(t, algo.Copy(dev, src, indices))
	for _, from := range []iter.Range[int32]{indices, src} {
		require.NoError(t, algo.Fill(dev, dst, -1))
		require.NoError(t, algo.CopyRanges(dev, dst, from, indices, iter.Reverse(indices), iter.Constant[int32](1, n)))
		requireEqual(t, dev, dst, func(i int) int32 { return int32(n - 1 - i) })
	}

	written, err := algo.RunLengthDecode(dev, dst, indices, iter.Tabulate(n, func(i int) int { return i % 2 * 2 }))
	require.NoError(t, err)
	require.Equal(t, n, written)
	requireEqual(t, dev, dst, func(i int) int32 { return int32(i | 1) })
}

func TestCopiesPastUint32(t *testing.T) {
	dev := hugeGPU(t, force.Paths{})
	const n = pastUint32
	src, dst := rig.Zeros[uint8](t, dev, n), rig.Zeros[uint8](t, dev, n)
	require.NoError(t, algo.Copy(dev, src, iter.Tabulate(n, byteAt)))
	rotated := func(i int) uint8 { return byteAt((i + 5) % n) }
	tos, froms, lengths := rig.Vector(t, dev, 0, n-5), rig.Vector(t, dev, 5, 0), rig.Vector(t, dev, n-5, 5)
	for _, rotate := range []func() error{
		func() error { return algo.CopyRanges(dev, dst, src, tos, froms, lengths) },
		func() error { return algo.CopyRanges(dev, dst, iter.Tabulate(n, byteAt), tos, froms, lengths) },
		func() error {
			parts := batch(dst.Slice(0, n-5), dst.Slice(n-5, n))
			return algo.CopyBatched(dev, parts, batch(src.Slice(5, n), src.Slice(0, 5)))
		},
		func() error {
			each := iter.Counting(0, n)
			return algo.CopyRanges(dev, dst, iter.Tabulate(n, rotated), each, each, iter.Constant(1, n))
		},
		func() error { return decodeError(dev, dst, iter.Tabulate(n, rotated), iter.Constant(1, n)) },
	} {
		require.NoError(t, algo.Fill(dev, dst, 255))
		require.NoError(t, rotate())
		requireEqual(t, dev, dst, rotated)
	}

	require.NoError(t, decodeError(dev, dst, src.Slice(1, 3), lengths))
	requireEqual(t, dev, dst, func(i int) uint8 { return uint8(1 + i/(n-5)) })
	require.NoError(t, algo.AdjacentDifference(dev, src, src, ops.Minus))
	requireEqual(t, dev, src, func(i int) uint8 { return byteAt(i) - byteAt(max(0, i-1)) })
}

func TestCopiesWaitForTheirProducer(t *testing.T) {
	type vector = *device.Vector[int32]
	for name, consume := range map[string]func(dev *device.Device, dst, src vector) error{
		"ForEach": func(dev *device.Device, dst, src vector) error {
			count := func(counts device.Span[int32], x int32) { device.AtomicAdd(counts, int(x), 1) }
			return algo.ForEach(dev, src, ops.BindFor(dst.Span(), count))
		},
		"Copy": func(dev *device.Device, dst, src vector) error {
			if err := algo.Copy(dev, src.Slice(1, src.Len()), src.Slice(0, src.Len()-1)); err != nil {
				return err
			}
			return algo.Copy(dev, dst, src)
		},
		"CopyRanges": func(dev *device.Device, dst, src vector) error {
			each := iter.Counting[int32](0, src.Len())
			return algo.CopyRanges(dev, dst, src, each, each, iter.Map(src, func(x int32) int32 { return x & 1 }))
		},
		"CopyBatched": func(dev *device.Device, dst, src vector) error {
			parts := func(v vector) []vector { return batch(v.Slice(0, 3), v.Slice(3, v.Len())) }
			return algo.CopyBatched(dev, parts(dst), parts(src))
		},
		"AdjacentDifference": func(dev *device.Device, dst, src vector) error {
			if err := algo.AdjacentDifference(dev, src, src, ops.Minus); err != nil {
				return err
			}
			return algo.AdjacentDifference(dev, dst, src, ops.Minus)
		},
		"RunLengthDecode": func(dev *device.Device, dst, src vector) error {
			return decodeError(dev, dst, src, iter.Map(src, func(x int32) int { return int(x & 1) }))
		},
	} {
		t.Run(name, func(t *testing.T) { waitsForProducer(t, consume) })
	}
}

// On a GPU the Transform may still fail when the copies are queued, so every pair is tracked as tainted. If any step of
// that took quadratic time, this test would take many minutes.
func TestAHundredThousandPairsOfTaintedData(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const n = 100_000
		v, w, back := rig.Zeros[int](t, dev, n), rig.Zeros[int](t, dev, 2*n), rig.Zeros[int](t, dev, n)
		var from, via, to []*device.Vector[int]
		for i := n - 1; i >= 0; i-- {
			from, to = append(from, v.Slice(i, i+1)), append(to, back.Slice(i, i+1))
			via = append(via, w.Slice(2*i, 2*i+1))
		}
		require.NoError(t, algo.Transform(dev, v, iter.Counting(1, n), reciprocal))
		require.NoError(t, algo.CopyBatched(dev, via, from))
		require.NoError(t, algo.CopyBatched(dev, to, via))
		requireEqual(t, dev, back, func(i int) int { return reciprocal(i + 1) })
	})
}
