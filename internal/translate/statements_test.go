//nolint:gocritic,ineffassign,revive,staticcheck // Odd but valid Go is what these tests are made of.
package translate_test

import (
	"fmt"
	"testing"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
)

func switches(a, b int) (n int) {
	switch x := a & 7; x {
	case 0, 1:
		n++
		fallthrough
	default:
		n += 10
		if b > 0 {
			break
		}
		fallthrough
	case 100 / b:
		n += 100
	case 3:
	}
	switch {
	case a < b:
		return -n
	case a/(b|1) > 2:
		n *= 3
	}
	switch [2]int{a & 1, b & 1} {
	case [2]int{1, 1}:
		n ^= 64
	}
	return n
}

func labels(a, b uint8) (n int) {
outer:
	for i := range a % 7 {
		for j := uint8(0); ; j++ {
			switch {
			case j > b%5:
				continue outer
			case i+j == 7:
				break outer
			case j == 1:
				continue
			case j == 2:
				break
			default:
				n++
			}
			n += int(i)
		}
	}
again:
	x := n / int(b|1)
	if n += 50; n < 200 {
		goto again
	}
	if a > b {
		goto end
	}
	n, b = n+x, 0
end:
	return n + int(b)
}

func ranges(a [4]int16, n int8) (sum int16) {
	for i, x := range a { // It ranges over a copy.
		a[3-i] += x
	}
	for i, x := range &a { // This does not.
		a[3-i] -= x
	}
	var i int
	for i, a[0] = range a {
	}
	for j := range n {
		j *= 2 // The loop's own count is not affected.
		sum += int16(j)
	}
	for range 3 {
		n--
	}
	var nowhere *[2]int
	for k := range nowhere {
		sum += int16(k)
	}
	return sum + a[0] + a[1]*a[2] + int16(i) + int16(n)
}

func tuples(a [3]int, i uint8) [4]int {
	i %= 3
	i, a[i] = 0, 7
	a[0], a[i] = 1, a[0]
	a[1], a[2] = divmod(a[2], 5)
	x, _ := divmod(divmod(a[0], 1<<40))
	x, y := a[1], x
	var p, q = y, x
	_, _ = p, a[i]
	return [4]int{a[0], p, q, a[2]}
}

func divmod(a, b int) (quotient, remainder int) {
	if b == 0 {
		return
	}
	quotient, remainder = a%b, a/b
	return remainder, quotient
}

func next(counter *int) int {
	*counter = *counter*3 + 1
	return *counter
}

func callOrder(a, b int) [6]int {
	first := [3]int{next(&a), next(&a) - next(&a), min(next(&a), next(&a)*2)}
	var skipped int
	if next(&b)&1 == 0 && next(&skipped) > 0 || next(&skipped) > 2 {
		b++
	}
	first[next(&b)&1] += next(&b)
	return [6]int{first[0], first[1], first[2], a, b, skipped}
}

func shadowing(int, x int8) int8 {
	const true = false
	len := x + int
	if x := x + 1; !true {
		x := x * 2
		len += x
	}
	type int8 uint8
	return x - len>>int8(len)
}

func constants(a uint8, _ int) [4]uint64 {
	type weekday uint8
	const (
		sunday weekday = 1 << iota
		_
		tuesday
		huge  = 1 << 200
		ratio = 7 / 2.0
	)
	return [4]uint64{uint64(weekday(a) | tuesday&^sunday), huge >> 190, uint64(float64(a) * ratio), uint64('é') + uint64(len("four"))}
}

func identifiers(class, this int) (template int) {
	var π, 变量, fault, captured, t1, _x, x_, __CUDA_ARCH__, NULL, add, x_v2 = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	x := struct{ operator, First, at, padding1, GO_INLINE, ñ, _, _ int }{operator: class, at: this, ñ: 3}
	{
		x := x.ñ + x_v2
		template = x
	}
	goto do
do:
	return template + π + 变量*fault - captured*t1 + _x*x_ + __CUDA_ARCH__*NULL + add*x.operator - x.at + x.First + x.padding1 + x.GO_INLINE
}

func TestStatements(t *testing.T) {
	agree(t,
		trial.Of("switches", switches), trial.Of("labels", labels), trial.Of("ranges", ranges), trial.Of("tuples", tuples),
		trial.Of("order of calls", callOrder), trial.Of("shadowing", shadowing), trial.Of("constants", constants),
		trial.Of("identifiers", identifiers),
		trial.Of("conditions that look like declarations in C++", func(a uint64, n int) int {
			for uint32(int(a)*int(a)) > 7 {
				a, n = a/3, n+1
			}
			if int32(int(a)+int(a)) > 2 {
				n++
			}
			return n
		}),
		trial.Of("else if with statements", func(a, b int) int {
			if a == 0 {
				return 0
			} else if c := b / a; c > 1 {
				return c
			} else if a%(c|1) == 0 {
				return -c
			}
			return 1
		}),
		trial.Of("loops that check in their clauses", func(a [5]uint8, i int) (n int) {
			for i &= 3; a[i] > 2; i += 9 / int(a[i]&7) {
				if n++; n > 9 {
					break
				} else if a[i]&8 != 0 {
					continue
				}
				n++
			}
			return n
		}),
	)
}

func checked(x int) int {
	if x > 5 {
		panic(fmt.Sprintf("%d is too large", x))
	}
	return x
}

func TestPanicsHaveTheirLine(t *testing.T) {
	agree(t,
		trial.Of("index", func(a [3]int, i int8) int { return a[i] }),
		trial.Of("index of nothing", func(i uint64, _ int) int { return [0]int{}[i] }),
		trial.Of("index that is not used", func(a [3]int, i int) int { _ = a[i]; return 0 }),
		trial.Of("in a helper, in a loop", func(a, _ int) (n int) {
			for {
				n += checked(a&3 + n + 1)
			}
		}),
		trial.Of("one of several", func(a, b int8) int8 {
			c := 100 / a
			c <<= b
			if c == 0 {
				panic("*/ #error \n\\")
			}
			return c
		}),
		trial.Of("nil", func(a, b int) int {
			var p *int
			if a < b {
				p = &a
			}
			return *p
		}),
		trial.Of("slice bounds", func(bounds [3]int8, i int) [3]int {
			a := [...]int{1, 2, 3, 4, 5, 6, 7, 8, 9}
			s := a[bounds[0]:bounds[1]]
			s = s[:1:bounds[2]]
			return [3]int{len(s), cap(s), s[i&1]}
		}),
		trial.Of("slice to array", func(a [4]int, n uint8) [2]int { return [2]int(a[n%5:]) }),
		trial.Of("a counter that wraps", func(a [128]int8, end int8) (n int8) {
			for i := int8(120); i <= end; i++ {
				n += a[i]
			}
			return n
		}),
		trial.Of("a counter that is changed", func(a [4]int, step int) (n int) {
			for i := 0; i < 4; i++ {
				i += step & 1
				n += a[i] + a[i|1] + a[i+i&1]
			}
			return n
		}),
	)
}
