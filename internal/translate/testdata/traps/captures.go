package traps

import (
	"fmt"
	"slices"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
)

// operator uses captured variables. The test generates declared, which has one for each way to declare a variable
// and each place to capture it from.
type operator = func(a, b int) int

//go:noinline
func opaque(x int) int { return x }

func pair(x int) (int, bool) { return x, true }

func sequence(yield func(int) bool) { yield(41) }

func channel() chan int {
	c := make(chan int, 1)
	c <- 41
	close(c)
	return c
}

func call(f func()) { f() }

func captures() []Trap {
	first, second := opaque(3), int8(opaque(5))
	constant := 7
	exact, over := [128]byte{127: 9}, [129]byte{128: 11}
	const debug = false
	traps := []Trap{
		accept("in order of use", func(a, b int) int { return a*int(second) + b*first }),
		accept("a constant value", func(a, b int) int { return a*constant + b*first }),
		accept("either side of 128 bytes", func(a, b int) int { return a*int(exact[127]) + b*int(over[128]) + first }),
		accept("a constant expression is no use", func(a, b int) int { return a*len(exact) + b*first + int(exact[127]) }),
		accept("dead code after the first use", func(a, b int) int {
			if a += first; a > b {
				a = b
			}
			if debug {
				return first
			}
			return a + int(second)
		}),
		accept("order in statements", func(a, b int) int {
			var c [4]int
			for c[second&3] = range first {
			}
			c[constant&3], a = int(over[128]), a+1
			return c[1] + c[3]*a
		}),
		accept("a first use in dead code", func(a, b int) int {
			if debug {
				a = constant
			}
			return a*first + b*constant
		}),
		refuse("constant condition", func(a, b int) int {
			switch 1 {
			case 0:
				a = constant
			}
			return a*first + b*constant
		}),
	}
	for i := 0; i < 2; i++ {
		traps = append(traps, accept("a three-clause loop", func(a, b int) int { return a + i }))
	}
	traps = slices.Concat(traps, reassigned(0), fromTheStandardLibrary())
	for i, f := range declared() {
		traps = append(traps, Trap{Case: trial.With(fmt.Sprint("declared ", i), f, []int{1}, []int{1000}), Optional: true})
	}
	return traps
}

func same(p *int) *int { return p }
