package main

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

func TestSortColumn(t *testing.T) {
	if err := ops.Check(ops.Bind(device.Span[byte]{}, isSet)); err != nil {
		t.Fatal(err)
	}
	dev, err := device.Open("auto")
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	t.Log(dev)

	random := rand.New(rand.NewPCG(1, 1))
	builder := array.NewFloat64Builder(memory.DefaultAllocator)
	for _, nullShare := range []float64{0, 0.3, 1} {
		for _, n := range []int{0, 1, 10_000} {
			const offset = 3 // A slice's bitmap starts within a byte.
			for range offset + n {
				builder.AppendValues([]float64{random.NormFloat64()}, []bool{random.Float64() >= nullShare})
			}
			column := array.NewSlice(builder.NewArray(), offset, int64(offset+n)).(*array.Float64)

			var valid []float64
			for i, x := range column.Float64Values() {
				if column.IsValid(i) {
					valid = append(valid, x)
				}
			}
			slices.Sort(valid)
			builder.AppendValues(valid, nil)
			builder.AppendNulls(column.NullN())
			got, err := sortColumn(dev, column)
			if want := builder.NewArray(); err != nil || !array.Equal(want, got) {
				t.Errorf("%d values, %v of them null: wrong result, or error %v", n, nullShare, err)
			}
		}
	}
}
