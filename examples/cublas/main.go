//go:build cgo && linux

// Cublas ranks documents against a query. warpvec makes the matrix, cuBLAS multiplies it, and warpvec sorts the
// scores, all in the same memory and with no wait in between. It needs a GPU and libcublas.
package main

import (
	"embed"
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

const documents, features = 100_000, 64

// weight is a small whole number, so that sums of products are exact in any order.
func weight(i int) float32 { return float32(uint32(i*i/7) * 2654435761 >> 28) }

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	dev, err := device.Open("cuda")
	if err != nil {
		return err
	}
	defer dev.Close()
	library, err := openBLAS(dev)
	if err != nil {
		return err
	}

	matrix, err := device.New[float32](dev, documents*features)
	if err != nil {
		return err
	}
	defer matrix.Close()
	scores, err := device.New[float32](dev, documents)
	if err != nil {
		return err
	}
	defer scores.Close()
	if err := algo.Transform(dev, matrix, iter.Counting(0, matrix.Len()), weight); err != nil {
		return err
	}
	query := matrix.Slice(features, 2*features) // The second document.
	if err := library.multiply(scores, matrix, query); err != nil {
		return err
	}
	if err := algo.MergeSort(dev, scores, ops.Less); err != nil {
		return err
	}
	ranked, err := scores.ToSlice()
	if err != nil {
		return err
	}

	want := make([]float32, documents)
	for i := range documents * features {
		want[i/features] += weight(i) * weight(features+i%features)
	}
	slices.Sort(want)
	if !slices.Equal(ranked, want) {
		return errors.New("the result differs from plain Go's")
	}
	fmt.Printf("on %v\nscores from %v to %v, equal to plain Go's\n", dev, ranked[0], ranked[documents-1])
	return library.close()
}
