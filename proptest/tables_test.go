package proptest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/hashmap"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// spread returns n numbers below a limit of at least 1, in one of several ways.
func spread(seed uint64, n, limit int) []int {
	random := rand.New(rand.NewPCG(seed, 3))
	zipf := rand.NewZipf(random, 1.2, 1, uint64(limit-1))
	numbers := make([]int, n)
	for i := range numbers {
		switch uniform := random.IntN(limit); seed % 6 {
		case 0:
			numbers[i] = uniform
		case 1: // One for all.
			numbers[i] = limit / 2
		case 2: // As many distinct as there can be.
			numbers[i] = i % limit
		case 3:
			numbers[i] = int(zipf.Uint64())
		case 4: // A hot one that appears late.
			numbers[i] = []int{uniform, limit - 1}[2*i/n]
		case 5: // A few frequent ones, and some that a sample misses.
			numbers[i] = []int{uniform, uniform % 3}[min(1, random.IntN(5000))]
		}
	}
	return numbers
}

func reducingByIndex[V any, I int32 | uint16 | int](t *testing.T, op func(a, b V) V, groupCounts []int, options ...Option) {
	for _, groups := range groupCounts {
		parallel(t, fmt.Sprint(groups, " groups"), func(t *testing.T) {
			s := newSuite(t, op, options)
			s.run(t, onTestbed(s, func(b *testbed) error {
				model := make([]I, b.Length)
				for i, index := range spread(b.Seed, b.Length, groups) {
					model[i] = I(index)
				}
				indices, _ := upload(b, model)
				values, in := vector[V](b, nil)
				dst, out := upload(b, elements[V](s, trial{Length: groups, Seed: b.Seed}, 9, nil))
				return b.compare(algo.ReduceByIndex(b.dev, dst, indices, values, op), func() {
					for i, index := range model {
						out[index] = op(out[index], in[i])
					}
				})
			}))
		})
	}
}

func addBytes(a, b [3]uint8) [3]uint8 { return [3]uint8{a[0] + b[0], a[1] ^ b[1], max(a[2], b[2])} }

func addWords[T [14]uint32 | [32]uint32 | [50]uint32](a, b T) T {
	for i := range len(a) {
		a[i] += b[i]
	}
	return a
}

func TestReduceByIndex(t *testing.T) {
	t.Parallel()
	parallel(t, "int32", func(t *testing.T) {
		reducingByIndex[int32, int32](t, ops.Plus, []int{1, 5, 64, 1000, 8193, 30_000, 100_000}, upTo(18, 200_000), on(tuned, turing))
	})
	parallel(t, "int64", func(t *testing.T) { reducingByIndex[int64, int](t, ops.Max, []int{7, 3000, 40_000}, upTo(12, 50_000)) })
	parallel(t, "3 bytes", func(t *testing.T) {
		reducingByIndex[[3]uint8, uint16](t, addBytes, []int{3, 300, 60_000}, upTo(12, 50_000))
	})
	parallel(t, "56 bytes", func(t *testing.T) {
		reducingByIndex[[14]uint32, int32](t, addWords, []int{4, 64, 2000, 9000}, upTo(12, 9000))
	})
	parallel(t, "128 bytes", func(t *testing.T) { reducingByIndex[[32]uint32, int32](t, addWords, []int{4, 3000}, upTo(6, 9000)) })
	parallel(t, "200 bytes", func(t *testing.T) { reducingByIndex[[50]uint32, int32](t, addWords, []int{4}, upTo(6, 3000)) })
}

// gapped has padding and a blank field, neither of which == looks at.
type gapped struct {
	Low  uint8
	_    uint8
	High int64
}

// keyMaker turns numbers into keys. Equal keys may differ in their bits.
type keyMaker[K comparable] func(numbers []int) []K

func eachKey[K comparable](key func(i, number int) K) keyMaker[K] {
	return func(numbers []int) []K {
		keys := make([]K, len(numbers))
		for i, number := range numbers {
			keys[i] = key(i, number)
		}
		return keys
	}
}

var (
	int32Keys    = eachKey(func(_, number int) int32 { return int32(number - 5) })
	highBitsKeys = eachKey(func(_, number int) uint64 { return uint64(number) << 44 })
	floatKeys    = eachKey(func(i, number int) [2]float32 {
		if i%1000 == 999 {
			return [2]float32{float32(number), float32(math.NaN())}
		}
		return [2]float32{float32(number), float32(math.Copysign(0, float64(i%3-1)))}
	})
)

func gappedKeys(numbers []int) []gapped {
	keys := make([]gapped, len(numbers))
	for i := range memory.Bytes(keys) {
		memory.Bytes(keys)[i] = uint8(i * 37 >> 3)
	}
	for i, number := range numbers {
		keys[i].Low, keys[i].High = uint8(number), int64(number>>8)<<50
	}
	return keys
}

// uploadKeys is upload that keeps the keys' padding.
func uploadKeys[K comparable](b *testbed, keys []K) *device.Vector[K] {
	v, _ := upload(b, keys)
	b.err = cmp.Or(b.err, v.CopyFrom(keys))
	return v
}

// someLimit returns a bound on the distinct keys of a trial: tiny, middling or more than the rows.
func someLimit(c trial) int { return []int{3, 700, 1 + c.Length/3, 1 + 4*c.Length}[c.Seed/6%4] }

// checkEntries compares the entries of a call that allocates with those of a Go map, and closes the vectors.
func checkEntries[K, V comparable](want map[K]V) func(*device.Vector[K], *device.Vector[V], error) error {
	return func(keyVector *device.Vector[K], valueVector *device.Vector[V], err error) error {
		if err != nil {
			return err
		}
		keys, keysErr := keyVector.ToSlice()
		values, valuesErr := valueVector.ToSlice()
		if err := errors.Join(keysErr, valuesErr, keyVector.Close(), valueVector.Close()); err != nil {
			return err
		}
		if len(keys) != len(want) || len(values) != len(want) {
			return fmt.Errorf("there are %d keys and %d values, but should be %d", len(keys), len(values), len(want))
		}
		got := map[K]V{}
		for i, key := range keys {
			got[key] = values[i]
		}
		if !maps.Equal(countEntries(got), countEntries(want)) {
			return errors.New("the entries differ")
		}
		return nil
	}
}

// countEntries counts a map's entries. All keys that hold a NaN count as one, which is marked.
func countEntries[K, V comparable](m map[K]V) map[iter.Triple[K, V, bool]]int {
	counts := map[iter.Triple[K, V, bool]]int{}
	for key, value := range m {
		if _, found := m[key]; found {
			counts[iter.Triple[K, V, bool]{First: key, Second: value}]++
		} else {
			counts[iter.Triple[K, V, bool]{Second: value, Third: true}]++
		}
	}
	return counts
}

func grouping[K comparable](t *testing.T, makeKeys keyMaker[K]) {
	// From 2^18 rows a GPU uses several blocks.
	s := newSuite(t, ops.Plus[int32], []Option{upTo(12, 20_000), around(1 << 18)})
	check := onTestbed(s, func(b *testbed) error {
		keyModel := makeKeys(spread(b.Seed, b.Length, someLimit(b.trial)))
		keys := uploadKeys(b, keyModel)
		values, valueModel := vector[int32](b, nil)
		sums, present := map[K]int32{}, map[K]bool{}
		for i, key := range keyModel {
			sums[key] += valueModel[i]
			present[key] = false
		}
		err := checkEntries(sums)(algo.GroupBy(b.dev, keys, values, ops.Plus))
		if err != nil {
			return err
		}
		distinct, err := algo.Distinct(b.dev, keys)
		flags, flagsErr := device.New[bool](b.dev, distinct.Len())
		return b.compare(checkEntries(present)(distinct, flags, cmp.Or(err, flagsErr)), func() {})
	})
	s.run(t, func(dev *device.Device, c trial) error {
		if c.Length != 1<<18+1 {
			return check(dev, c)
		}
		for _, seed := range []uint64{0, 1, 6, 8, 9, 10, 12, 15, 20, 23} { // Most of the spreads, with each kind of limit.
			c.Seed = seed
			if err := check(dev, c); err != nil {
				return fmt.Errorf("with seed %d: %w", seed, err)
			}
		}
		return nil
	})
}

func groupingValues[V comparable](t *testing.T, op func(a, b V) V) {
	s := newSuite(t, op, []Option{upTo(8, 20_000), on(tuned, turing)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		keyModel := gappedKeys(spread(b.Seed, b.Length, someLimit(b.trial)))
		values, valueModel := vector[V](b, nil)
		totals := map[gapped]V{}
		for i, key := range keyModel {
			totals[key] = op(totals[key], valueModel[i])
		}
		return b.compare(checkEntries(totals)(algo.GroupBy(b.dev, uploadKeys(b, keyModel), values, op)), func() {})
	}))
}

func TestGroupBy(t *testing.T) {
	t.Parallel()
	parallel(t, "3-byte values", func(t *testing.T) { groupingValues(t, addBytes) })
	parallel(t, "128-byte values", func(t *testing.T) { groupingValues(t, addWords[[32]uint32]) })
	parallel(t, "200-byte values", func(t *testing.T) { groupingValues(t, addWords[[50]uint32]) })
	parallel(t, "int32", func(t *testing.T) { grouping(t, int32Keys) })
	parallel(t, "high bits", func(t *testing.T) { grouping(t, highBitsKeys) })
	parallel(t, "padding", func(t *testing.T) { grouping(t, gappedKeys) })
	parallel(t, "floats", func(t *testing.T) { grouping(t, floatKeys) })
}

// joinModel returns the rows of a left join.
func joinModel[K comparable](left, right []K) (l, r []int) {
	rowsOf := map[K][]int{}
	for row, key := range right {
		rowsOf[key] = append(rowsOf[key], row)
	}
	for row, key := range left {
		partners := rowsOf[key]
		if partners == nil {
			partners = []int{-1}
		}
		l, r = append(l, slices.Repeat([]int{row}, len(partners))...), append(r, partners...)
	}
	return l, r
}

// checkJoins checks Join and LeftJoin of two ranges.
func checkJoins[K comparable](dev *device.Device, left, right iter.Range[K], leftModel, rightModel []K) error {
	wantL, wantR := joinModel(leftModel, rightModel)
	l, r, err := algo.LeftJoin(dev, left, right)
	if err := errors.Join(checkVector(wantL)(l, err), checkVector(wantR)(r, err)); err != nil {
		return fmt.Errorf("LeftJoin: %w", err)
	}
	var innerL, innerR []int
	for i, partner := range wantR {
		if partner >= 0 {
			innerL, innerR = append(innerL, wantL[i]), append(innerR, partner)
		}
	}
	l, r, err = algo.Join(dev, left, right)
	return errors.Join(checkVector(innerL)(l, err), checkVector(innerR)(r, err))
}

// joinedNumbers returns the two sides of a join. In some trials right is distinct, and has every key of left.
func joinedNumbers(c trial) (left, right []int) {
	limit := someLimit(c)
	left = spread(c.Seed, c.Length, limit)
	if c.Seed/24%2 == 0 {
		return left, rand.New(rand.NewPCG(c.Seed, 4)).Perm(limit)[c.Seed/48%2*uint64(limit/2):]
	}
	return left, spread(c.Seed/48, int(c.Seed%90), limit)
}

func joining[K comparable](t *testing.T, makeKeys keyMaker[K]) {
	s := newSuite(t, ops.Plus[int32], []Option{upTo(40, 6000)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		leftNumbers, rightNumbers := joinedNumbers(b.trial)
		left, right := makeKeys(leftNumbers), makeKeys(rightNumbers)
		if b.Offsets[0]%2 == 1 {
			left, right = right, left
		}
		return b.compare(checkJoins(b.dev, uploadKeys(b, left), uploadKeys(b, right), left, right), func() {})
	}))
}

func TestJoin(t *testing.T) {
	t.Parallel()
	parallel(t, "int32", func(t *testing.T) { joining(t, int32Keys) })
	parallel(t, "high bits", func(t *testing.T) { joining(t, highBitsKeys) })
	parallel(t, "padding", func(t *testing.T) { joining(t, gappedKeys) })
	parallel(t, "floats", func(t *testing.T) { joining(t, floatKeys) })
}

// mapping makes the same changes to a Map and to a Go map, and compares the two after each.
func mapping[K comparable](t *testing.T, makeKeys keyMaker[K]) {
	s := newSuite(t, ops.Plus[int32], []Option{upTo(16, 3000)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		m, err := hashmap.New[K, int16](b.dev, int(b.Seed%3)*b.Length/2)
		if err != nil {
			return err
		}
		defer m.Close()
		model := map[K]int16{}
		someKeys := func(round uint64) []K { return makeKeys(spread(b.Seed+round, b.Length, someLimit(b.trial))) }
		for round := range uint64(7) {
			keys := someKeys(round)
			if round%3 == 2 {
				err = m.Delete(b.dev, uploadKeys(b, keys))
				for _, key := range keys {
					delete(model, key)
				}
			} else {
				values, valueModel := vector[int16](b, nil)
				err = m.Insert(b.dev, uploadKeys(b, keys), values)
				for i, key := range keys {
					model[key] = valueModel[i]
				}
			}
			if err := errors.Join(checkResult(m.Len(), len(model), err), checkEntries(model)(m.Entries(b.dev))); err != nil {
				return fmt.Errorf("round %d: %w", round, err)
			}
		}
		wanted := someKeys(7)
		values, valueModel := vector[int16](b, nil)
		found, foundModel := vector[bool](b, nil)
		return b.compare(m.Lookup(b.dev, values, found, uploadKeys(b, wanted)), func() {
			for i, key := range wanted {
				valueModel[i], foundModel[i] = model[key]
			}
		})
	}))
}

func TestHashMap(t *testing.T) {
	t.Parallel()
	parallel(t, "int32", func(t *testing.T) { mapping(t, int32Keys) })
	parallel(t, "high bits", func(t *testing.T) { mapping(t, highBitsKeys) })
	parallel(t, "padding", func(t *testing.T) { mapping(t, gappedKeys) })
	parallel(t, "floats", func(t *testing.T) { mapping(t, floatKeys) })
}
