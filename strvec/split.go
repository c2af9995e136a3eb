package strvec

import (
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/internal/text"
	"github.com/warpvec/warpvec/ops"
)

// Lines returns a new column of the lines in some bytes, as bufio.ScanLines finds them: each without its "\n" or "\r\n". The
// last needs neither, and a line may have any length.
func Lines(ex device.Executor, bytes *device.Vector[byte]) (*Column, error) {
	c, err := split(ex, bytes, ops.Bind(bytes.Span(), linesIn))
	return c, named("Lines", err)
}

func linesIn(bytes device.Span[byte], number int) (c chunk) {
	s := text.Of(bytes)
	first := number * chunkLength
	for i := first; i < min(first+chunkLength, len(s)); i++ {
		bit := uint32(1) << (i - first)
		switch {
		case s[i] == '\n':
			c.ends |= bit
		case s[i] != '\r' || i+1 < len(s) && s[i+1] != '\n':
			c.kept |= bit
		}
	}
	if len(s) > 0 && s[len(s)-1] != '\n' {
		c.ends |= uint32(1) << (len(s) - first)
	}
	return c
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
	return split(ex, bytes, ops.Bind(separatedText{bytes.Span(), isSeparator}, fieldsIn))
}

type separatedText struct {
	bytes       device.Span[byte]
	isSeparator func(rune) bool
}

func fieldsIn(t separatedText, number int) chunk {
	s := text.Of(t.bytes)
	first := number * chunkLength
	var kept uint64 // Bit 0 is for the byte before the chunk.
	for i := max(0, first-1); i < min(first+chunkLength, len(s)); i++ {
		if !t.isSeparator(runeAround(s, i)) {
			kept |= 1 << uint8(i+1-first)
		}
	}
	return chunk{kept: uint32(kept >> 1), ends: uint32(kept &^ (kept >> 1))}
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
