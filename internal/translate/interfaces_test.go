//nolint:errorlint,gocritic,revive,staticcheck,unparam // These functions exercise the translator.
package translate_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

type figure interface{ area() int }

type (
	side      int16
	rectangle struct{ width, height int }
	growing   struct{ size int }
	framed    struct{ figure }
)

func (s side) area() int      { return int(s) * int(s) }
func (r rectangle) area() int { return r.width * r.height }
func (g *growing) area() int  { g.size++; return g.size }

func figureOf(kind uint8, size int) figure {
	switch kind % 5 {
	case 0:
		return side(size)
	case 1:
		return rectangle{size, 3}
	case 2:
		return &growing{size}
	case 3:
		return framed{side(size)}
	}
	return nil
}

func areaOf[F figure](f F) int { return f.area() }

func TestInterfaces(t *testing.T) {
	agree(t,
		trial.Of("one type", func(a, b int) int { var f figure = rectangle{a, b}; return f.area() }),
		trial.Of("several", func(a uint8, b int) int { f := figureOf(a, b); return f.area() - 3*f.area() }),
		trial.Of("a type argument", func(a uint8, b int) int { return areaOf(figureOf(a%4, b)) }),
		trial.Of("a method value", func(a uint8, b int) int { area := figureOf(a%4, b).area; return area() + area() }),
		trial.Of("a copy", func(a, b int) int { r := rectangle{a, 2}; var f figure = r; r.width = b; return f.area() }),
		trial.Of("equality", func(a, b uint8) bool { return figureOf(a, int(a>>7)) == figureOf(b, int(b>>7)) }),
		trial.Of("with a concrete value", func(a, b uint8) bool { return figureOf(a, int(b&1)) == side(1) }),
		trial.Of("floats", func(a, b float64) bool { return any(a) == any(b) }),
		trial.Of("what cannot be compared", func(a, b bool) bool {
			var x, y any = []int{1}, 1
			if a {
				y = x
			}
			return x == y
		}),
		trial.Of("an assertion", func(a uint8, b int) int { return figureOf(a, b).(rectangle).width }),
		trial.Of("with ok", func(a uint8, b int) int {
			s, ok := figureOf(a, b).(side)
			if _, isFigure := any(s).(figure); ok && isFigure {
				return int(s)
			}
			return -int(s) - 1
		}),
		trial.Of("a type switch", func(a uint8, b int) int {
			switch f := figureOf(a, b).(type) {
			case nil:
				return -1
			case side, framed:
				return f.area()
			case *growing:
				return f.size
			case interface{ absent() }:
				return -2
			default:
				return -f.area()
			}
		}),
		trial.Of("types of one layout", func(a bool, b int16) bool {
			var x any = b
			if a {
				x = side(b)
			}
			_, ok := x.(side)
			return ok
		}),
	)
}

var (
	errNegative = errors.New("negative")
	errNamesake = errors.New("negative")
	ErrOdd      = fmt.Errorf("odd: %w", errNegative)
)

type limitError struct{ limit int }

func (e limitError) Error() string { return "too large" }

func halve(n int) (int, error) {
	switch {
	case n < 0:
		return 0, errNegative
	case n > 1<<40:
		return 0, fmt.Errorf("halving %d: %w", n, limitError{1 << 40})
	case n > 1<<20:
		return 0, errors.New("negative")
	case n%2 == 1:
		return 0, ErrOdd
	}
	return n / 2, nil
}

func TestErrors(t *testing.T) {
	agree(t,
		trial.Of("nil", func(a, b int) int {
			half, err := halve(a)
			if err != nil {
				return b
			}
			return half
		}),
		trial.Of("sentinels", func(a, b int) [3]bool {
			_, err := halve(a)
			return [3]bool{err == errNegative, err == errNamesake, err == ErrOdd}
		}),
		trial.Of("two calls", func(a, b int) bool { _, x := halve(a); _, y := halve(b); return x == y }),
		trial.Of("Is", func(a, b int) [4]bool {
			_, err := halve(a)
			return [4]bool{errors.Is(err, errNegative), errors.Is(err, nil), errors.Is(err, limitError{1 << 40}), errors.Unwrap(err) == nil}
		}),
		trial.Of("AsType", func(a, b int) int { _, err := halve(a); found, _ := errors.AsType[limitError](err); return found.limit }),
		trial.Of("the text", func(a, b uint8) byte { return errNegative.Error()[a%9] }),
	)
}

func TestFuncsThatAreNotEvident(t *testing.T) {
	agree(t,
		trial.Of("assigned", func(a, b int) int {
			f := ops.Negate[int]
			if a > b {
				f = adder(a)
			}
			return f(b)
		}),
		trial.Of("nil", func(a, b int) int {
			var f func(int) int
			if a > 0 {
				f = ops.Negate[int]
			}
			if f == nil && b > 0 {
				return 1
			}
			return f(b)
		}),
		trial.Of("in an array", func(a uint8, b int) int { return [3]func(int) int{adder(1), adder(b), ops.Negate[int]}[a%3](b) }),
		trial.Of("in a field", func(a, b int) int {
			type step struct{ apply func(int) int }
			s := step{ops.Negate[int]}
			if a > b {
				s = step{adder(a)}
			}
			return s.apply(b)
		}),
	)
}
