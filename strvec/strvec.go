// Package strvec keeps columns of strings in a device's memory.
//
// A [Column] is a read-only iter.Range[string], so operators on it take Go strings. Through iter.Map, iter.Zip and
// iter.Permute a string may be an element, or a field of one, of any range that is only read. algo.Join takes string keys.
// But no vector can hold a string, and a call that would store one is refused with device.ErrElementType. To keep strings,
// [Collect] them in a new Column. To sort, group or count them, [Encode] them as numbers.
//
// An operator may return a constant, or any part of a string that it is given, but on a GPU not a string that it builds.
// The strings share the column's memory, so one that an operator on the CPU keeps must be cloned.
//
// Strings are bytes, as in Go, and need not be valid UTF-8. Functions that return a Column make it through the executor that
// they are given, so a device.Scope closes it. They wait, and a graph cannot hold them.
package strvec

import (
	"embed"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/internal/text"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

type rangeHandle = ranges.Handle[string]

// Column is a sequence of strings, stored as in Arrow: string i is the bytes from offset i up to offset i+1. A *Column is a
// read-only iter.Range[string].
type Column struct {
	rangeHandle
	bytes   *device.Vector[byte]
	offsets *device.Vector[int]
}

func newColumn(bytes *device.Vector[byte], offsets *device.Vector[int]) *Column {
	c := &Column{bytes: bytes, offsets: offsets}
	ranges.Replace(&c.rangeHandle, ranges.Of(substrings(bytes, segments(offsets))))
	return c
}

// bounds is where a string begins and ends.
type bounds = iter.Pair[int, int]

// segments returns each offset together with the next. There is at least one.
func segments(offsets *device.Vector[int]) iter.Range[bounds] {
	return iter.Zip(offsets.Slice(0, offsets.Len()-1), offsets.Slice(1, offsets.Len()))
}

func substrings(bytes *device.Vector[byte], parts iter.Range[bounds]) iter.Range[string] {
	return iter.Map(parts, ops.Bind(bytes.Span(), substring))
}

func substring(bytes device.Span[byte], part bounds) string {
	return text.Of(bytes.Slice(part.First, part.Second))
}

// FromStrings returns a column that holds a copy of s.
func FromStrings(ex device.Executor, s []string) (*Column, error) {
	hostOffsets := make([]int, len(s)+1)
	for i, one := range s {
		hostOffsets[i+1] = hostOffsets[i] + len(one)
	}
	hostBytes := make([]byte, 0, hostOffsets[len(s)])
	for _, one := range s {
		hostBytes = append(hostBytes, one...)
	}
	bytes, err := device.FromSlice(ex, hostBytes)
	if err != nil {
		return nil, named("FromStrings", err)
	}
	offsets, err := device.FromSlice(ex, hostOffsets)
	if err != nil {
		return nil, named("FromStrings", errors.Join(err, bytes.Close()))
	}
	return newColumn(bytes, offsets), nil
}

// FromOffsets returns the column whose string i is the bytes from offsets[i] up to offsets[i+1]. There must be at least one
// offset. If they decrease or lie outside the bytes, the error is device.ErrOutOfRange.
//
// The column has a copy of the offsets, but shares the bytes, as a slice of that vector would. So they must stay open while
// it is in use, and closing the column does not close them.
func FromOffsets[I constraints.Integer](ex device.Executor, bytes *device.Vector[byte], offsets *device.Vector[I]) (*Column, error) {
	if err := errors.Join(ranges.Of[byte](bytes).Err, ranges.Of[I](offsets).Err); err != nil {
		return nil, named("FromOffsets", err)
	}
	if offsets.Len() == 0 {
		return nil, named("FromOffsets", fmt.Errorf("%w: there are no offsets, and there must be one more than strings", errs.Length))
	}
	copied, err := algo.Collect(ex, iter.Map(offsets, toInt[I]))
	if err != nil {
		return nil, named("FromOffsets", err)
	}
	bad, err := algo.Find(ex, iter.Counting(0, copied.Len()), ops.Bind(Span{bytes.Span(), copied.Span()}, isBadOffset))
	if err == nil && bad >= 0 && !queue.Of(ex).IsWarming() {
		err = fmt.Errorf("%w: offset %d is less than the one before it, or lies outside the %d bytes", errs.OutOfRange, bad, bytes.Len())
	}
	if err != nil {
		return nil, named("FromOffsets", errors.Join(err, copied.Close()))
	}
	return newColumn(bytes.Slice(0, bytes.Len()), copied), nil
}

func toInt[I constraints.Integer](x I) int { return int(x) }

func isBadOffset(s Span, i int) bool {
	offset := s.offsets.At(i)
	return offset < 0 || offset > s.bytes.Len() || i > 0 && offset < s.offsets.At(i-1)
}

// Len returns the number of strings.
func (c *Column) Len() int { return ranges.Of[string](c).Len() }

// Bytes returns the strings' bytes. It is a slice of the column's own memory, and is not to be changed.
func (c *Column) Bytes() *device.Vector[byte] {
	if c == nil {
		return nil
	}
	return c.bytes.Slice(0, c.bytes.Len())
}

// Offsets returns where in Bytes each string starts, and then where the last ends. It is a slice of the column's own memory,
// and is not to be changed.
func (c *Column) Offsets() *device.Vector[int] {
	if c == nil {
		return nil
	}
	return c.offsets.Slice(0, c.offsets.Len())
}

// ToStrings returns a copy of the strings. They share one allocation.
func (c *Column) ToStrings() ([]string, error) {
	offsets, err := c.Offsets().ToSlice()
	if err != nil || len(offsets) == 0 {
		return nil, named("ToStrings", err)
	}
	if !slices.IsSorted(offsets) { // They have been changed.
		return nil, named("ToStrings", errs.BadOffsets)
	}
	first := offsets[0]
	bytes, err := c.bytes.Slice(first, offsets[len(offsets)-1]).ToSlice()
	if err != nil {
		return nil, named("ToStrings", err)
	}
	all, s := string(bytes), make([]string, len(offsets)-1)
	for i := range s {
		s[i] = all[offsets[i]-first : offsets[i+1]-first]
	}
	return s, nil
}

// Close frees the column's memory, as closing a vector does. Closing again does nothing.
func (c *Column) Close() error {
	if c == nil {
		return nil
	}
	return errors.Join(c.bytes.Close(), c.offsets.Close())
}

// Span gives an operator random access to a column's strings, as a device.Span does to a vector's elements. The zero Span is
// empty.
type Span struct {
	bytes   device.Span[byte]
	offsets device.Span[int]
}

// Span returns c's strings, for use inside operators.
func (c *Column) Span() Span { return Span{c.Bytes().Span(), c.Offsets().Span()} }

// Len returns the number of strings.
func (s Span) Len() int { return max(0, s.offsets.Len()-1) }

// At returns string i. It is for use inside operators, and panics if i is out of range.
func (s Span) At(i int) string { return text.Of(s.bytes.Slice(s.offsets.At(i), s.offsets.At(i+1))) }

func named(name string, err error) error {
	if err != nil {
		return fmt.Errorf("strvec.%s: %w", name, err)
	}
	return nil
}
