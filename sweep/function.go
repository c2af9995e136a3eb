package sweep

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"unsafe"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

const inputsPerFunction = 100

// function is one function of a package. To instantiate algo.Transform for each would take Go's compiler many minutes
// and gigabytes, so on a device it runs in algo.For, between Spans of bytes.
type function struct {
	pkg, name string
	operator  any
	loopBody  func(in, out device.Span[byte]) func(int)
}

var functions []function

func add[In, Out any](pkg, name string, operator func(In, uint8) Out) {
	functions = append(functions, function{pkg, name, operator, func(in, out device.Span[byte]) func(int) {
		return ops.BindFor(loop[In, Out]{operator, in, out}, loop[In, Out].run)
	}})
}

type loop[In, Out any] struct {
	operator func(In, uint8) Out
	in, out  device.Span[byte]
}

func (l loop[In, Out]) run(i int) {
	var input In
	from := bytesOf(&input)
	for j := range from {
		from[j] = l.in.At(i*len(from) + j)
	}
	to := bytesOf(new(l.operator(input, 0)))
	for j, b := range to {
		l.out.Set(i*len(to)+j, b)
	}
}

func bytesOf[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

func memoryOf(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

func (f function) newCase() trial.Case {
	signature := reflect.TypeOf(f.operator)
	random := rand.New(rand.NewPCG(1, 2))
	inputs := reflect.MakeSlice(reflect.SliceOf(signature.In(0)), inputsPerFunction, inputsPerFunction)
	for _, input := range inputs.Seq2() {
		fill(random, input)
		for !isDefined(f.name, input) {
			fill(random, input)
		}
	}
	run := func(dev *device.Device, indices []int) (results []any, err error) {
		var packed []byte
		for _, i := range indices {
			packed = append(packed, memoryOf(inputs.Index(i))...)
		}
		outputs := reflect.New(reflect.ArrayOf(len(indices), signature.Out(0))).Elem()
		if err := f.runOn(dev, len(indices), memoryOf(outputs), packed); err != nil {
			return nil, err
		}
		for _, output := range outputs.Seq2() {
			results = append(results, output.Interface())
		}
		return results, nil
	}
	return trial.WithRunner(f.name, f.operator, inputs.Interface(), make([]uint8, inputsPerFunction), run)
}

func (f function) runOn(dev *device.Device, n int, dst, src []byte) error {
	in, errIn := device.FromSlice(dev, src)
	out, errOut := device.New[byte](dev, len(dst))
	if err := errors.Join(errIn, errOut); err != nil {
		return err
	}
	defer in.Close()
	defer out.Close()
	if err := algo.For(dev, n, f.loopBody(in.Span(), out.Span())); err != nil {
		return err
	}
	results, err := out.ToSlice()
	copy(dst, results)
	return err
}
