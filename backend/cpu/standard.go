package cpu

import (
	"cmp"
	"reflect"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/module"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// A call through a func value costs several times what a standard operator does, and Go cannot inline it. So
// the standard operators on numbers are recognized by name and run as the loops below.

var standardNames sync.Map // By the address of a func's code.

// standardName returns the name of a func in package ops, or "" if it is none of those.
func standardName(f any) string {
	code := reflect.ValueOf(f).Pointer()
	if name, ok := standardNames.Load(code); ok {
		return name.(string)
	}
	name, isStandard := strings.CutPrefix(cmp.Or(source.WrappedFunction(code), runtime.FuncForPC(code).Name()), module.Path+"/ops.")
	if !isStandard {
		name = ""
	}
	name = strings.TrimSuffix(name, "[...]")
	standardNames.Store(code, name)
	return name
}

// rawLoop sets out[i] from a[i] and b[i], given as their bytes.
type rawLoop func(out, a, b []byte)

// standardLoop returns a loop that does what the operator f does, or nil if f is not one of those here. For an
// operator of one argument, the loop ignores b.
func standardLoop[A, B, U any](f any) func(out []U, a []A, b []B) {
	loop := elementwiseLoops[reflect.TypeFor[A]().Kind()][standardName(f)]
	if loop == nil {
		return nil
	}
	return func(out []U, a []A, b []B) { loop(memory.Bytes(out), memory.Bytes(a), memory.Bytes(b)) }
}

// elementwiseLoops holds the loops by the kind of their operands and by their operator's name in package ops.
var elementwiseLoops = map[reflect.Kind]map[string]rawLoop{
	reflect.Int: integerLoops[int](), reflect.Uint: integerLoops[uint](),
	reflect.Int8: integerLoops[int8](), reflect.Uint8: integerLoops[uint8](),
	reflect.Int16: integerLoops[int16](), reflect.Uint16: integerLoops[uint16](),
	reflect.Int32: integerLoops[int32](), reflect.Uint32: integerLoops[uint32](),
	reflect.Int64: integerLoops[int64](), reflect.Uint64: integerLoops[uint64](),
	reflect.Float32: floatLoops[float32](), reflect.Float64: floatLoops[float64](),
}

// raw hides a loop's element types, so that one loop serves all named types of the same kind.
func raw[T, U any](loop func(out []U, a, b []T)) rawLoop {
	return func(out, a, b []byte) { loop(memory.As[U](out), memory.As[T](a), memory.As[T](b)) }
}

func numberLoops[T number]() map[string]rawLoop {
	return map[string]rawLoop{
		"Plus": raw(func(out, a, b []T) {
			for i := range out {
				out[i] = a[i] + b[i]
			}
		}),
		"Minus": raw(func(out, a, b []T) {
			for i := range out {
				out[i] = a[i] - b[i]
			}
		}),
		"Multiplies": raw(func(out, a, b []T) {
			for i := range out {
				out[i] = a[i] * b[i]
			}
		}),
		"Negate": raw(func(out, a, _ []T) {
			for i := range out {
				out[i] = -a[i]
			}
		}),
		"Min": raw(func(out, a, b []T) {
			for i := range out {
				out[i] = min(a[i], b[i])
			}
		}),
		"Max": raw(func(out, a, b []T) {
			for i := range out {
				out[i] = max(a[i], b[i])
			}
		}),
		"Less": raw(func(out []bool, a, b []T) {
			for i := range out {
				out[i] = cmp.Less(a[i], b[i])
			}
		}),
		"Greater": raw(func(out []bool, a, b []T) {
			for i := range out {
				out[i] = cmp.Less(b[i], a[i])
			}
		}),
		"Equal": raw(func(out []bool, a, b []T) {
			for i := range out {
				out[i] = a[i] == b[i]
			}
		}),
	}
}

// integerLoops leaves out division, which may panic and takes longer than the call anyway.
func integerLoops[T constraints.Integer]() map[string]rawLoop {
	loops := numberLoops[T]()
	loops["BitAnd"] = raw(func(out, a, b []T) {
		for i := range out {
			out[i] = a[i] & b[i]
		}
	})
	loops["BitOr"] = raw(func(out, a, b []T) {
		for i := range out {
			out[i] = a[i] | b[i]
		}
	})
	loops["BitXor"] = raw(func(out, a, b []T) {
		for i := range out {
			out[i] = a[i] ^ b[i]
		}
	})
	return loops
}

func floatLoops[T constraints.Float]() map[string]rawLoop {
	loops := numberLoops[T]()
	loops["Divides"] = raw(func(out, a, b []T) {
		for i := range out {
			out[i] = a[i] / b[i]
		}
	})
	return loops
}
