package proptest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// The reductions, scans, selections and run algorithms are each checked by one function, over plain vectors of many
// types and over nested ranges.

// modelled is a range, with functions that read and write its model.
type modelled[T any] struct {
	iter.Range[T]
	get func(i int) T
	set func(i int, x T)
}

func (m modelled[T]) all() []T {
	values := make([]T, m.Len())
	for i := range values {
		values[i] = m.get(i)
	}
	return values
}

// setFirst sets as many of the first elements as there are values and room.
func (m modelled[T]) setFirst(values []T) {
	for i, x := range values[:min(len(values), m.Len())] {
		m.set(i, x)
	}
}

func (m modelled[T]) cut(n int) modelled[T] {
	return modelled[T]{iter.Slice(m.Range, 0, n), m.get, m.set}
}

func plain[T any](v *device.Vector[T], model []T) modelled[T] {
	return modelled[T]{v, func(i int) T { return model[i] }, func(i int, x T) { model[i] = x }}
}

// operators holds what the checks need for one element type. op is associative and does not commute. keep and also
// are two unrelated predicates.
type operators[T any] struct {
	op          func(a, b T) T
	less, equal func(a, b T) bool
	keep, also  func(T) bool
}

// pass is one trial of an algorithm that makes a single pass over its input.
type pass[T any] struct {
	*testbed
	operators[T]
	build func(readable, writable bool) modelled[T] // Makes a range of the trial's length.
}

func (p pass[T]) source() modelled[T]      { return p.build(true, false) }
func (p pass[T]) destination() modelled[T] { return p.build(false, true) }

// both returns a destination and a source, which in some trials are one range. Either way it builds the same ones,
// so that the trials share their kernels.
func (p pass[T]) both() (dst, src modelled[T]) {
	dst, src = p.build(true, true), p.source()
	if p.Seed%4 == 0 {
		return dst, dst
	}
	return dst, src
}

// perhapsShort cuts the destination down in some trials, unless it is also the source.
func (p pass[T]) perhapsShort(dst modelled[T]) modelled[T] {
	if p.Seed%4 == 1 {
		return dst.cut(int(p.Seed/4) % (dst.Len() + 1))
	}
	return dst
}

func (p pass[T]) anyValue() T { return elements[T](p.suite, trial{Length: 1, Seed: p.Seed}, 9, nil)[0] }

// runs returns the bounds of the runs of keys.
func runs[T any](keys []T, equal func(a, b T) bool) (bounds [][2]int) {
	for i, key := range keys {
		if i == 0 || !equal(keys[i-1], key) {
			bounds = append(bounds, [2]int{i, i})
		}
		bounds[len(bounds)-1][1]++
	}
	return bounds
}

// checkLength checks a call whose output has a length that depends on the data. The call must fail exactly
// when that length is more than the room in its destination.
func checkLength(got, want, room int, err error) error {
	switch {
	case err != nil && !errors.Is(err, device.ErrLength):
		return err
	case got != want:
		return fmt.Errorf("the call returned %d, but should return %d", got, want)
	case (err != nil) != (want > room):
		return errors.Join(fmt.Errorf("with room for %d of %d results, the error is wrong", room, want), err)
	}
	return nil
}

type passCheck[T any] func(p pass[T]) error

func passChecks[T comparable]() map[string]passCheck[T] {
	checks := reductionChecks[T]()
	maps.Copy(checks, scanChecks[T]())
	maps.Copy(checks, selectionChecks[T]())
	return checks
}

// affine is associative and does not commute. It reads each number as a map x -> x*multiplier + addend, with the
// multiplier in the high half, and composes the two maps.
func affine(a, b uint64, halfBits int) uint64 {
	multiplier := b>>halfBits | 1
	mask := uint64(1)<<halfBits - 1
	return (a>>halfBits|1)*multiplier<<halfBits | (a*multiplier+b)&mask
}

func affine8(a, b uint8) uint8  { return uint8(affine(uint64(a), uint64(b), 4)) }
func affine32(a, b int32) int32 { return int32(affine(uint64(uint32(a)), uint64(uint32(b)), 16)) }
func affine64(a, b int64) int64 { return int64(affine(uint64(a), uint64(b), 32)) }

var (
	byteOperators = operators[uint8]{
		affine8, ops.Less[uint8],
		func(a, b uint8) bool { return a>>5 == b>>5 },
		func(x uint8) bool { return x&1 == 0 },
		func(x uint8) bool { return x > 99 },
	}
	int32Operators = operators[int32]{
		affine32, lessHighBits[int32],
		func(a, b int32) bool { return a>>26 <= b>>26 && b>>26-a>>26 < 2 }, // Neither symmetric nor transitive.
		func(x int32) bool { return x%3 != 0 },
		func(x int32) bool { return x < 0 },
	}
	int64Operators = operators[int64]{
		affine64, lessHighBits[int64],
		func(a, b int64) bool { return a>>60 == b>>60 },
		func(x int64) bool { return x&31 == 5 },
		func(x int64) bool { return x&1 == 0 },
	}
)

func joinRecords[R any](a, b record[R]) record[R] { return record[R]{affine8(a.Key, b.Key), b.Rest} }
func sameRecordKey[R any](a, b record[R]) bool    { return a.Key>>3 == b.Key>>3 }
func oddRecord[R any](x record[R]) bool           { return x.Key&1 == 1 }
func lowRecord[R any](x record[R]) bool           { return x.Key < 99 }

func recordOperators[R any]() (a operators[record[R]]) {
	a.op = joinRecords[R]
	a.less = lessRecord[R]
	a.equal = sameRecordKey[R]
	a.keep = oddRecord[R]
	a.also = lowRecord[R]
	return a
}

var (
	longPass   = path{"long tiles", force.Paths{TuneAsForLength: 1 << 28, Method: 2}}
	tinyPass   = path{"tiny tiles", force.Paths{Tile: force.Tile{Threads: 32, Items: 1, Resident: 1}, Method: 2}}
	turingPass = path{"long tiles sm_75", force.Paths{TuneAsForLength: 1 << 28, Method: 2, Architecture: 75}}
	amperePass = path{"long tiles sm_80", force.Paths{TuneAsForLength: 1 << 28, Method: 2, Architecture: 80}}
)

// checkPasses runs the named checks, or all, on vectors of T.
func checkPasses[T comparable](t *testing.T, a operators[T], names []string, options ...Option) {
	checks := passChecks[T]()
	maps.DeleteFunc(checks, func(name string, _ passCheck[T]) bool { return names != nil && !slices.Contains(names, name) })
	checkEach(t, checks, a, options...)
}

func checkEach[T comparable](t *testing.T, checks map[string]passCheck[T], a operators[T], options ...Option) {
	for name, check := range checks {
		parallel(t, name, func(t *testing.T) {
			s := newSuite(t, a.op, options)
			s.run(t, onTestbed(s, func(b *testbed) error {
				return check(pass[T]{b, a, func(bool, bool) modelled[T] { return plain(vector(b, a.less)) }})
			}))
		})
	}
}

func TestPassesOverElements(t *testing.T) {
	t.Parallel()
	some := []Option{upTo(8, 20_000), on(longPass)}
	parallel(t, "int32", func(t *testing.T) {
		checkPasses(t, int32Operators, nil, upTo(10, 40_000), on(tuned, longPass, tinyPass, turingPass, amperePass))
	})
	parallel(t, "uint8", func(t *testing.T) { checkPasses(t, byteOperators, nil, some...) })
	parallel(t, "int64", func(t *testing.T) { checkPasses(t, int64Operators, nil, some...) })
	parallel(t, "3 bytes", func(t *testing.T) { checkPasses(t, recordOperators[[2]uint8](), nil, some...) })
	parallel(t, "24 bytes", func(t *testing.T) {
		checkPasses(t, recordOperators[[2]float64](), nil, upTo(8, 6000), on(longPass))
	})
	parallel(t, "33 bytes", func(t *testing.T) {
		checkPasses(t, recordOperators[[32]uint8](), nil, upTo(6, 3000), on(tuned, longPass))
	})
	folds := []string{"Reduce", "ExclusiveScan", "InclusiveScanByKey", "ReduceByKey", "SegmentedReduce", "SegmentedExclusiveScan", "Select"}
	parallel(t, "39 bytes", func(t *testing.T) {
		checkPasses(t, recordOperators[[38]uint8](), folds, upTo(6, 3000), on(tuned, longPass))
	})
	parallel(t, "74 bytes", func(t *testing.T) { checkPasses(t, recordOperators[[36]uint16](), folds, upTo(6, 3000), on(tuned)) })
	parallel(t, "100 bytes", func(t *testing.T) {
		checkPasses(t, recordOperators[[24]uint32](), folds, upTo(6, 30_000), on(tuned, turingPass))
	})
	parallel(t, "152 bytes", func(t *testing.T) { checkPasses(t, recordOperators[[18]uint64](), folds, upTo(6, 3000), on(tuned)) })
	parallel(t, "288 bytes", func(t *testing.T) {
		checkPasses(t, recordOperators[[35]uint64](), nil, upTo(4, 3000), around(8, 64), on(tuned))
	})
	parallel(t, "2 KiB", func(t *testing.T) {
		checkPasses(t, recordOperators[[255]uint64](), nil, upTo(3, 300), on(turingPass))
	})
}

func TestSegmentsThatSeveralBlocksShare(t *testing.T) {
	t.Parallel()
	names := []string{"SegmentedReduce"}
	shortShares := path{"short shares", force.Paths{Method: 1}}
	checkPasses(t, int32Operators, names, upTo(60, 500_000), on(tuned, shortShares))
	checkPasses(t, recordOperators[[2]float64](), names, upTo(30, 3000), on(shortShares))
}

// Each tile of 32 elements is a leaf of the look-back tree, so these lengths fill two and three of its levels.
func TestPassesAroundTreeLevels(t *testing.T) {
	t.Parallel()
	names := []string{
		"ExclusiveScan", "InclusiveScanByKey", "Split3", "Partition", "RunLengthEncode", "SegmentedReduce", "SegmentedInclusiveScan",
	}
	checkPasses(t, int32Operators, names, upTo(1, 1), around(32<<5, 32<<10, 33<<10, 32<<15, 34<<15), on(tinyPass), gpuOnly)
}

func TestPassesAroundTiles(t *testing.T) {
	t.Parallel()
	lengths := around(1, 7*256, 11*256, 13*256, 17*256, 19*256, 23*256, 27*256, 31*256, 4096, 8192)
	checkPasses(t, int32Operators, nil, upTo(1, 1), lengths, on(tuned, longPass), gpuOnly)
}

func TestPassesOverNestedRanges(t *testing.T) {
	t.Parallel()
	for name, check := range passChecks[int32]() {
		parallel(t, name, func(t *testing.T) {
			overShapes(t, 3, []path{tuned, longPass}, func(b *testbed, build func(readable, writable bool) nested) error {
				return check(pass[int32]{b, int32Operators, func(readable, writable bool) modelled[int32] {
					return modelled[int32](build(readable, writable))
				}})
			})
		})
	}
}
