package strvec

import (
	"errors"
	"math/bits"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file makes a column of some of a text's bytes. The text is read in chunks, of which the last has the place after its
// end. A scan over the chunks finds where each one's bytes and offsets go.

// A thread writes a strip of a chunk. Longer strips would spread a warp's stores too thinly.
const chunkLength, stripLength = 32, 8

// chunk has two bits for each of its bytes: whether that is kept, and whether a string ends just before it.
type chunk struct{ kept, ends uint32 }

// tally counts the bytes and the strings of some chunks.
type tally struct{ bytes, strings int }

func tallyOf(c chunk) tally { return tally{bits.OnesCount32(c.kept), bits.OnesCount32(c.ends)} }

func (a tally) plus(b tally) tally { return tally{a.bytes + b.bytes, a.strings + b.strings} }

// split returns the column that chunkAt describes.
func split(ex device.Executor, text *device.Vector[byte], chunkAt func(number int) chunk) (*Column, error) {
	if err := ranges.Of[byte](text).Err; err != nil {
		return nil, err
	}
	scope := device.NewScope(ex)
	defer scope.Close()
	chunks, err := algo.Collect(scope, iter.Tabulate(text.Len()/chunkLength+1, chunkAt))
	if err != nil {
		return nil, err
	}
	starts, err := device.New[tally](scope, chunks.Len()+1)
	if err != nil {
		return nil, err
	}
	if err := algo.InclusiveScan(scope, starts.Slice(1, starts.Len()), iter.Map(chunks, tallyOf), tally.plus); err != nil {
		return nil, err
	}
	total, err := algo.Reduce(scope, starts.Slice(chunks.Len(), starts.Len()), tally{}, tally.plus)
	if err != nil {
		return nil, err
	}

	bytes, bytesErr := device.NewUninitialized[byte](ex, total.bytes)
	offsets, offsetsErr := device.NewUninitialized[int](ex, total.strings+1)
	err = errors.Join(bytesErr, offsetsErr)
	if err == nil {
		s := splitting{text.Span(), chunks.Span(), starts.Span(), bytes.Span(), offsets.Span()}
		err = algo.For(ex, chunks.Len()*chunkLength/stripLength, ops.BindFor(s, writeStrip))
	}
	if err != nil {
		return nil, errors.Join(err, bytes.Close(), offsets.Close())
	}
	return newColumn(bytes, offsets), nil
}

type splitting struct {
	text   device.Span[byte]
	chunks device.Span[chunk]
	starts device.Span[tally]

	bytes   device.Span[byte]
	offsets device.Span[int]
}

func writeStrip(s splitting, strip int) {
	if strip == 0 {
		s.offsets.Set(0, 0)
	}
	first := strip * stripLength
	c, skipped := s.chunks.At(first/chunkLength), first%chunkLength
	earlier := uint32(1)<<skipped - 1
	at := s.starts.At(first / chunkLength).plus(tallyOf(chunk{c.kept & earlier, c.ends & earlier}))
	kept := uint8(c.kept >> skipped)
	for ends := uint8(c.ends >> skipped); ends != 0; ends &= ends - 1 {
		at.strings++
		s.offsets.Set(at.strings, at.bytes+bits.OnesCount8(kept&(ends&-ends-1)))
	}
	for i := range stripLength {
		if kept>>i&1 != 0 {
			s.bytes.Set(at.bytes, s.text.At(first+i))
			at.bytes++
		}
	}
}
