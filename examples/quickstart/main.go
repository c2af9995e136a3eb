// Quickstart transforms and sorts ten million numbers with ordinary Go functions, on the GPU if there is one.
package main

import (
	"embed"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

// A GPU compiles operators from their source, so each package that defines some registers it.
//
//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// parabola converts its product so that no CPU fuses it with the sum, which would round differently from a GPU.
func parabola(x float32) float32 { return float32(2*x*x) + 1 }

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	dev, err := device.Open("auto")
	if err != nil {
		return err
	}
	defer dev.Close()
	fmt.Println("device:", dev)

	samples := make([]float32, 10_000_000)
	for i := range samples {
		samples[i] = rand.Float32()
	}
	v, err := device.FromSlice(dev, samples)
	if err != nil {
		return err
	}
	out, err := device.New[float32](dev, v.Len())
	if err != nil {
		return err
	}

	// On a GPU the first call of each kind compiles its kernels.
	for _, call := range []string{"first", "second"} {
		start := time.Now()
		if err := algo.Transform(dev, out, v, parabola); err != nil {
			return err
		}
		if err := algo.MergeSort(dev, out, func(a, b float32) bool { return a < b }); err != nil {
			return err
		}
		if err := dev.Sync(); err != nil {
			return err
		}
		fmt.Printf("%s Transform and MergeSort of %d numbers: %v\n", call, v.Len(), time.Since(start).Round(time.Microsecond))
	}

	sorted, err := out.ToSlice()
	if err != nil {
		return err
	}
	for i, x := range samples {
		samples[i] = parabola(x)
	}
	slices.Sort(samples)
	if !slices.Equal(sorted, samples) {
		return errors.New("the result differs from plain Go's")
	}
	fmt.Printf("result: %v to %v, equal to plain Go's\n", sorted[0], sorted[len(sorted)-1])
	return nil
}
