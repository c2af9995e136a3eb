//nolint:gocritic,ineffassign,revive,staticcheck,unparam,prealloc // These functions exercise the translator.
package translate_test

import (
	"fmt"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

func escaping(x int) *int { return &x }

func same(p *int) *int { return p }

func adder(k int) func(int) int { return func(x int) int { return x + k } }

func newCounter() func() int {
	n := 0
	return func() int { n++; return n }
}

type wideInt [2]uint64

func (z *wideInt) set(x *wideInt) *wideInt { *z = *x; return z }

func (z *wideInt) sum(a, b uint64) *wideInt {
	x := wideInt{a + b, a ^ b}
	return z.set(&x)
}

func TestVariablesThatOutliveTheirBlocks(t *testing.T) {
	agree(t,
		trial.Of("returned", func(a, b int) int { p, q := escaping(a), escaping(b); return *p - *q }),
		trial.Of("new", func(a, b int) int { p := new(int); *p += a; q := new(b); return *p * *q }),
		trial.Of("only the receiver is returned", func(a, b uint64) wideInt { return *new(wideInt).sum(a, b) }),
		trial.Of("a returned func", func(a, b int) int { return adder(a)(b) * adder(b)(3) }),
		trial.Of("a returned func that assigns", func(a, b int) int { f, g := newCounter(), newCounter(); f(); return f()*a + g()*b }),
		trial.Of("an inner block", func(a, b int) int {
			var s []int
			if a > b {
				inner := [3]int{a, b, 5}
				s = inner[:][1:]
			}
			other := [3]int{7, 8, 9}
			for _, x := range s {
				other[a&1] += x
			}
			return other[0] - other[1]
		}),
		trial.Of("in a field", func(a, b int) int {
			var box struct{ p *int }
			{
				y := a
				box = struct{ p *int }{same(&y)}
			}
			return *box.p + b
		}),
		trial.Of("through a capture", func(a, b int) int {
			var p *int
			func() { y := a; p = &y }()
			func() { z := b; _ = same(&z) }()
			return *p
		}),
		trial.Of("each iteration", func(a, b int) int {
			var all [4]*int
			for i := range all {
				y := a + i*b
				all[i] = &y
			}
			return *all[0] + *all[1]*3 + *all[3]*5
		}),
		trial.Of("goto", func(a, b int) int {
			p, n := &a, 0
		again:
			y := *p + b
			old := p
			p = &y
			if n++; n < 3 {
				goto again
			}
			return y - *old*3
		}),
		trial.Of("reslicing through another variable", func(a [8]byte, b uint8) (n int) {
			p := a[:b%9]
			for len(p) > 0 {
				n = 3*n + int(p[0])
				q := p[1:]
				p = q
			}
			return n
		}),
		trial.Of("garbage in a long loop", func(a, b int) int {
			for i := range 1000 + a&1023 {
				b += *escaping(i) + len(make([]int, i&15))
			}
			return b
		}),
	)
}

func digits(to []byte, n uint64) []byte {
	for ; n > 0; n /= 10 {
		to = append(to, byte('0'+n%10))
	}
	return to
}

func TestMakeAndAppend(t *testing.T) {
	agree(t,
		trial.Of("within capacity", func(a uint64, b int) (buffer [20]byte) { digits(buffer[:0], a); return buffer }),
		trial.Of("past capacity", func(a uint64, b uint8) (out [2][20]byte) {
			copy(out[1][:], digits(out[0][:0:b%20], a))
			return out
		}),
		trial.Of("from nil", func(a, b uint64) (out [40]byte) { copy(out[:], append(digits(nil, a), digits(nil, b)...)); return out }),
		trial.Of("shared memory", func(a, b int) int {
			base := make([]int, 1, 4)
			x, y := append(base, a), append(base, b, a)
			return x[1]*3 + y[2] + len(y) + cap(x)
		}),
		trial.Of("itself", func(a [6]int16, b uint8) [6]int16 { _ = append(a[:b%3], a[b%3+1:]...); return a }),
		trial.Of("a variable size", func(a, b int8) int {
			s := make([]int32, a, b)
			for i := range s {
				s[i] += int32(i)
			}
			return len(s) + 1000*cap(s) + int(s[len(s)/2])
		}),
		trial.Of("slices of slices", func(a, b int) int {
			var rows [][]int
			for i := range 3 {
				rows = append(rows, []int{a * i, b + i})
			}
			return rows[0][1] + rows[a&1+1][b&1]
		}),
	)
}

func factorial(n uint8) int {
	if n == 0 {
		return 1
	}
	return int(n) * factorial(n-1) // The limit on recursion is passed here.
}

func fibonacci(n int) int {
	if n < 2 {
		return n
	}
	return fibonacci(n-1) + fibonacci(n-2)
}

func isEven(n uint8) bool { return n == 0 || isOdd(n-1) }
func isOdd(n uint8) bool  { return n != 0 && isEven(n-1) }

type tree struct {
	key         int8
	left, right *tree
}

func (t *tree) insert(key int8) *tree {
	switch {
	case t == nil:
		return &tree{key: key}
	case key < t.key:
		t.left = t.left.insert(key)
	default:
		t.right = t.right.insert(key)
	}
	return t
}

func (t *tree) appendKeys(to []int8) []int8 {
	if t == nil {
		return to
	}
	return t.right.appendKeys(append(t.left.appendKeys(to), t.key))
}

func TestRecursion(t *testing.T) {
	agree(t,
		trial.Of("factorial", func(a, b uint8) int { return factorial(a % 129) }),
		trial.Of("two calls", func(a, b int) int { return fibonacci(a & 15) }),
		trial.Of("mutual", func(a, b uint8) bool { return isEven(a & 127) }),
		trial.Of("a literal", func(a, b uint32) uint32 {
			var gcd func(a, b uint32) uint32
			gcd = func(a, b uint32) uint32 {
				if b == 0 {
					return a
				}
				return gcd(b, a%b)
			}
			return gcd(a, b)
		}),
		trial.Of("a recursive type", func(a [7]int8, b int) (sorted [7]int8) {
			var root *tree
			for _, key := range a {
				root = root.insert(key)
			}
			root.appendKeys(sorted[:0])
			return sorted
		}),
	)
}

func TestPassingALimitIsAPanic(t *testing.T) {
	for _, c := range []struct {
		f            func(a, b int) int
		within, past int
		line, cause  string
	}{
		{func(a, b int) int { return factorial(uint8(a)) }, 128, 129, "is passed here", "recursion more than 128 calls deep"},
		{func(a, b int) int { return len(make([]byte, a)) }, 2048, 1 << 20, "make([]byte, a)", "out of memory"},
	} {
		want := fmt.Sprintf("memory_test.go:%d: %v: %s", lineOf(t, "memory_test.go", c.line), ops.ErrPanic, c.cause)
		past := []trial.Case{trial.With(c.cause, c.f, []int{c.past}, []int{0})}
		t.Run("host", func(t *testing.T) {
			trial.NeedHost(t)
			outcomes, err := trial.OnHost(past)
			require.NoError(t, err)
			assert.ErrorContains(t, outcomes[0][0].Panic, want)
		})
		t.Run("gpu", func(t *testing.T) {
			dev := rig.GPU(t, force.Paths{})
			_, err := trial.OnDevice(dev, past)
			assert.ErrorContains(t, err, want)
			assert.ErrorIs(t, dev.Sync(), ops.ErrPanic)
		})
		agree(t, trial.With(c.cause, c.f, []int{c.within}, []int{0}))
	}
}

func sizeOf[T any](x T) uintptr { return unsafe.Sizeof(x) }

func TestUnsafe(t *testing.T) {
	agree(t,
		trial.Of("a bit cast", func(a uint32, b int) float32 { return *(*float32)(unsafe.Pointer(&a)) }),
		trial.Of("bytes of a word", func(a uint64, b uint8) byte { return (*[8]byte)(unsafe.Pointer(&a))[b&7] }),
		trial.Of("a word of bytes", func(a [8]byte, b int) uint32 { return *(*uint32)(unsafe.Pointer(&a)) }),
		trial.Of("sizes", func(a int16, b [3]int32) uintptr { return unsafe.Sizeof(a) + 100*sizeOf(b) }),
		trial.Of("a string of bytes", func(a [4]byte, b uint8) bool { return unsafe.String(&a[0], b%5) < "m" }),
		trial.Of("bytes of a string", func(a, b uint8) byte { return unsafe.Slice(unsafe.StringData("abcdef"), 6)[a&7] }),
	)
}
