//nolint:gocritic,revive,staticcheck,unparam // These functions exercise the translator.
package translate_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
)

type unit struct {
	name   string
	factor float32
	next   *unit
}

var (
	offset   = 3
	primes   = [...]uint16{2, 3, 5, 7, 11, 13}
	sparse   = []int8{1: -1, 6: -128, 127}
	extremes = [...]float64{math.MaxFloat64, math.SmallestNonzeroFloat64, -0.1, 1 << 70}
	rotation = complex64(1 + 2i)
	rows     = [][]int32{{1}, {2, 3}, nil}
	metre    = unit{name: "m", factor: 1}
	units    = []unit{{"km", 1000, &metre}, {"mile", 1609.344, &unit{name: "yard"}}}
	magic    = []byte("\x89PNG")
	steps    = [...]func(int) int{func(x int) int { return x + offset }, fibonacciOfLowBits}
	figures  = []figure{side(2), rectangle{3, 4}}
)

func fibonacciOfLowBits(x int) int { return fibonacci(x & 7) }

func sumOf(numbers []uint16) (sum int) {
	for _, n := range numbers {
		sum += int(n)
	}
	return sum
}

func TestFrozenVariables(t *testing.T) {
	agree(t,
		trial.Of("a number", func(a, b int) int { return a + offset }),
		trial.Of("an array", func(a, b uint8) uint16 { return primes[a&7] }),
		trial.Of("passed to a function", func(a, b uint8) int { return sumOf(primes[a%7:]) }),
		trial.Of("keys", func(a, b uint8) int { return int(sparse[a%9]) + cap(sparse) }),
		trial.Of("floats", func(a uint8, b float32) complex128 { return complex(extremes[a&3], float64(imag(rotation))) }),
		trial.Of("slices of slices", func(a, b uint8) int32 { return rows[a%3][b%2] }),
		trial.Of("pointers", func(a, b uint8) [2]float32 {
			u := &units[a&1]
			if u.next == &metre {
				return [2]float32{u.factor, u.next.factor}
			}
			return [2]float32{float32(u.next.name[b&3])}
		}),
		trial.Of("bytes", func(a [4]byte, b uint8) bool { a[0] = magic[b&3]; return string(a[:1]) == string(magic[1:2]) }),
		trial.Of("funcs", func(a uint8, b int) int { return steps[a&1](b) }),
		trial.Of("interfaces", func(a uint8, b int) int { return figures[a&1].area() }),
	)
}

func TestAFrozenNumberIsFolded(t *testing.T) {
	ptx := compile(t, func(x int) int { return x * offset })
	assert.Regexp(t, `mul\.lo\.s64\s+%rd\d+, %rd\d+, 3;`, ptx)
}

func TestCodeThatConstantsRuleOutIsNotTranslated(t *testing.T) {
	const debug = false
	k := 3
	agree(t,
		trial.Of("if", func(a, b int) int {
			if debug {
				println(map[int]int{a: k})
			}
			return a + b*k
		}),
		trial.Of("and", func(a, b int) bool { return debug && map[int]bool{}[a] || a > b }),
		trial.Of("after a return", func(a, b int) int {
			if !debug {
				return a - k
			}
			defer println()
			return b
		}),
	)
}
