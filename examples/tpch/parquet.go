package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/decimal"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"golang.org/x/sync/errgroup"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/strvec"
)

// database reads columns from a directory of Parquet files, into vectors of a scope.
type database struct {
	scope     *device.Scope
	directory string
}

// read returns a column in pieces, one for each group of rows, cast to a type. It decodes them on all cores.
func (d database) read(table, name string, as arrow.DataType) []arrow.Array {
	path := filepath.Join(d.directory, table+".parquet")
	pieces, err := readColumn(path, name, as)
	if err != nil {
		check(fmt.Errorf("column %s of %s: %w", name, path, err))
	}
	return pieces
}

func readColumn(path, name string, as arrow.DataType) ([]arrow.Array, error) {
	parquet, err := file.OpenParquetFile(path, false)
	if err != nil {
		return nil, err
	}
	defer parquet.Close()
	reader, err := pqarrow.NewFileReader(parquet, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	column := parquet.MetaData().Schema.ColumnIndexByName(name)
	if column < 0 {
		return nil, errors.New("there is no such column")
	}
	pieces := make([]arrow.Array, parquet.NumRowGroups())
	var decoding errgroup.Group
	decoding.SetLimit(runtime.GOMAXPROCS(0))
	for i := range pieces {
		decoding.Go(func() error {
			chunks, err := reader.RowGroup(i).Column(column).Read(context.Background())
			if err != nil {
				return err
			}
			if chunks.NullN() > 0 {
				return errors.New("it has nulls")
			}
			whole, err := array.Concatenate(chunks.Chunks(), memory.DefaultAllocator)
			if err != nil {
				return err
			}
			pieces[i], err = compute.CastArray(context.Background(), whole, compute.SafeCastOptions(as))
			return err
		})
	}
	return pieces, decoding.Wait()
}

// upload returns a vector of all the pieces' values.
func upload[T arrow.FixedWidthType](scope *device.Scope, pieces []arrow.Array) *device.Vector[T] {
	n := 0
	for _, piece := range pieces {
		n += piece.Len()
	}
	v, first := must(device.NewUninitialized[T](scope, n)), 0
	for _, piece := range pieces {
		check(v.Slice(first, first+piece.Len()).CopyFrom(arrow.GetValues[T](piece.Data(), 1)))
		first += piece.Len()
	}
	return v
}

func (d database) integers(table, name string) *device.Vector[int64] {
	return upload[int64](d.scope, d.read(table, name, arrow.PrimitiveTypes.Int64))
}

// dates returns days since 1970.
func (d database) dates(table, name string) *device.Vector[int32] {
	return upload[int32](d.scope, d.read(table, name, arrow.FixedWidthTypes.Date32))
}

// hundredths returns a column of decimals with two places, each times 100.
func (d database) hundredths(table, name string) *device.Vector[int64] {
	wide := upload[decimal.Decimal128](d.scope, d.read(table, name, &arrow.Decimal128Type{Precision: 15, Scale: 2}))
	defer wide.Close()
	return must(algo.Collect(d.scope, iter.Stride(device.Reinterpret[int64](wide), 2))) // Fifteen digits fit in the low half.
}

func (d database) strings(table, name string) *strvec.Column {
	var bytes []byte
	offsets := []int{0}
	for _, piece := range d.read(table, name, arrow.BinaryTypes.String) {
		text := piece.(*array.String)
		shift := len(bytes) - text.ValueOffset(0)
		for _, end := range text.ValueOffsets()[1:] {
			offsets = append(offsets, int(end)+shift)
		}
		bytes = append(bytes, text.ValueBytes()...)
	}
	return must(strvec.FromOffsets(d.scope, must(device.FromSlice(d.scope, bytes)), must(device.FromSlice(d.scope, offsets))))
}

// letters returns a column whose strings each have one byte.
func (d database) letters(table, name string) *device.Vector[byte] {
	column := d.strings(table, name)
	defer column.Close()
	if row := must(algo.Find(d.scope, column, func(s string) bool { return len(s) != 1 })); row >= 0 {
		check(fmt.Errorf("row %d of column %s is not one letter", row, name))
	}
	return must(column.Bytes().Clone())
}
