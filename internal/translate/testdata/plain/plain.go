// Package plain is not registered.
package plain

const Limit = 10

type Celsius float32

type Reading struct {
	Place [2]int16
	Value Celsius
	valid bool
}

func (r Reading) Valid() bool { return r.valid }

type List[T any] []T

type Getter[T any] interface{ Get() T }

type Listed[T any] interface{ ~[]T }

type Inner struct{ N int }

func (i Inner) Get() int { return i.N }

// Outer hides the method of the field that it embeds.
type Outer struct{ Inner }

func (o Outer) Get() int { return -o.N }

func Twice[T ~int | ~int32](x T) T { return 2 * x }

func Literal() func(int) int { return func(x int) int { return x } }
