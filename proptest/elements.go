package proptest

import (
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/internal/testvalue"
)

// pattern is how a trial's elements relate to each other.
type pattern int

const (
	independent pattern = iota
	fewValues
	oneValue
	ascending // This and the next two need a comparator. Without one they are the same as independent.
	descending
	sawtooth
	patternCount
)

func (p pattern) String() string {
	return [...]string{"independent", "few values", "one value", "ascending", "descending", "sawtooth"}[p]
}

// elements generates one of a trial's inputs. Each value of argument gives different elements. less may be nil.
func elements[T any](s *suite, c trial, argument int, less func(a, b T) bool) []T {
	random := rand.New(rand.NewPCG(c.Seed, uint64(argument)))
	generate, ok := s.generators[reflect.TypeFor[T]()].(func(*rand.Rand) T)
	if !ok {
		generate = arbitrary[T]
	}
	distinct := c.Length
	switch c.Pattern {
	case fewValues:
		distinct = 7
	case oneValue:
		distinct = 1
	}
	values := make([]T, c.Length)
	for i := range values {
		if i < distinct {
			values[i] = generate(random)
		} else {
			values[i] = values[random.IntN(distinct)]
		}
	}

	if less == nil || c.Pattern < ascending {
		return values
	}
	run := max(1, c.Length)
	if c.Pattern == sawtooth {
		run = 1 + random.IntN(run)
	}
	for tooth := range slices.Chunk(values, run) {
		_ = panicOf(func() { slices.SortFunc(tooth, threeWay(less)) }) // A panic is judged when the model runs.
	}
	if c.Pattern == descending {
		slices.Reverse(values)
	}
	return values
}

// threeWay turns less into a comparison function for package slices.
func threeWay[T any](less func(a, b T) bool) func(a, b T) int {
	return func(a, b T) int {
		switch {
		case less(a, b):
			return -1
		case less(b, a):
			return 1
		}
		return 0
	}
}

func arbitrary[T any](random *rand.Rand) T { return testvalue.One[T](random, testvalue.Varied) }
