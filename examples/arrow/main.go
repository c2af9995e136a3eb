// Arrow sorts an Apache Arrow column, on the GPU if there is one. It is a module of its own, so that warpvec does not
// depend on Arrow.
package main

import (
	"embed"
	"fmt"
	"log"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

func main() {
	dev, err := device.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	builder := array.NewFloat64Builder(memory.DefaultAllocator)
	builder.AppendValues([]float64{2.5, 0, -1, 7, 0, 0.5}, []bool{true, false, true, true, false, true})
	column := builder.NewFloat64Array()

	sorted, err := sortColumn(dev, column)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("on %v\n%v sorts to\n%v\n", dev, column, sorted)
}

// sortColumn returns a column's values in ascending order, and its nulls last. Arrow's buffers go to the device and
// come back as they are: the host converts nothing.
func sortColumn(ex device.Executor, column *array.Float64) (*array.Float64, error) {
	n, nulls := column.Len(), column.NullN()
	values, err := device.FromSlice(ex, column.Float64Values())
	if err != nil {
		return nil, err
	}
	defer values.Close()
	if nulls > 0 {
		values, err = withoutNulls(ex, values, column)
		if err != nil {
			return nil, err
		}
		defer values.Close()
	}
	if err := algo.MergeSort(ex, values, ops.Less); err != nil {
		return nil, err
	}

	data := make([]float64, n)
	validity := make([]byte, bitutil.BytesForBits(int64(n)))
	if err := values.CopyTo(data[:n-nulls]); err != nil {
		return nil, err
	}
	bitutil.SetBitsTo(validity, 0, int64(n-nulls), true)
	buffers := []*memory.Buffer{memory.NewBufferBytes(validity), memory.NewBufferBytes(arrow.GetBytes(data))}
	return array.NewFloat64Data(array.NewData(arrow.PrimitiveTypes.Float64, n, buffers, nil, nulls, 0)), nil
}

// withoutNulls returns the values that the column's bitmap marks as valid.
func withoutNulls(
	ex device.Executor, values *device.Vector[float64], column arrow.Array,
) (*device.Vector[float64], error) {
	bitmap, err := device.FromSlice(ex, column.NullBitmapBytes())
	if err != nil {
		return nil, err
	}
	defer bitmap.Close()
	valid, err := device.NewUninitialized[float64](ex, column.Len()-column.NullN())
	if err != nil {
		return nil, err
	}
	bits := iter.Counting(column.Data().Offset(), column.Len())
	_, err = algo.SelectFlagged(ex, valid, values, iter.Map(bits, ops.Bind(bitmap.Span(), isSet)))
	return valid, err
}

func isSet(bitmap device.Span[byte], bit int) bool { return bitmap.At(bit/8)>>(bit%8)&1 != 0 }
