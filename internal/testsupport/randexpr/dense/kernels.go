// Package dense runs the kernels that package randexpr writes, and compares their results with Go's.
package dense

import (
	"embed"
	"fmt"
	"reflect"
	"slices"
	"sort"
	"strings"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// The source is registered because the generated operators use this package's types.
//
//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// Lanes is the number of expressions in a reduction or a comparator.
const Lanes = 24

// Arguments has the variables a, b and c for each expression of a Transform.
type Arguments[T any] [48][3]T

// Results has the value of each expression of a Transform, in order.
type Results[T any] struct {
	Same    [28]T
	Int32   [6]int32
	Int64   [3]int64
	Float32 [2]float32
	Bool    [9]bool
}

// Field is an array in Results.
type Field struct {
	Name, Type string
	Len        int
}

// ResultFields lists the fields of Results for the type with this name.
func ResultFields(name string) (fields []Field) {
	for field := range reflect.TypeFor[Results[uintptr]]().Fields() {
		element := strings.Replace(field.Type.Elem().Name(), "uintptr", name, 1)
		fields = append(fields, Field{field.Name, element, field.Type.Len()})
	}
	return fields
}

// Kernel is a group of expressions that are compiled together.
type Kernel struct {
	place       string // Such as "Transform of int16".
	expressions []string
	run         func(ex device.Executor, found mismatches) error
}

// mismatches describes the first wrong result of each expression, by its index.
type mismatches map[int]string

// compare takes the results of one call, which has a number or a bool for each expression.
func (m mismatches) compare(arguments, got, want any) {
	wanted := scalars(reflect.ValueOf(want), nil)
	for i, value := range scalars(reflect.ValueOf(got), nil) {
		if !trial.SameValue(value, wanted[i]) && m[i] == "" {
			m[i] = fmt.Sprintf("of %v is %v, but %v in Go", arguments, value, wanted[i])
		}
	}
}

func newKernel[T ops.Number](algorithm, expressions string, run func(device.Executor, mismatches) error) Kernel {
	return Kernel{fmt.Sprint(algorithm, " of ", reflect.TypeFor[T]()), strings.Split(expressions, "\n"), run}
}

// Transform returns the kernel that applies f.
func Transform[T ops.Number](expressions string, f func(Arguments[T]) Results[T]) Kernel {
	return newKernel[T]("Transform", expressions, func(ex device.Executor, found mismatches) error {
		triples := edgeTriples[T]()
		arguments := make([]Arguments[T], len(triples))
		for i, triple := range triples {
			for j := range arguments[i] {
				arguments[i][j] = triple
			}
		}
		got, err := compute(ex, arguments, len(arguments), func(dst *device.Vector[Results[T]], src *device.Vector[Arguments[T]]) error {
			return algo.Transform(ex, dst, src, f)
		})
		for i := range got {
			found.compare(triples[i], got[i], f(arguments[i]))
		}
		return err
	})
}

// ScalarTransform returns the kernel that applies f to three vectors.
func ScalarTransform[T ops.Number](expression string, f func(a, b, c T) T) Kernel {
	return newKernel[T]("Transform3", expression, func(ex device.Executor, found mismatches) error {
		const n = 1 << 18 // On a shorter range, each thread would take only one element.
		triples := edgeTriples[T]()
		columns := make([]T, 3*n)
		for i := range columns {
			columns[i] = triples[i%n%len(triples)][i/n]
		}
		got, err := compute(ex, columns, n, func(dst, src *device.Vector[T]) error {
			return algo.Transform3(ex, dst, src.Slice(0, n), src.Slice(n, 2*n), src.Slice(2*n, 3*n), f)
		})
		for i := range got {
			triple := triples[i%len(triples)]
			found.compare(triple, got[i], f(triple[0], triple[1], triple[2]))
		}
		return err
	})
}

// Reduction returns the kernel that combines the results of f by op.
func Reduction[T ops.Number](expressions string, f func([3]T) [Lanes]T, op func(x, y [Lanes]T) [Lanes]T) Kernel {
	return reduction(expressions, f, op)
}

// ScalarReduction is Reduction for one expression.
func ScalarReduction[T ops.Number](expression string, f func([3]T) T, op func(x, y T) T) Kernel {
	return reduction(expression, f, op)
}

// reduction reduces many short slices, since the extreme of a long one would hide most mistakes.
func reduction[T ops.Number, R any](expressions string, f func([3]T) R, op func(x, y R) R) Kernel {
	return newKernel[T]("Reduce", expressions, func(ex device.Executor, found mismatches) error {
		const calls = 120
		triples := edgeTriples[T]()
		bounds := func(call int) (lo, hi int) { return 16 * call, 16*call + []int{2, 3, 8, 16, 33}[call%5] }
		got, err := compute(ex, triples, calls, func(dst *device.Vector[R], src *device.Vector[[3]T]) error {
			for call := range calls {
				lo, hi := bounds(call)
				if err := algo.ReduceInto(ex, dst.Slice(call, call+1), iter.Map(src.Slice(lo, hi), f), f(triples[lo]), op); err != nil {
					return err
				}
			}
			return nil
		})
		for call := range got {
			lo, hi := bounds(call)
			want := f(triples[lo])
			for _, triple := range triples[lo:hi] {
				want = op(want, f(triple))
			}
			found.compare(triples[lo:hi], got[call], want)
		}
		return err
	})
}

// Sort returns the kernel that sorts by less. Its argument which selects one of Lanes expressions as the key.
func Sort[T ops.Number](expressions string, less func(which int, x, y [3]T) bool) Kernel {
	return newKernel[T]("MergeSort", expressions, func(ex device.Executor, found mismatches) error {
		triples := edgeTriples[T]()[:700] // They fit in one tile, so there is one kernel to compile.
		for which := range Lanes {
			got, err := compute(ex, triples, len(triples), func(dst, src *device.Vector[[3]T]) error {
				return algo.MergeSortCopy(ex, dst, src, ops.Bind2(which, less))
			})
			if err != nil {
				return err
			}
			want := slices.Clone(triples)
			sort.SliceStable(want, func(i, j int) bool { return less(which, want[i], want[j]) })
			for i := range got {
				if found[which] == "" && !trial.Same(got[i], want[i]) {
					found[which] = fmt.Sprintf("as a key puts %v at %d, but %v in Go", got[i], i, want[i])
				}
			}
		}
		return nil
	})
}

// compute returns the n results that call makes of the inputs.
func compute[T, R any](
	ex device.Executor, inputs []T, n int, call func(dst *device.Vector[R], src *device.Vector[T]) error,
) ([]R, error) {
	src, err := device.FromSlice(ex, inputs)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	dst, err := device.New[R](ex, n)
	if err != nil {
		return nil, err
	}
	defer dst.Close()
	if err := call(dst, src); err != nil {
		return nil, err
	}
	return dst.ToSlice()
}

// scalars appends the numbers and bools in v, in order.
func scalars(v reflect.Value, all []reflect.Value) []reflect.Value {
	switch v.Kind() {
	case reflect.Array:
		for i := range v.Len() {
			all = append(all, v.Index(i))
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			all = scalars(field, all)
		}
	default:
		all = append(all, v)
	}
	return all
}
