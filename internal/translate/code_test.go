package translate_test

import (
	"cmp"
	"math"
	"math/bits"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/internal/translate"
	"github.com/warpvec/warpvec/ops"
)

func TestOperatorsThatCannotPanicHaveNoChecks(t *testing.T) {
	var table [256]float32
	for i, f := range []any{
		ops.Less[int32], ops.Divides[float32], ops.Int128.Mul, ops.Random{}.Float64, bits.RotateLeft32,
		func(a int, n uint) int { return a/10 + a%-3 + a<<n + a>>(a&63) + a/(a&7+1) },
		func(a [16]int, i int) int {
			return a[3] + a[i&15] + a[uint(i)%16] + a[uint8(i)>>4] + a[min(max(i, 0), 15)]
		},
		func(b byte) float32 { return table[b] },
		func(a [33]int, x uint32) int { return a[bits.OnesCount32(x)] },
		func(a, b [3][3]int) (n int) {
			for i := range a {
				for j := 0; j < len(b); j++ {
					for k := 2; k >= 1; k-- {
						n += a[i][j] * b[k-1][2-j] / k
					}
				}
			}
			return n
		},
		func(c counter) int32 { p := &c; p.add(1); return c.n },
	} {
		operator, _, err := translate.Translate(f, nil)
		require.NoError(t, err)
		assert.False(t, operator.CanFault, "operator %d", i)
		assert.NotContains(t, translate.Source(operator.Decl), "fault.site", "operator %d", i)
	}
}

func TestWhichOperatorsAreTotal(t *testing.T) {
	span := device.Span[int]{}
	for i, c := range []struct {
		f     any
		total bool
	}{
		{ops.Less[float32], true},
		{ops.Random{}.Uint64, true},
		{func(a, b [9]int) bool { return a == b }, true},
		{func(n uint8) (sum int) {
			for i := 0; i < int(n); i++ {
				sum += i
			}
			return sum
		}, true},
		{func(n int) (sum int) {
			for i := range n {
				sum += i
			}
			return sum
		}, false},
		{func(n uint8) (sum uint8) {
			for i := uint8(0); i <= n; i++ {
				sum += i
			}
			return sum
		}, false},
		{func(a, b uint8) bool { return a > 0 && collatz(int(b)) > 3 }, false},
		{labels, false},
		{ops.Divides[int], false},
		{func(int) int { return span.Len() }, false},
	} {
		operator, _, err := translate.Translate(c.f, nil)
		require.NoError(t, err)
		assert.Equal(t, c.total, operator.Total, "operator %d", i)
	}
}

func collatz(n int) (steps int) {
	for ; n != 1; steps++ {
		n = [2]int{n / 2, 3*n + 1}[n&1]
	}
	return steps
}

type record struct {
	group int32
	score float32
	id    int64
}

// Comparators as people write them.
var (
	byLogic = func(a, b record) bool {
		return a.group < b.group || a.group == b.group && (a.score > b.score || a.score == b.score && a.id < b.id)
	}
	byReturns = func(a, b record) bool {
		if a.group != b.group {
			return a.group < b.group
		} else if a.score != b.score {
			return a.score > b.score
		}
		return a.id < b.id
	}
	byCompare = func(a, b record) int {
		if c := cmp.Compare(a.group, b.group); c != 0 {
			return c
		}
		c := cmp.Compare(b.score, a.score)
		switch c {
		default:
			return c
		case 0:
			return cmp.Compare(a.id, b.id)
		}
	}
	byOr = func(a, b record) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id))
	}
)

func TestComparatorsDoNotBranch(t *testing.T) {
	ptx := compile(t, ops.Less[float32], ops.Int128.Less, ops.Int128.Cmp, ops.Equal[record], byLogic, byReturns, byThreeWay(byCompare), byThreeWay(byOr))
	assert.Zero(t, count(ptx, "(@|bra|call)"), ptx)
}

func TestCodeWithoutBranches(t *testing.T) {
	agree(t,
		trial.Of("logic", byLogic), trial.Of("returns", byReturns), trial.Of("compare", byCompare), trial.Of("or", byOr),
		trial.Of("what can panic stays behind its condition", func(a [3]int, i int) int {
			if uint(i) < 3 && a[i] > 0 {
				return 1
			}
			if i == 0 {
				return 0
			}
			return a[0] / i
		}),
		trial.Of("so does what may not end", func(n int8, _ int) int {
			if n < 1 || collatz(int(n)) < 3 {
				return 0
			}
			return collatz(int(n))
		}),
		trial.Of("and what assigns", func(a, b int) int {
			c := a
			if a < b {
				return c
			}
			c, d := b, 1
			return c + d
		}),
	)
}

func count(ptx, instruction string) int {
	return len(regexp.MustCompile(`(?m)^\s*`+instruction).FindAllString(ptx, -1))
}

func TestComparatorsAreOneInstruction(t *testing.T) {
	for _, f := range []any{
		func(a, b int32) bool { return a < b },
		ops.Less[int64],
		ops.Greater[uint32],
	} {
		ptx := compile(t, f)
		assert.Equal(t, 1, count(ptx, "setp"), ptx)
		assert.Zero(t, count(ptx, "(@|bra|call)"), ptx)
	}
}

func TestSinglePrecisionStaysSingle(t *testing.T) {
	ptx := compile(t, func(x, y float32) float32 {
		return float32(math.Sqrt(math.Abs(float64(x*y+x)))) + float32(math.Floor(float64(y)))
	})
	assert.Contains(t, ptx, "sqrt.rn.f32")
	assert.Zero(t, count(ptx, `(fma|\S*\.f64)`), ptx)
}

func TestHugeElementsAreNotCopied(t *testing.T) {
	type huge struct {
		Key  [4000]int32
		Rest [384]byte
	}
	var table [4096]int32
	ptx := compile(t,
		func(a, b huge) bool { return a.Key == b.Key || a == b },
		func(a, b huge) bool {
			key := b.Key
			for i, x := range a.Key {
				if x != key[i] {
					return x < key[i]
				}
			}
			return false
		},
		func(i int) int32 { return table[i&4095] },
		ops.Bind(table, func(table [4096]int32, i int) int32 { return table[i&4095] }),
	)
	assert.NotContains(t, ptx, ".local")
}

// Unless they are written out, NVRTC 13.0 takes the omitted parts to be undefined, and folds these sums to NaN.
func TestOmittedPartsOfNestedLiteralsAreZero(t *testing.T) {
	type inner struct{ given, omitted float32 }
	type outer struct{ inner }
	ofStructs := func(x, y float32) float32 { return outer{inner{given: x}}.omitted + y }
	ofArrays := func(x, y float32) float32 { a := [2][3]float32{{x}, {x, x, x}}; return a[0][2] + y }
	agree(t, trial.Of("structs", ofStructs), trial.Of("arrays", ofArrays))
	t.Run("ptx", func(t *testing.T) {
		assert.Equal(t, 2, count(compile(t, ofStructs, ofArrays), `add\S*f32.*0f00000000`))
	})
}

// The assembler of CUDA 13.0 gets the comparison in these wrong if it is given a 16-bit min or max.
func TestClampedSmallIntegers(t *testing.T) {
	after := func(clamped int16, n int) int {
		for i := int(clamped); i != 3; i++ {
			n = n*n + i
		}
		return n
	}
	cases := []trial.Case{
		trial.Of("built in", func(x int16, n int) int { return after(min(max(x, 0), 3), n) }),
		trial.Of("through int", func(x int8, n int) int { return after(int16(min(max(int(x), 0), 3)), n) }),
		trial.Of("written out", func(x, y uint16) (r [2]uint16) {
			if x > 255 {
				x = 255
			}
			if r[0] = x; x == 255 {
				r[1] = y
			}
			return r
		}),
	}
	agree(t, cases...)
	t.Run("ptx", func(t *testing.T) {
		assert.Zero(t, count(compile(t, cases[0].Func, cases[1].Func, cases[2].Func), `(min|max)\.[su]16`))
	})
}

// The assembler of CUDA 13.0 gets these wrong too, unless package nvrtc patches their PTX.
func TestClampsTestedForEquality(t *testing.T) {
	agree(t,
		trial.Of("constant", func(x int32, n int) (r [2]int) {
			if r[0] = int(max(0, min(x, 23))); r[0] == 23 {
				r[1] = n
			}
			return r
		}),
		trial.Of("variable", func(x, limit int32) (r [2]int32) {
			if r[0] = max(min(x, limit), 0); r[0] == limit {
				r[1] = x
			}
			return r
		}))
}

func TestSpansAreReadWithPlainLoads(t *testing.T) {
	assert.NotContains(t, compile(t, device.Span[float32]{}.At), ".nc")
}

func TestOnlyWhatIsReachedIsEmitted(t *testing.T) {
	text, err := ops.CUDA(ops.Less[int32])
	require.NoError(t, err)
	assert.Less(t, strings.Count(text, "\n"), 120, text)
}

func TestElementTypes(t *testing.T) {
	type inner struct{ Name string }
	for want, element := range map[string]reflect.Type{
		"*int holds a pointer":                 reflect.TypeFor[*int](),
		"[2][]int holds a pointer":             reflect.TypeFor[[2][]int](),
		"func() holds a pointer":               reflect.TypeFor[func()](),
		"device.Span[int] holds a pointer":     reflect.TypeFor[device.Span[int]](),
		"field left of translate_test.tree is": reflect.TypeFor[tree](),
		"field B.Name of": reflect.TypeFor[struct {
			A int
			B [1]inner
		}](),
	} {
		err := translate.CheckElement(element)
		assert.ErrorIs(t, err, errs.ElementType)
		assert.ErrorContains(t, err, want)
	}
	assert.NoError(t, translate.CheckElement(reflect.TypeFor[struct {
		_ [0]func() // A way to forbid ==.
		padded
	}]()))
	assert.Zero(t, testing.AllocsPerRun(10, func() { _ = translate.CheckElement(reflect.TypeFor[padded]()) }))
}

// Names are keys of kernel caches, so they must not depend on the process or on what it translated before.
func TestNamesDependOnlyOnContent(t *testing.T) {
	decl, err := translate.Type(reflect.TypeFor[ops.Int128]())
	require.NoError(t, err)
	assert.Equal(t, "go::struct_Lo_Hi_16a0bc777065a1", decl.Name)

	a, _, _ := translate.Translate(func(x uint16) uint16 { return x * 77 }, nil)
	b, _, _ := translate.Translate(func(x uint16) uint16 { return (x * 77) }, nil)
	c, _, _ := translate.Translate(func(x uint16) uint16 { return x * 78 }, nil)
	assert.Same(t, a.Decl, b.Decl)
	assert.NotEqual(t, a.Decl.Name, c.Decl.Name)
}

func TestConcurrentTranslation(t *testing.T) {
	operators := []any{scaled(1, ops.BitXor[uint16]), scaled(2, ops.BitOr[uint16]), byThreeWay(ops.Minus[int]), factorial}
	decls := make([][4]*translate.Decl, 8)
	var all sync.WaitGroup
	for i := range decls {
		all.Go(func() {
			for j := range operators {
				operator, _, _ := translate.Translate(operators[(i+j)%4], nil)
				decls[i][(i+j)%4] = operator.Decl
			}
		})
	}
	all.Wait()
	assert.NotNil(t, decls[0][0])
	for _, other := range decls {
		assert.True(t, other == decls[0])
	}
}
