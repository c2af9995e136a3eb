package proptest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/translate"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/math32"
	"github.com/warpvec/warpvec/ops"
)

var (
	byKeys      = path{"by keys", force.Paths{SortByKeys: force.On}}
	forecasting = path{"forecast", force.Paths{SortByKeys: force.On, TuneAsForLength: 1 << 28}}
)

type person struct {
	Age, Rank int32
	Weight    float32
	Level     uint8
	Retired   bool
	Delta     int16
	Score     float64
	Digits    [4]int8
	ID        int
}

// people makes fields that often tie. Its floats are never NaN.
var people = Inputs(func(random *rand.Rand) person {
	few := func() int { return random.IntN(7) - 3 }
	floats := []float64{math.Copysign(0, -1), 0, 1.5, -1.5, 1e-40, -7, 1e9}
	return person{
		Age: int32(few()), Rank: int32(random.Uint32()) >> random.IntN(32), Weight: float32(floats[3+few()]), Level: uint8(few()),
		Retired: few() > 0, Delta: int16(few() << 13), Score: floats[3+few()], ID: int(random.Uint64()) >> (2 + random.IntN(62)),
		Digits: [4]int8{int8(few()), int8(few()), int8(few()), int8(random.Uint32())},
	}
})

func (p *person) seniority() int64 { return int64(p.Age)*1000 - int64(p.Level) }

func magnitude(x int32) int32 {
	if x < 0 {
		return -x
	}
	return x
}

func by[K cmp.Ordered](key func(person) K) func(a, b person) bool {
	return func(a, b person) bool { return key(a) < key(b) }
}

func negative(compare func(a, b person) int) func(a, b person) bool {
	return func(a, b person) bool { return compare(a, b) < 0 }
}

var levelWeights = [8]float32{3, -1, 4, 1, -5, 9, 2, 6}

// comparator is a strict weak order on people, with the bytes of each word that it must be found to compare.
type comparator struct {
	name  string
	words []int
	less  func(a, b person) bool
}

func spellings() []comparator {
	return []comparator{
		{"one field", []int{4}, func(a, b person) bool { return a.Age < b.Age }},
		{"descending", []int{8}, func(a, b person) bool { return a.Score > b.Score }},
		{"negated", []int{2}, func(a, b person) bool { return !(b.Delta >= a.Delta) }}, //nolint:staticcheck // It is a spelling.
		{"if and !=", []int{8, 8}, func(a, b person) bool {
			if a.Age != b.Age {
				return a.Age < b.Age
			}
			if a.Weight != b.Weight {
				return a.Weight > b.Weight
			}
			return a.Score < b.Score
		}},
		{"|| and &&", []int{4}, func(a, b person) bool { return a.Level < b.Level || a.Level == b.Level && b.Delta < a.Delta }},
		{"switch", []int{8}, func(a, b person) bool {
			switch {
			case a.Weight < b.Weight:
				return true
			default: //nolint:gocritic,staticcheck // It need not come last.
				return a.Rank < b.Rank
			case a.Weight > b.Weight:
				return false
			}
		}},
		{"cmp.Or", []int{8, 8}, negative(func(a, b person) int {
			return cmp.Or(cmp.Compare(b.Weight, a.Weight), -cmp.Compare(a.Delta, b.Delta), cmp.Compare(a.ID, b.ID))
		})},
		{"differences", []int{1, 8}, negative(func(a, b person) int {
			if c := int(a.Level) - int(b.Level); c != 0 {
				return c
			}
			return b.ID - a.ID
		})},
		{"bools", []int{8}, func(a, b person) bool {
			if a.Retired != b.Retired {
				return a.Retired
			}
			return a.Age < b.Age
		}},
		{"a loop", []int{4}, func(a, b person) bool {
			for i, digit := range a.Digits {
				if digit == b.Digits[i] {
					continue
				}
				return digit < b.Digits[i]
			}
			return false
		}},
		{"a method", []int{8}, func(a, b person) bool { return a.seniority() < b.seniority() }},
		{"a helper", []int{4}, by(func(p person) int32 { return magnitude(p.Rank) })},
		{"assignments", []int{4}, func(a, b person) bool {
			if a.Age < 0 {
				a.Age *= -1
			}
			if b.Age < 0 {
				b.Age *= -1
			}
			return a.Age < b.Age
		}},
		{"integer arithmetic", []int{8}, by(func(p person) uint64 {
			h := uint64(p.ID/int(p.Rank|1)) ^ uint64(p.Delta%7)<<p.Level
			for i := 0; i < 3; i++ {
				if h&3 == 0 {
					break
				}
				h = bits.RotateLeft64(h*0x9e3779b97f4a7c15, 9) &^ uint64(p.Rank>>(p.Level&63))
			}
			return h + uint64(bits.OnesCount32(uint32(min(p.Age, ^p.Rank))))
		})},
		{"float arithmetic", []int{8}, by(func(p person) float64 {
			return math.Floor(math.Abs(p.Score-float64(p.Rank))) + float64(max(math32.Sqrt(float32(p.Level)), -p.Weight)+float32(int32(p.Weight)))
		})},
		{"tables", []int{4}, by(func(p person) float32 {
			return levelWeights[p.Level%8] + [...]float32{10, 20, 3: 5}[p.Age&3] + float32(p.Digits[p.Rank&3])
		})},
	}
}

// nearMisses look like comparisons of keys, and are not or cannot be proved so. They are in order only on some people.
func nearMisses() map[string]func(a, b person) bool {
	return map[string]func(a, b person) bool{
		"other fields":       func(a, b person) bool { return a.Age < b.Rank },
		"<=":                 func(a, b person) bool { return a.Age <= b.Age },
		"not >":              func(a, b person) bool { return !(a.Age > b.Age) }, //nolint:staticcheck // It is a spelling.
		"!=":                 func(a, b person) bool { return a.Age != b.Age },
		"one side":           func(a, _ person) bool { return a.Retired },
		"an offset":          func(a, b person) bool { return a.Age+1 < b.Age },
		"other conversions":  func(a, b person) bool { return int(int8(a.Age)) < int(b.Age) },
		"both fields":        func(a, b person) bool { return a.Age < b.Age && a.Rank < b.Rank },
		"either field":       func(a, b person) bool { return a.Age < b.Age || a.Rank < b.Rank },
		"<= in a chain":      func(a, b person) bool { return a.Age < b.Age || a.Age == b.Age && a.Rank <= b.Rank },
		"the wrong tie":      func(a, b person) bool { return a.Age < b.Age || a.Level == b.Level && a.Rank < b.Rank },
		"a mixed key":        func(a, b person) bool { return a.Age*b.Rank < b.Age*a.Rank },
		"a wrapping minus":   func(a, b person) bool { return int8(a.Age-b.Age) < 0 },
		"an unsigned minus":  func(a, b person) bool { return int(a.Level-b.Level) < 0 }, //nolint:staticcheck // It is the mistake.
		"a scaled minus":     func(a, b person) bool { return (a.Age-b.Age)/2 < 0 },
		"a tolerance":        func(a, b person) bool { return a.Score < b.Score-1e-9 },
		"a sum of compares":  negative(func(a, b person) int { return cmp.Compare(a.Age, b.Age) + cmp.Compare(a.Rank, b.Rank) }),
		"a tie that is less": negative(func(a, b person) int { return cmp.Or(cmp.Compare(a.Age, b.Age), -1) }),
		"a change between": func(a, b person) bool {
			age := &a.Age
			a.Age = -a.Age
			return *age < b.Age
		},
		"an impure key": ops.Bind2(device.Span[int32]{}, func(calls device.Span[int32], a, b person) bool {
			key := func(p person) int32 { return p.Age + device.AtomicAdd(calls, 0, 1) }
			return key(a) < key(b)
		}),
		"a write": ops.Bind2(device.Span[int32]{}, func(last device.Span[int32], a, b person) bool {
			last.Set(0, a.Age)
			return a.Age < b.Age
		}),
	}
}

func wordSizes(comparator any) (sizes []int) {
	if keys := translate.KeysOf(comparator); keys != nil {
		for _, word := range keys.Words {
			sizes = append(sizes, word.Type().Size)
		}
	}
	return sizes
}

func TestKeysAreFoundHoweverTheyAreSpelled(t *testing.T) {
	t.Parallel()
	for _, c := range spellings() {
		parallel(t, c.name, func(t *testing.T) {
			_, _, err := translate.Translate(c.less, nil)
			require.NoError(t, err)
			require.Equal(t, c.words, wordSizes(c.less))
			MergeSort(t, c.less, people, upTo(6, 9000), around(5000), on(byKeys))
		})
	}
}

func TestNearMissesAreNotTakenForKeys(t *testing.T) {
	t.Parallel()
	for name, less := range nearMisses() {
		_, _, err := translate.Translate(less, nil)
		require.NoError(t, err, name)
		assert.Empty(t, wordSizes(less), name)
	}
}

// program is a comparator in a form that can be generated: each step looks at one field of each person.
type program [3]struct {
	FieldOfA, FieldOfB, Relation int
	Answer                       bool
}

func (p program) less(a, b person) bool {
	for _, step := range p {
		x, y := a.Digits[0], b.Digits[0]
		for field := range a.Digits {
			if field == step.FieldOfA {
				x = a.Digits[field]
			}
			if field == step.FieldOfB {
				y = b.Digits[field]
			}
		}
		switch r := step.Relation; {
		case r == 0 && x < y, r == 1 && x > y, r == 2 && x <= y, r == 3 && x == y, r == 4 && x != y:
			return step.Answer
		}
	}
	return false
}

// Most generated comparators are near misses. Whatever keys are found must give the comparator's answer for every pair of people.
func TestKeysAgreeWithGeneratedComparators(t *testing.T) {
	t.Parallel()
	var everyone []person
	for i := range 27 {
		everyone = append(everyone, person{Digits: [4]int8{int8(i%3 - 1), int8(i/3%3 - 1), int8(i/9 - 1)}, ID: i})
	}
	input := slices.Repeat(everyone, 80)
	random, dev := rand.New(rand.NewPCG(1, 2)), rig.CPU(t)
	found := map[int]int{}
	for range 1500 {
		var p program
		for i := range p {
			p[i].FieldOfA, p[i].Relation, p[i].Answer = random.IntN(2), random.IntN(5)%(2+random.IntN(4)), random.IntN(2) == 0
			p[i].FieldOfB = p[i].FieldOfA + random.IntN(10)/9
		}
		sizes := wordSizes(p.less)
		if sizes == nil {
			found[0]++
			continue
		}
		found[sizes[0]]++
		for _, a := range everyone {
			for _, b := range everyone {
				require.False(t, p.less(a, b) && p.less(b, a), "%+v is no order", p)
			}
		}
		v, want := rig.Vector(t, dev, input...), slices.Clone(input)
		require.NoError(t, algo.MergeSort(dev, v, p.less))
		slices.SortStableFunc(want, threeWay(p.less))
		require.True(t, slices.Equal(want, rig.Read(t, v)), "%+v", p)
	}
	assert.True(t, found[0] > 500 && found[1] > 50 && found[2] > 5, "too few of some kind: %v", found)
}

// These are strict weak orders with NaNs too, and put them where no radix sort does.
func TestComparatorsThatPlaceNaNsKeepThemThere(t *testing.T) {
	t.Parallel()
	for name, less := range map[string]func(a, b float32) bool{
		"unordered": func(a, b float32) bool {
			if a < b || a >= b {
				return a < b
			}
			return !math32.IsNaN(a)
		},
		"cmp.Less": func(a, b float32) bool { return a < b || cmp.Less(b, a) && !(b < a) }, //nolint:staticcheck // >= differs for NaN.
		"a later key": func(a, b float32) bool {
			if a < b || a > b {
				return a < b
			}
			return !math32.IsNaN(a) && math32.IsNaN(b)
		},
	} {
		parallel(t, name, func(t *testing.T) { MergeSort(t, less, upTo(10, 9000), around(5000), on(byKeys)) })
	}
}

func TestHeldValuesAreReadAtEachCall(t *testing.T) {
	t.Parallel()
	type choice struct {
		Descending   bool
		Digit, Shift int
		Sign         int
	}
	compare := func(c choice, a, b person) int {
		if c.Descending {
			a, b = b, a
		}
		return c.Sign * cmp.Compare(a.Digits[c.Digit]>>c.Shift, b.Digits[c.Digit]>>c.Shift)
	}
	s := newSuite(t, ops.Bind2(choice{}, compare), []Option{people, upTo(20, 9000), on(byKeys)})
	s.run(t, onTestbed(s, func(b *testbed) error {
		bound := ops.Bind2(choice{b.Seed&1 == 0, int(b.Seed >> 1 & 3), int(b.Seed >> 3 & 1), 1 - int(b.Seed>>4&2)}, compare)
		if wordSizes(bound) == nil {
			return errors.New("no key was found")
		}
		v, model := vector[person](b, nil)
		return b.compare(algo.MergeSortFunc(b.dev, v, bound), func() { slices.SortStableFunc(model, bound) })
	}))
}

// A comparator looks at its second key only on a tie, so an index that is out of range there need not make it panic.
func TestASortByKeysPanicsOnlyIfItsComparatorWould(t *testing.T) {
	t.Parallel()
	const n = 10_000
	type columns struct{ first, second device.Span[int32] }
	less := func(c columns, a, b int) bool {
		if c.first.At(a) != c.first.At(b) {
			return c.first.At(a) < c.first.At(b)
		}
		return c.second.At(a) > c.second.At(b)
	}
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		keys := make([]int32, n)
		for i := range keys {
			keys[i] = int32(i * 37 % 101)
			if i >= n/2 { // These tie with none.
				keys[i] = int32(2*n - i)
			}
		}
		first, order := rig.Vector(t, dev, keys...), rig.Zeros[int](t, dev, n)
		second, err := algo.Collect(dev, iter.Counting[int32](0, n))
		require.NoError(t, err)
		want := rig.Read(t, second)
		slices.SortFunc(want, func(a, b int32) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), cmp.Compare(b, a)) })

		for _, c := range []struct{ first, second int }{{n, n}, {n, n / 2}, {n, 50}, {n - 1, n}} {
			bound := ops.Bind2(columns{first.Slice(0, c.first).Span(), second.Slice(0, c.second).Span()}, less)
			require.Equal(t, []int{8}, wordSizes(bound))
			err := errors.Join(algo.MergeSortCopy(dev, order, iter.Counting(0, n), bound), dev.Sync())
			if c.first < n || c.second < n/2 {
				require.ErrorIs(t, err, ops.ErrPanic, c)
				require.ErrorContains(t, err, "keysort_test.go", c)
				continue
			}
			require.NoError(t, err, c)
			require.Equal(t, fmt.Sprint(want), fmt.Sprint(rig.Read(t, order)), c)
		}
	})
}

func TestSortsByKeysOfEachShape(t *testing.T) {
	t.Parallel()
	options := []Option{upTo(10, 40_000), on(tuned, byKeys, forecasting)}
	fewBits := Inputs(func(random *rand.Rand) int64 {
		return random.Int64() & random.Int64() & random.Int64() & random.Int64()
	})
	parallel(t, "int8", func(t *testing.T) { MergeSort(t, ops.Greater[int8], options...) })
	parallel(t, "float32", func(t *testing.T) { MergeSort(t, ops.Greater[float32], options...) })
	parallel(t, "float64", func(t *testing.T) { MergeSort(t, ops.Less[float64], options...) })
	parallel(t, "int64 of few bits", func(t *testing.T) { MergeSort(t, ops.Less[int64], append(options, fewBits)...) })
	parallel(t, "Int128", func(t *testing.T) { MergeSort(t, ops.Int128.Less, options...) })
	parallel(t, "3 bytes", func(t *testing.T) { MergeSort[bytes3](t, lessRecord, options...) })
	parallel(t, "88 bytes", func(t *testing.T) { MergeSort[bytes88](t, lessAligned, options...) })
	parallel(t, "long", func(t *testing.T) { MergeSort(t, lessPadded, upTo(1, 1), around(1<<18), gpuOnly) })
	parallel(t, "no keys", func(t *testing.T) {
		lessFraction := func(a, b [2]uint8) bool { return int(a[0])*(int(b[1])+1) < int(b[0])*(int(a[1])+1) }
		MergeSort(t, lessFraction, upTo(20, 40_000))
	})
}

func TestWithoutMemoryForItsKeysASortMerges(t *testing.T) {
	const n = 1 << 19
	less := func(a, b int32) bool { return int64(a)*3 < int64(b)*3 }
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Zeros[int32](t, dev, n)
		bound := ops.Bind2(rig.Vector(t, dev, int32(0)).Span(), func(s device.Span[int32], a, b int32) bool { return less(a+s.At(0), b+s.At(0)) })
		sort := func(ex device.Executor) error { return algo.MergeSort(ex, v, bound) }
		replay := func(device.Executor) error {
			graph, err := dev.Record(sort)
			if err != nil {
				return err
			}
			return errors.Join(graph.Run(dev), dev.Sync(), graph.Close())
		}
		for _, limit := range []int64{4 * n * 205 / 100, 4 * n * 10} {
			for _, call := range []func(device.Executor) error{sort, replay} {
				require.NoError(t, dev.SetMemoryLimit(limit))
				require.NoError(t, algo.Transform(dev, v, iter.Shuffle(n, 1), func(i int) int32 { return int32(i) }))
				require.NoError(t, call(dev))
				sorted, err := algo.Equal(dev, v, iter.Counting[int32](0, n))
				require.True(t, sorted, err)
			}
			stats, err := dev.Memory()
			require.NoError(t, err)
			assert.Equal(t, limit > 4*n*5, stats.Peak > 4*n*5, "the peak is %d", stats.Peak)
		}
	})
}
