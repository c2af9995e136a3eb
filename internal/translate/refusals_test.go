//nolint:gocritic,ineffassign,revive,staticcheck,unparam // These functions are meant to be refused, not to be good.
package translate_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	src "github.com/warpvec/warpvec/internal/translate/source"
	"github.com/warpvec/warpvec/internal/translate/testdata/geometry"
	"github.com/warpvec/warpvec/internal/translate/testdata/plain"
	"github.com/warpvec/warpvec/ops"
)

// refused checks that f is refused with advice, and at a line of this file whose comment quotes part of the error.
func refused(t *testing.T, f any) {
	t.Helper()
	err := ops.Check(f)
	var refusal *src.Refusal
	if !assert.ErrorIs(t, err, ops.ErrUntranslatable) || !assert.ErrorAs(t, err, &refusal) {
		return
	}
	text, readErr := source.ReadFile("refusals_test.go")
	require.NoError(t, readErr)
	if !assert.Contains(t, err.Error(), fmt.Sprintf("refusals_test.go:%d: ", refusal.Position.Line)) {
		return
	}
	_, want, found := strings.Cut(strings.Split(string(text), "\n")[refusal.Position.Line-1], "// Refused: ")
	assert.True(t, found, "refused on the wrong line: %v", err)
	assert.Contains(t, err.Error(), strings.TrimSpace(want))
	assert.NotEmpty(t, refusal.Advice)
	assert.Same(t, err, ops.Check(f), "a refusal is remembered")
}

var packageVariable = 3

func factorial(n int) int {
	if n == 0 {
		return 1
	}
	return n * factorial(n-1) // Refused: recursion in factorial
}

func deepen(f func(int) int, n int) int {
	return deepen(func(x int) int { return f(x) }, n) // Refused: nested more than 64 deep
}

func escaping(x int) *int {
	return &x // Refused: local variable is returned
}

func adder(k int) func(int) int { // Refused: returns a func
	return func(x int) int { return x + k }
}

type chain struct {
	Next *chain
}

func TestUnsupportedConstructsAreRefused(t *testing.T) {
	for _, f := range []any{
		factorial,
		func(x int) int { return deepen(ops.Negate, x) },
		func(x int) int { return *escaping(x) },
		func(x int) int { return adder(1)(x) },
		func(x int) int { return x + packageVariable },                 // Refused: package variable packageVariable; make it a constant
		func(x float64) float64 { return x * geometry.Unit },           // Refused: package variable Unit
		func(x int) int { return len(make([]int, x)) },                 // Refused: allocation by make
		func(x int) int { return *new(int) },                           // Refused: allocation by new
		func(x int) int { return len(append([]int{}, x)) },             // Refused: allocation by append
		func(x int) int { return map[int]int{1: 2}[x] },                // Refused: a map
		func(x int) byte { return "abc"[x] },                           // Refused: a string
		func(x rune) int { return len(string(x)) },                     // Refused: a string
		func(x int) bool { return any(x) == nil },                      // Refused: an interface
		func(x int) int { var v any = x; return v.(int) },              // Refused: an interface
		func(x int) int { var c chan int; return <-c },                 // Refused: a channel
		func(x int) int { select {} },                                  // Refused: a channel
		func(x int) int { defer func() {}(); return x },                // Refused: defer
		func(x int) int { go func() {}(); return x },                   // Refused: a go statement
		func(x int) int { println(x); return x },                       // Refused: println
		func(x int) int { fmt.Println(x); return x },                   // Refused: fmt.Println: package fmt is not registered
		func(x int) int { return plain.Twice(x) },                      // Refused: plain is not registered
		func(x int) int { return x * plain.Limit },                     // Refused: plain is not registered
		func(r plain.Reading) bool { return r.Valid() },                // Refused: r.Valid: package
		func(o plain.Outer) int { return o.Get() },                     // Refused: o.Get
		func(x float64) float64 { return math.J0(x) },                  // Refused: not in the part of package math
		func(x int) uintptr { return unsafe.Sizeof(x) },                // Refused: package unsafe
		func(x int) int { var c chain; _ = c; return x },               // Refused: recursive type
		func(x int) int { var a [1 << 20]int; return a[x] },            // Refused: 8388608 bytes, where the limit is 65536
		func(s string) int { return 0 },                                // Refused: takes or returns a string
		func(p *int) int { return *p },                                 // Refused: takes or returns a pointer
		func(x int) (int, error) { return x, errors.New("no") },        // Refused: 2 results
		func(x int) int { f := ops.Negate[int]; f = nil; return f(x) }, // Refused: assignment to a func variable
		func(x int) int { var f func(int) int; return f(x) },           // Refused: not always the same function
		func(x int) (n int) {
			for y := range func(yield func(int) bool) { yield(x) } { // Refused: range over a function
				n += y
			}
			return n
		},
	} {
		refused(t, f)
	}
}

func same(p *int) *int { return p }

func TestPointersThatWouldDangleAreRefused(t *testing.T) {
	for _, f := range []any{
		func(x int) int {
			p := &x
			for i := 0; i < 2; i++ {
				p = &i // Refused: may outlive
			}
			return *p
		},
		func(x int) int {
			for i, p := 0, &x; ; i++ {
				if i > 0 {
					return *p
				}
				p = &i // Refused: may outlive
			}
		},
		func(x int) int {
			var s []int
			if x > 0 {
				a := [2]int{x}
				s = a[:][1:] // Refused: may outlive
			}
			return len(s)
		},
		func(x int) int {
			var box struct{ p *int }
			{
				y := x
				box = struct{ p *int }{same(&y)} // Refused: may outlive
			}
			return *box.p
		},
		func(x int) int {
			var p *int
			func() { y := x; p = &y }() // Refused: stored through a pointer
			return *p
		},
		func(x int) int {
			p := &x
		again:
			y := *p + 1
			if p = &y; y < 3 { // Refused: may outlive
				goto again
			}
			return y
		},
	} {
		refused(t, f)
	}
}

func withResult() (k int, f func(int) int) {
	return 1, func(x int) int { return x + k } // Refused: k is a named result
}

func TestUnprovableCapturesAreRefused(t *testing.T) {
	changed, addressed, a, b := 1, 2, 3, 4
	changed++
	_ = &addressed
	slice, text, vector := []int{1}, "abc", new(device.Vector[int])
	unknown := plain.Twice(1)
	total := 0
	service := &struct {
		scale int
		log   []byte
	}{}
	named := struct {
		scale int
		name  string
	}{}
	var large [200]int8
	var missing func(int) int
	var nowhere *line
	var tooLarge [20<<10 + 1]byte
	_, ofResult := withResult()
	const debug = false

	operators := []any{
		ofResult,
		func(x int) int { return x + changed },                              // Refused: changed is assigned after its declaration; capture a copy that is declared just before the literal, or pass the value in with ops.Bind
		func(x int) { total += x },                                          // Refused: an assignment to the captured variable total; return the value
		func(x int) int { return x * service.scale },                        // Refused: service holds a slice or a pointer; use copies of only the fields
		func(x int) int { return x * named.scale },                          // Refused: named holds a string; use copies of only the fields
		func(x int) int { return x + addressed },                            // Refused: addressed may have its address taken
		func(x int) int { return slice[x] },                                 // Refused: slice is or holds a slice or a pointer; use an array, or copy it to a vector and use a device.Span
		func(x int) int { return len(text) },                                // Refused: text is or holds a string
		func(x int) int { return vector.Len() },                             // Refused: vector is a vector; call its Span method
		func(x int) int { return x + unknown },                              // Refused: declare it with its type
		func(x int) int { return missing(x) },                               // Refused: nil func
		func(x int) int8 { return nowhere.slope },                           // Refused: nil pointer
		func(x int) byte { return tooLarge[x] },                             // Refused: 20481 bytes, where the limit is 20480
		func(x int) { large[0] = 1 },                                        // Refused: assignment to a captured or bound value
		func(x int) { clear(large[:]) },                                     // Refused: assignment to a captured or bound value
		func(x int) int8 { return *[1]*int8{&large[0]}[0] },                 // Refused: could be written through
		func(x int) { p := &large; pp := &p; (*pp)[0] = 1 },                 // Refused: could be written through
		func(x int) { var local [200]int8; p := &large; p = &local; _ = p }, // Refused: could be written through
		func(x int) int {
			if debug {
				x += a // Refused: a is first used in code that a constant condition
			}
			return x + b + a
		},
		func(x int) bool { return debug && x > a || x > b }, // Refused: a is first used in code that a constant condition
		func(x int) int {
			if !debug {
				return x
			}
			return a // Refused: a is first used in code that a constant condition
		},
	}
	for i := 0; i < 1; i++ {
		operators = append(operators, func(x int) int { return x + i }) // Refused: i is assigned
	}
	for i, j := 0, 5; i < 1; i++ {
		operators = append(operators, func(x int) int { return x + j }) // Refused: j belongs to a three-clause loop
	}
	for k := range 1 {
		for range 1 {
			operators = append(operators, func(x int) int { return x + k }) // Refused: k is a range variable
		}
	}
	for _, f := range operators {
		refused(t, f)
	}
}

func TestWhatHasNoSourceIsRefused(t *testing.T) {
	made := reflect.MakeFunc(reflect.TypeFor[func(int) int](), slices.Clone).Interface()
	for want, f := range map[string]any{
		"this <nil> is nil or no func":        nil,
		"this int is nil or no func":          3,
		"this func(int) int is nil":           (func(int) int)(nil),
		"plain is not registered":             plain.Twice[int],
		"not part of a registered package":    plain.Literal(),
		"Reading.Valid: package":              plain.Reading{}.Valid,
		"package reflect is not registered":   made,
		"not in the part of package math":     math.J0,
		"Stringer.String: package fmt is not": fmt.Stringer(ops.Int128{}).String,
	} {
		err := ops.Check(f)
		assert.ErrorIs(t, err, ops.ErrUntranslatable)
		assert.ErrorContains(t, err, want)
	}
}
