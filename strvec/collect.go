package strvec

import (
	"errors"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Collect returns a new column of src's strings: those of an iter.Permute or an iter.Slice of a column, say, or of an
// iter.Map that returns parts of its strings. It reads src twice, first for the lengths. A string of over 256 bytes is read
// once more for each 256 further, so that many threads can copy it.
func Collect(ex device.Executor, src iter.Range[string]) (*Column, error) {
	c, err := collect(ex, src)
	return c, named("Collect", err)
}

// pieceLength is the most bytes that one thread copies.
const pieceLength = 256

func collect(ex device.Executor, src iter.Range[string]) (_ *Column, err error) {
	var bytes *device.Vector[byte]
	offsets, err := device.New[int](ex, ranges.Of(src).Len()+1)
	defer func() {
		if err != nil {
			err = errors.Join(err, offsets.Close(), bytes.Close())
		}
	}()
	if err != nil {
		return nil, err
	}
	ends := offsets.Slice(1, offsets.Len())
	if err := algo.InclusiveScan(ex, ends, iter.Map(src, lengthOf), ops.Plus); err != nil {
		return nil, err
	}
	size, err := algo.Reduce(ex, iter.Map(segments(offsets), sizeOf), totalSize{}, totalSize.plus)
	if err != nil {
		return nil, err
	}
	bytes, err = device.NewUninitialized[byte](ex, size.bytes)
	if err != nil {
		return nil, err
	}
	placed := iter.Zip(src, offsets.Slice(0, ends.Len()))
	if err := algo.ForEach(ex, placed, ops.BindFor(bytes.Span(), copyFirstPiece)); err != nil {
		return nil, err
	}
	if size.laterPieces > 0 || queue.Of(ex).CompilesAhead() {
		if err := copyLaterPieces(ex, bytes, placed, iter.Map(segments(offsets), laterPiecesOf), size.laterPieces); err != nil {
			return nil, err
		}
	}
	return newColumn(bytes, offsets), nil
}

func lengthOf(s string) int { return len(s) }

// totalSize counts the bytes of some strings, and their pieces but for each string's first.
type totalSize struct{ bytes, laterPieces int }

func (a totalSize) plus(b totalSize) totalSize {
	return totalSize{a.bytes + b.bytes, a.laterPieces + b.laterPieces}
}

func sizeOf(s bounds) totalSize  { return totalSize{s.Second - s.First, laterPiecesOf(s)} }
func laterPiecesOf(s bounds) int { return (s.Second - s.First - 1) / pieceLength }

// placedString is a string, and the offset that it goes to.
type placedString = iter.Pair[string, int]

func copyFirstPiece(bytes device.Span[byte], s placedString) { copyPiece(bytes, s, 0) }

func copyPiece(bytes device.Span[byte], s placedString, piece int) {
	first, offset := piece*pieceLength, s.Second
	for i := first; i < min(first+pieceLength, len(s.First)); i++ {
		bytes.Set(offset+i, s.First[i])
	}
}

// copyLaterPieces takes the count of such pieces for each string, and their total.
func copyLaterPieces(
	ex device.Executor, bytes *device.Vector[byte], placed iter.Range[placedString], counts iter.Range[int], total int,
) error {
	room, err := device.NewUninitialized[int](ex, 2*total)
	if err != nil {
		return err
	}
	defer room.Close()
	rows, pieces := room.Slice(0, total), room.Slice(total, 2*total)
	if _, err := algo.RunLengthDecode(ex, rows, iter.Counting(0, counts.Len()), counts); err != nil {
		return err
	}
	if err := algo.InclusiveScanByKey(ex, pieces, rows, iter.Constant(1, total), ops.Equal, ops.Plus); err != nil {
		return err
	}
	return algo.ForEach(ex, iter.Zip(iter.Permute(placed, rows), pieces), ops.BindFor(bytes.Span(), copyNumberedPiece))
}

func copyNumberedPiece(bytes device.Span[byte], p iter.Pair[placedString, int]) {
	copyPiece(bytes, p.First, p.Second)
}
