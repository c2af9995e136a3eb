package translate_test

import (
	"image"
	"testing"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/internal/translate/testdata/geometry"
	"github.com/warpvec/warpvec/internal/translate/testdata/plain"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

type padded struct {
	Flag  bool
	_     [0]int64
	Value float32
	_     uint8
	Parts [2]struct {
		A int8
		B int16
	}
	Last struct{}
}

type counter struct{ n int32 }

func (c counter) get() int32        { return c.n }
func (c *counter) add(k int32)      { c.n += k }
func (c counter) addToCopy(k int32) { c.add(k) }

type (
	timer struct {
		counter
		ticks uint8
	}
	alarm struct {
		timer
		Armed bool
	}
)

func (t timer) get() int32 { return t.counter.get() + int32(t.ticks) }

type stack[T any] struct {
	items [4]T
	size  int
}

func (s *stack[T]) push(x T) { s.items[s.size], s.size = x, s.size+1 }

func (s *stack[E]) pop() E {
	s.size--
	return s.items[s.size]
}

func least[T interface{ Less(T) bool }](a, b T) T {
	if b.Less(a) {
		return b
	}
	return a
}

func addTwice[T any, P interface {
	*T
	add(int32)
}](x T, k int32) T {
	P(&x).add(k)
	P.add(&x, k)
	return x
}

func swapped[A, B any](p iter.Pair[A, B], _ bool) iter.Pair[B, A] {
	type local struct{ a A }
	l := local{p.First}
	return iter.Pair[B, A]{First: p.Second, Second: l.a}
}

func overwrite(snapshot [3]int, original *[3]int) int {
	original[1] = -1
	return snapshot[1]
}

func total[T ops.Number](values ...T) (sum T) {
	for _, v := range values {
		sum += v
	}
	return sum
}

func insertionSort[T any](s []T, less func(a, b T) bool) {
	for i := 1; i < len(s); i++ {
		for j := i; j > 0 && less(s[j], s[j-1]); j-- {
			s[j], s[j-1] = s[j-1], s[j]
		}
	}
}

type matrix[T ops.Number] [2][2]T

func (m matrix[T]) times(n matrix[T]) (product matrix[T]) {
	for i := range m {
		for j := range n {
			product[i][j] = m[i][0]*n[0][j] + m[i][1]*n[1][j]
		}
	}
	return product
}

func sumOfThree[A ~[3]E, E ops.Number](a A, sum E) E {
	for _, x := range a {
		sum += x
	}
	return sum + E(len(a))
}

type binary func(a, b int) int

func (f binary) twice(a, b int) int { return f(f(a, b), b) }

type cursor struct {
	items []int
	at    int
}

func (c *cursor) next() int {
	c.at++
	return c.items[c.at%len(c.items)]
}

func TestStructsAndArrays(t *testing.T) {
	agree(t,
		trial.Of("layout", func(a, b padded) padded { a.Parts[1], a.Last = b.Parts[0], b.Last; return a }),
		trial.Of("equality", func(a padded, x float32) [4]bool {
			b := a
			b.Value = x
			return [4]bool{a == b, a != padded{}, a.Parts == b.Parts, a.Last == b.Last}
		}),
		trial.Of("literals", func(a, b int8) [6][2]int8 { return [...][2]int8{4: {1: a}, {b}, 1: {b, a}} }),
		trial.Of("conversion", func(c counter, k int32) (r struct{ n int32 }) {
			type twin struct{ n int32 }
			r = twin(c)
			r.n += k
			return r
		}),
		trial.Of("nothing", func(a, i int) int {
			var set [3]struct{}
			p := &set[i&1]
			*p, set[2] = struct{}{}, set[0]
			return a + len(set) + len([0]int{})
		}),
		trial.Of("arguments are copies", func(a [3]int, _ int) [2]int { return [2]int{overwrite(a, &a), 0} }),
		trial.Of("huge", func(a [2048]int64, i uint16) int64 { b := a; b[7]++; return b[i%2048] + a[7] }),
	)
}

func TestMethodsAndGenerics(t *testing.T) {
	agree(t,
		trial.Of("embedding", func(a alarm, k int32) [3]int32 {
			a.add(k)
			a.addToCopy(k)
			view := struct{ *alarm }{&a}
			view.add(1)
			return [3]int32{a.get(), view.counter.get(), a.n}
		}),
		trial.Of("method values and expressions", func(a alarm, k int32) [3]int32 {
			get, add := a.get, a.add
			add(k)
			(*alarm).add(&a, 2)
			return [3]int32{get(), alarm.get(a), counter.get(a.counter)}
		}),
		trial.Of("generic type", func(a, b float32) float32 {
			var s stack[[2]float32]
			s.push([2]float32{a, b})
			s.push([2]float32{b, a})
			return s.pop()[0] - s.pop()[0]*2
		}),
		trial.Of("method of a type parameter", least[geometry.Vec[int16]]),
		trial.Of("method of a type parameter, inferred", func(a, b ops.Int128) ops.Int128 { return least(b, a) }),
		trial.Of("pointer type parameter", func(a alarm, k int32) alarm { return addTwice(a, -k) }),
		trial.Of("generic array type", matrix[float32].times),
		trial.Of("array type parameter", sumOfThree[[3]int16, int16]),
		trial.Of("method of a func type", binary(ops.Minus[int]).twice),
		trial.Of("pairs", swapped[int8, plain.Reading]),
		trial.Of("another package", func(v geometry.Vec[float64], k float64) float64 {
			return geometry.Norm(*v.Scale(k).Scale(geometry.Third))
		}),
		trial.Of("generic method expression", geometry.Vec[uint8].Dot),
		trial.Of("unregistered types", func(r image.Rectangle, p image.Point) image.Point {
			var q image.Point
			q.X = r.Max.X - p.Y
			return image.Point{X: q.X, Y: r.Min.Y}
		}),
		trial.Of("unregistered types, nested", func(r plain.Reading, _ int) plain.Celsius { return r.Value + plain.Celsius(r.Place[1]) }),
	)
}

func TestPointersSlicesAndLocalFunctions(t *testing.T) {
	agree(t,
		trial.Of("pointers", func(a, b int) [3]int {
			p, q := &a, &b
			if a > b {
				p, q = q, p
			}
			p, *p = q, 5
			pp := &p
			**pp *= 3
			c := &counter{int32(a)}
			c.add(1)
			if p == q && q != nil {
				a++
			}
			return [3]int{a, b, int(c.n)}
		}),
		trial.Of("slices", func(a [6]uint8, n uint8) [6]uint8 {
			s := a[1:4]
			s = s[n%3:][:2]
			s[1] += uint8(cap(s) + copy(a[1:], a[:]) + copy(a[:], a[2:]))
			clear(a[5:])
			(*[2]uint8)(s)[0]++
			var none []uint8
			if none == nil && s != nil && ([]int{}) != nil {
				a[0] += total(s...) + total(n, n) + total[uint8]()
			}
			for _, x := range []uint8{3, 2: 1} {
				a[4] = a[4]*3 + x
			}
			return a
		}),
		trial.Of("a struct with a slice", func(a [3]int, k int) int { c := cursor{items: a[:]}; return c.next() + c.next()*k }),
		trial.Of("sorting with a local comparator", func(a [7]int16, pivot int16) [7]int16 {
			comparisons := int16(0)
			distance := func(x int16) int16 { return max(x-pivot, pivot-x) }
			insertionSort(a[:], func(x, y int16) bool { comparisons++; return distance(x) < distance(y) })
			insertionSort(a[:3], ops.Greater)
			a[6] = comparisons
			return a
		}),
		trial.Of("literals within literals", func(a, b int) int {
			twice := func(f func()) { f(); f() }
			for i := 0; i < 3; i++ {
				twice(func() { twice(func() { a = a*b + i }) })
			}
			table := struct {
				k int
				f func(a, b int) int
			}{2, ops.Minus[int]}
			table.k++
			return func() int { return table.f(a, table.k) }()
		}),
	)
}
