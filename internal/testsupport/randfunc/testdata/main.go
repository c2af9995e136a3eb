// This file and the generated one make a command that compares random functions with their translations.
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// batch is an operator that calls one of the functions from first up to end.
type batch struct {
	first, end int
	call       func(which int, in [3]uint64) uint64
}

const inputsPerFunction = 64

func main() {
	part := flag.Int("part", 0, "which part to check")
	parts := flag.Int("of", 1, "how many processes share the work")
	flag.Parse()
	var cases []trial.Case
	var functions int
	for i, b := range batches {
		if i%*parts != *part {
			continue
		}
		functions += b.end - b.first
		var which []int
		for i := range (b.end - b.first) * inputsPerFunction {
			which = append(which, b.first+i/inputsPerFunction)
		}
		c := trial.With("random", b.call, which, trial.Inputs[[3]uint64](rand.New(rand.NewPCG(uint64(b.first), 0)), len(which)))
		c.AnyPanic = true
		cases = append(cases, c)
	}
	outcomes, err := run(flag.Arg(0), cases)
	if err != nil {
		log.Fatal(err)
	}
	var results, panics int
	for i, c := range cases {
		err = errors.Join(err, c.Compare(outcomes[i]))
		for _, outcome := range outcomes[i] {
			if outcome.Panic != nil {
				panics++
			} else if outcome.Value != nil {
				results++
			}
		}
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d functions agree on %s: %d results and %d panics\n", functions, flag.Arg(0), results, panics)
}

func run(where string, cases []trial.Case) ([][]trial.Outcome, error) {
	if where == "host" {
		return trial.OnHost(cases)
	}
	dev, err := device.Open(where)
	if err != nil {
		return nil, err
	}
	defer dev.Close()
	return trial.OnDevice(dev, cases)
}

// What follows is for the generated functions to call.

type small int8

func mix(h, x uint64) uint64 {
	h = (h ^ x) * 0x9E3779B97F4A7C15
	return h ^ h>>29
}

func fromBool(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func fromFloat(x float64) uint64 {
	if x != x {
		return 1
	}
	return math.Float64bits(x)
}

func fromComplex(z complex128) uint64 { return mix(fromFloat(real(z)), fromFloat(imag(z))) }

// plainNaNs is for the operands of a complex division, which shows the sign of a NaN. Go leaves that unspecified.
func plainNaNs[C complex64 | complex128](z C) C {
	re, im := real(complex128(z)), imag(complex128(z))
	return C(complex(choose(re != re, math.NaN(), re), choose(im != im, math.NaN(), im)))
}

func toFloat(bits uint64) float64 {
	switch bits % 8 {
	case 0:
		return math.Float64frombits(bits)
	case 1:
		return float64(math.Float32frombits(uint32(bits >> 3)))
	case 2:
		return [...]float64{math.Inf(1), math.Inf(-1), math.NaN(), math.Copysign(0, -1)}[bits>>3&3]
	}
	return float64(int16(bits)) / 7
}

func within[F float32 | float64](x, lo, end F) F {
	if lo <= x && x < end {
		return x
	}
	return 0
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func first[T any](x T, _ uint64) T { return x }

func apply[T any](f func(T), x T) { f(x) }

func nonzero[T ops.Number](x T) T { return choose(x == 0, 1, x) }

func bump[T ops.Number](p *T) T {
	*p = *p*5 + 3
	return *p
}

var (
	words       = [...]string{"", "go", "gopher", "世界\xff"}
	errSentinel = errors.New("sentinel")
)

func failure(x uint64) error {
	return [...]error{nil, errSentinel, errors.New("sentinel"), fmt.Errorf("%d: %w", x, errSentinel)}[x&3]
}

func isSentinel(err error) bool { return errors.Is(err, errSentinel) }

func pointerTo[T any](x T) *T { return &x }

func constantly[T any](x T) func() T { return func() T { return x } }

func mixDigits(n uint16) uint64 {
	if n < 10 {
		return uint64(n)
	}
	return mix(mixDigits(n/10), uint64(n%10))
}
