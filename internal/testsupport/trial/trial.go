// Package trial tests translations: it runs an operator as Go and as its translation, through a C++ compiler on the
// host or on a GPU, and compares the two.
//
// A [Case] is an operator with inputs, and an [Outcome] is what one call of it gives. A [Module] is a temporary Go
// module, for tests that must build a program.
package trial

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/translate"
	"github.com/warpvec/warpvec/ops"
)

// Case is an operator of two arguments, and inputs to try it on.
type Case struct {
	Name string
	Func any

	// AnyPanic accepts a panic on another line, for expressions in which Go leaves open which comes first.
	AnyPanic bool

	as, bs reflect.Value // The first and the second arguments, in slices of one length.
	on     Runner
	span   []byte // If the operator is bound to a Span, its elements.
}

// Runner applies a case's operator on a device to the inputs with these indices.
type Runner func(dev *device.Device, indices []int) ([]any, error)

// Outcome is the result of one call, or its panic.
type Outcome struct {
	Value any
	Panic error // It wraps errs.Panic, and has the file and line in its text.

	skipped bool // The input was not tried: see panicsPerCase.
}

// inputsPerCase is how many pairs of arguments Of makes.
const inputsPerCase = 400

// Of returns a case with random inputs, rich in extreme values, that are the same for the same name.
func Of[A, B, R any](name string, f func(A, B) R) Case {
	seed := fnv.New64a()
	seed.Write([]byte(name))
	random := rand.New(rand.NewPCG(seed.Sum64(), 0))
	return With(name, f, Inputs[A](random, inputsPerCase), Inputs[B](random, inputsPerCase))
}

// With returns a case with the given inputs.
func With[A, B, R any](name string, f func(A, B) R, as []A, bs []B) Case {
	return WithRunner(name, f, as, bs, func(dev *device.Device, indices []int) ([]any, error) {
		return transform(dev, f, pick(as, indices), pick(bs, indices))
	})
}

// OverSpan is With for an operator that is bound to a Span of data, which it only reads.
func OverSpan[T, A, B, R any](cpu *device.Device, name string, data []T, f func(device.Span[T], A, B) R, as []A, bs []B) Case {
	bound := func(dev *device.Device) func(A, B) R {
		v, _ := device.FromSlice(dev, data) // The Span carries any error to the call.
		return ops.Bind2(v.Span(), f)
	}
	c := WithRunner(name, bound(cpu), as, bs, func(dev *device.Device, indices []int) ([]any, error) {
		return transform(dev, bound(dev), pick(as, indices), pick(bs, indices))
	})
	c.span = memory.Bytes(data)
	return c
}

// WithRunner is With for a program that has too many types to compile an algorithm for each.
func WithRunner(name string, f, as, bs any, on Runner) Case {
	return Case{Name: name, Func: f, as: reflect.ValueOf(as), bs: reflect.ValueOf(bs), on: on}
}

func pick[T any](values []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = values[index]
	}
	return picked
}

// InGo returns the outcome of calling the operator itself on each input.
func (c Case) InGo() []Outcome {
	outcomes := make([]Outcome, c.as.Len())
	for i := range outcomes {
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					outcomes[i].Panic = fmt.Errorf("%s: %w: %v", panicPosition(), errs.Panic, cause)
				}
			}()
			outcomes[i].Value = reflect.ValueOf(c.Func).Call([]reflect.Value{c.as.Index(i), c.bs.Index(i)})[0].Interface()
		}()
	}
	return outcomes
}

// panicPosition returns the innermost position outside the standard library and Span, while a panic unwinds.
func panicPosition() string {
	pcs := make([]uintptr, 32)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs)])
	for {
		frame, more := frames.Next()
		name := frame.Function
		if !more || !strings.HasPrefix(name, "runtime.") && !strings.HasPrefix(name, "math/") && !strings.Contains(name, "/device.") {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
}

// Compare returns an error unless got is what Go gives, bit for bit apart from padding and the payloads of NaNs.
// Where Go may have fused a multiply-add, only three digits need agree, and only in nine results out of ten.
func (c Case) Compare(got []Outcome) error {
	same := Same
	allowed := 0
	if translate.MayDifferByFusing(c.Func) {
		same = sameToThreeDigits
		allowed = len(got) / 10
	}
	var mismatches []error
	for i, want := range c.InGo() {
		if !got[i].skipped && !c.agree(want, got[i], same) {
			mismatches = append(mismatches, fmt.Errorf("%s is %v in Go, but %v translated", c.Call(i), want, got[i]))
		}
	}
	if len(mismatches) <= allowed {
		return nil
	}
	return errors.Join(mismatches[:min(3, len(mismatches))]...)
}

func sameToThreeDigits(a, b any) bool { return fmt.Sprintf("%.3g", a) == fmt.Sprintf("%.3g", b) }

// Call describes the call with input i.
func (c Case) Call(i int) string {
	return fmt.Sprintf("%s(%v, %v)", c.Name, c.as.Index(i), c.bs.Index(i))
}

func (o Outcome) String() string {
	if o.Panic != nil {
		return o.Panic.Error()
	}
	return fmt.Sprint(o.Value)
}

func (c Case) agree(want, got Outcome, same func(a, b any) bool) bool {
	if want.Panic == nil || got.Panic == nil {
		return want.Panic == nil && got.Panic == nil && same(want.Value, got.Value)
	}
	position, _, _ := strings.Cut(want.Panic.Error(), ": ")
	return errors.Is(got.Panic, errs.Panic) && (c.AnyPanic || strings.Contains(got.Panic.Error(), position+":"))
}
