package strvec

import (
	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/internal/text"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Lines returns a new column of the lines in some bytes, as bufio.ScanLines finds them: each without its "\n" or "\r\n". The
// last needs neither, and a line may have any length.
func Lines(ex device.Executor, bytes *device.Vector[byte]) (*Column, error) {
	ends, err := algo.Filter(ex, positionsIn(bytes), ops.Bind(bytes.Span(), endsLine))
	if err != nil {
		return nil, named("Lines", err)
	}
	defer ends.Close()
	c, err := collect(ex, iter.Tabulate(ends.Len(), ops.Bind(lineEnds{bytes.Span(), ends.Span()}, lineAt)))
	return c, named("Lines", err)
}

// positionsIn returns the index of each byte, and then the number of bytes.
func positionsIn(bytes *device.Vector[byte]) iter.Range[int] {
	if err := ranges.Of[byte](bytes).Err; err != nil {
		return ranges.Invalid[int](err)
	}
	return iter.Counting(0, bytes.Len()+1)
}

func endsLine(bytes device.Span[byte], i int) bool {
	if i < bytes.Len() {
		return bytes.At(i) == '\n'
	}
	return i > 0 && bytes.At(i-1) != '\n'
}

type lineEnds struct {
	bytes device.Span[byte]
	ends  device.Span[int]
}

func lineAt(l lineEnds, i int) string {
	begin, end := 0, l.ends.At(i)
	if i > 0 {
		begin = l.ends.At(i-1) + 1
	}
	if begin < end && l.bytes.At(end-1) == '\r' {
		end--
	}
	return text.Of(l.bytes.Slice(begin, end))
}

// Fields returns a new column of the words in some bytes, as bytes.Fields finds them: the stretches between white space, as
// Unicode defines that.
func Fields(ex device.Executor, bytes *device.Vector[byte]) (*Column, error) {
	c, err := fields(ex, bytes, isSpace)
	return c, named("Fields", err)
}

// FieldsFunc is [Fields] for the stretches between the runes for which isSeparator is true. It is an operator, and may be
// called several times for a rune, in any order. A byte that is no valid UTF-8 is the rune U+FFFD.
func FieldsFunc(ex device.Executor, bytes *device.Vector[byte], isSeparator func(rune) bool) (*Column, error) {
	if err := ranges.CheckOperator(isSeparator); err != nil {
		return nil, named("FieldsFunc", err)
	}
	c, err := fields(ex, bytes, isSeparator)
	return c, named("FieldsFunc", err)
}

func fields(ex device.Executor, bytes *device.Vector[byte], isSeparator func(rune) bool) (*Column, error) {
	edges, err := algo.Filter(ex, positionsIn(bytes), ops.Bind(separatedText{bytes.Span(), isSeparator}, isEdge))
	if err != nil {
		return nil, err
	}
	defer edges.Close()
	return collect(ex, substrings(bytes, device.Reinterpret[bounds](edges)))
}

type separatedText struct {
	bytes       device.Span[byte]
	isSeparator func(rune) bool
}

// isEdge reports whether a field begins or ends at byte i.
func isEdge(t separatedText, i int) bool {
	s := text.Of(t.bytes)
	return (i == 0 || t.isSeparator(runeAround(s, i-1))) != (i == len(s) || t.isSeparator(runeAround(s, i)))
}

const replacement = '\uFFFD'

// runeAround returns the rune that byte i belongs to, if s is decoded from its start. That needs only the three bytes before
// it, since a byte that can start a rune is never within another.
func runeAround(s string, i int) rune {
	if s[i] < 0x80 {
		return rune(s[i])
	}
	first := i
	for first > max(0, i-3) && s[first]&0xC0 == 0x80 {
		first--
	}
	for _, r := range s[first:] {
		if i-first < encodedLength(r) {
			return r
		}
		break //nolint:staticcheck // The loop only decodes the first rune.
	}
	return replacement
}

func encodedLength(r rune) int {
	switch {
	case r < 0x80:
		return 1
	case r < 0x800:
		return 2
	case r < 0x10000:
		return 3
	}
	return 4
}

// isSpace is unicode.IsSpace, which an operator can call only in a package that has generated its source.
func isSpace(r rune) bool {
	if r < 0x80 {
		return r == ' ' || '\t' <= r && r <= '\r'
	}
	switch r {
	case 0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000:
		return true
	}
	return 0x2000 <= r && r <= 0x200A
}
