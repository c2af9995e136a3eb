//nolint:gocritic,ineffassign,revive,staticcheck,unparam // These functions are meant to be refused, not to be good.
package translate_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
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

func deepen(f func(int) int, n int) int {
	return deepen(func(x int) int { return f(x) }, n) // Refused: nested more than 64 deep
}

func TestUnsupportedConstructsAreRefused(t *testing.T) {
	for _, f := range []any{
		func(x int) int { return deepen(ops.Negate, x) },
		func(x float64) float64 { return x * geometry.Unit },                  // Refused: geometry.go:18, is exported, so any package may change it; add the line `//go:generate
		func(x int) int { return map[int]int{1: 2}[x] },                       // Refused: a map
		func(x int) int { var c chan int; return <-c },                        // Refused: a channel
		func(x int) int { select {} },                                         // Refused: a channel
		func(x int) int { defer func() {}(); return x },                       // Refused: defer
		func(x int) int { go func() {}(); return x },                          // Refused: a go statement
		func(x int) int { println(x); return x },                              // Refused: println
		func(x int) int { fmt.Println(x); return x },                          // Refused: fmt.Println: package fmt needs the operating system
		func(x int) int { return plain.Twice(x) },                             // Refused: plain is not registered
		func(x int) int { return x * plain.Limit },                            // Refused: plain is not registered
		func(r plain.Reading) bool { return r.Valid() },                       // Refused: r.Valid: package
		func(o plain.Outer) int { return o.Get() },                            // Refused: o.Get
		func(x float64) float64 { return math.J0(x) },                         // Refused: math.J0: the source of package math is not known; add the line `//go:generate
		func(x int) int { var a [1 << 20]int; return a[x] },                   // Refused: 8388608 bytes, where the limit is 65536
		func(x int) uintptr { return unsafe.Sizeof(plain.Outer{}) },           // Refused: plain is not registered
		func(x int) uintptr { return unsafe.Sizeof(strings.Reader{}) },        // Refused: whose layout is not known
		func(x int) int { return *(*int)(unsafe.Add(unsafe.Pointer(&x), 8)) }, // Refused: unsafe
		func(x int) int { return rand.IntN(x) },                               // Refused: rand.IntN: the source of package math/rand/v2 is not known
		func(s string) string { return s + "!" },                              // Refused: returns a string which it has built
		func(p *int) int { return *p },                                        // Refused: takes or returns a pointer
		func(x int) (int, error) { return x, errors.New("no") },               // Refused: 2 results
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

func TestLoopVariablesThatOutliveTheirIterationAreRefused(t *testing.T) {
	refused(t, func(x int) int {
		p := &x
		for i := 0; i < 2; i++ { // Refused: may refer to the loop variable i after its iteration; add the line i := i
			p = &i
		}
		return *p
	})
}

func withResult() (k int, f func(int) int) {
	return 1, func(x int) int { return x + k } // Refused: is a named result; add the line k := k
}

func TestUnprovableCapturesAreRefused(t *testing.T) {
	a, b := 3, 4
	slice, vector := []int{1}, new(device.Vector[int])
	unknown := plain.Twice(1)
	total := 0
	service := &struct {
		name string
		log  []byte
	}{}
	var shape figure = side(1)
	var large [200]int8
	var missing func(int) int
	var nowhere *line
	var tooLarge [20<<10 + 1]byte
	_, ofResult := withResult()
	changedByLiteral := 1
	func() { changedByLiteral++ }()

	for _, f := range []any{
		ofResult,
		func(x int) int { return x + changedByLiteral },     // Refused: add the line changedByLiteral := changedByLiteral
		func(x int) { total += x },                          // Refused: an assignment to the captured variable total; return the value
		func(x int) byte { return service.log[x] },          // Refused: leads to the host's memory; capture a copy
		func(x int) byte { return service.name[x] },         // Refused: leads to the host's memory; capture a copy
		func(x int) int { return shape.area() },             // Refused: shape is an interface; capture the concrete value
		func(x int) int { return slice[x] },                 // Refused: slice is or holds a slice or a pointer; use an array, or copy it to a vector and use a device.Span
		func(x int) int { return vector.Len() },             // Refused: vector is a vector; call its Span method
		func(x int) int { return x + unknown },              // Refused: testdata/plain); declare it with its type
		func(x int) int { return missing(x) },               // Refused: nil func
		func(x int) int8 { return nowhere.slope },           // Refused: nil pointer
		func(x int) byte { return tooLarge[x] },             // Refused: 20481 bytes, where the limit is 20480
		func(x int) { large[0] = 1 },                        // Refused: assignment to a captured or bound value
		func(x int) { clear(large[:]) },                     // Refused: assignment to a captured or bound value
		func(x int) { p := &large; pp := &p; (*pp)[0] = 1 }, // Refused: assignment to a captured or bound value
		func(x int) int {
			switch 1 {
			case 0:
				x += a // Refused: a is first used in code that a constant condition
			}
			return x + b + a
		},
	} {
		refused(t, f)
	}
}

var (
	assigned            = 1
	aliased             = [2]int{1, 2}
	passedOn            = []int{1, 2}
	behindField         = struct{ p *[2]int }{&[2]int{1, 2}}
	changedByUse        = growing{1}
	inInterface  figure = &growing{1}
	copied              = assigned
	computed            = fibonacci(3)
	filled       [4]int
	lookUp       = map[int]int{1: 2}
	readOnly     = [2]int{1, 2}
)

func init() {
	assigned++
	alias := aliased[:]
	alias[0]++
	slices.Reverse(passedOn)
	behindField.p[0]++
	changedByUse.area()
	inInterface.area()
	filled[0] = 1
}

func TestPackageVariablesThatMayChangeAreRefused(t *testing.T) {
	for _, f := range []any{
		func(x int) int { return assigned },                    // Refused: may be changed at
		func(x int) int { return aliased[x] },                  // Refused: may be changed at
		func(x int) int { return passedOn[x] },                 // Refused: may be changed at
		func(x int) int { return behindField.p[x] },            // Refused: may be changed at
		func(x int) int { return changedByUse.size },           // Refused: may be changed at
		func(x int) int { return inInterface.(*growing).size }, // Refused: may be changed at
		func(x int) int { return copied },                      // Refused: depends on translate_test.assigned, which may be changed
		func(x int) int { return computed },                    // Refused: depends on fibonacci(3), which is not constant; add the line `//go:generate
		func(x int) int { return filled[x] },                   // Refused: has no initialiser
		func(x int) int { return lookUp[x] },                   // Refused: is or holds a map
		func(x int) { readOnly[0] = x },                        // Refused: may be changed at
	} {
		refused(t, f)
	}
}

func outer(x int) int { return inner(x) + 1 }

func inner(x int) int { return map[int]int{}[x] }

func TestARefusalListsTheCallsThatLeadToIt(t *testing.T) {
	err := ops.Check(func(x int) int { return outer(x) })
	require.Error(t, err)
	assert.Regexp(t, fmt.Sprintf(`:%d: .* a map; .*\n\tin translate_test.inner, called at .*:%d\n\tin translate_test.outer, called at .*:%d$`,
		lineOf(t, "refusals_test.go", "func inner"), lineOf(t, "refusals_test.go", "func outer"), lineOf(t, "refusals_test.go", "return outer(x)")),
		err.Error())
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
		"package reflect needs the":           made,
		"source of package math is not known": math.J0,
		"String is a method of an interface":  fmt.Stringer(ops.Int128{}).String,
	} {
		err := ops.Check(f)
		assert.ErrorIs(t, err, ops.ErrUntranslatable)
		assert.ErrorContains(t, err, want)
	}
}
