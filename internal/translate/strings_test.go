//nolint:gocritic,revive,staticcheck,unparam // These functions exercise the translator.
package translate_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

type label string

func (l label) first() byte { return l[0] }

func weekday(day uint8) label {
	switch day % 4 {
	case 0:
		return "Monday"
	case 1:
		return "Mon"
	case 2:
		return "日曜日"
	}
	return ""
}

func fold(s string) (n uint64) {
	for i, r := range s {
		n = n*31 + uint64(i)<<32 + uint64(r)
	}
	return n
}

func TestStrings(t *testing.T) {
	// These bytes start, continue or spoil each kind of UTF-8 sequence.
	const edges = "\x00\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xed\xef\xf0\xf4\xf5"
	agree(t,
		trial.Of("index", func(a, b uint8) byte { return "0123456789abcdef"[a&31] }),
		trial.Of("text that C++ would misread", func(a, b uint8) byte { return "\"\\\n\x00??/*/%s\xff"[a%12] }),
		trial.Of("slice", func(a, b int8) uint64 { s := "héllo, wörld"; return fold(s[a%16 : b%16]) }),
		trial.Of("a method", func(a, b uint8) byte { return weekday(a).first() }),
		trial.Of("compare", func(a, b uint8) [6]bool {
			x, y := weekday(a), weekday(b)
			return [6]bool{x == y, x != y, x < y, x <= y, x > y, x >= y}
		}),
		trial.Of("min and max", func(a, b uint8) int {
			return len(min(weekday(a), weekday(b))) + 10*len(max(weekday(a), "N", weekday(b)))
		}),
		trial.Of("switch", func(a, b uint8) int {
			switch weekday(a) {
			case "Mon", "":
				return 1
			case weekday(b):
				return 2
			}
			return 3
		}),
		trial.Of("range over any bytes", func(a [6]uint8, b int) uint64 {
			for i := range a {
				a[i] = edges[a[i]&15]
			}
			return fold(string(a[:]))
		}),
		trial.Of("a conversion copies", func(a [4]byte, b byte) uint64 { s := string(a[:]); a[1] = b; return fold(s) }),
		trial.Of("so does the other", func(a, b uint8) uint64 {
			s := weekday(a) + "!"
			bytes := []byte(s)
			bytes[0] = b
			return fold(string(s)) + 3*fold(string(bytes))
		}),
		trial.Of("a rune", func(a rune, b uint8) uint64 { return fold(string(a >> (b % 24))) }),
		trial.Of("runes", func(a [3]rune, b uint8) uint64 {
			for i := range a {
				a[i] >>= b % 24
			}
			runes := []rune(string(a[:]) + string(weekday(b)))
			return uint64(len(runes)) + uint64(runes[1])<<8
		}),
		trial.Of("copy and append", func(a, b uint8) (out [16]byte) {
			_ = append(out[:copy(out[:4], weekday(a))], weekday(b)...)
			return out
		}),
		trial.Of("in a loop", func(a, b uint8) uint64 {
			s := ""
			for i := range a % 8 {
				s += string(weekday(b + i))
			}
			return fold(s)
		}),
		trial.Of("in a struct", func(a, b uint8) bool {
			type entry struct {
				name label
				n    uint8
			}
			return entry{weekday(a), 1} == entry{weekday(b) + "", 1}
		}),
	)
}

func countIn(text string) func(a byte, b int) int {
	return func(a byte, b int) int {
		for i := range len(text) {
			if text[i] == 'a'+a%4 {
				b++
			}
		}
		return b
	}
}

func TestCapturedStrings(t *testing.T) {
	var cases []trial.Case
	for _, text := range []string{"", "abracadabra", strings.Repeat("ab", 32), strings.Repeat("abd", 300)} {
		cases = append(cases, trial.Of(text, countIn(text)))
	}
	bound := ops.Bind2(label("bound"), func(l label, a, b uint8) byte { return l[a%6] })
	flagged := flag.NewFlagSet("", flag.PanicOnError).String("word", "gopher", "")
	agree(t, append(cases, trial.Of("bound", bound), trial.Of("a flag", func(a, b uint8) byte { return (*flagged)[a%7] }))...)
	assert.ErrorContains(t, ops.Check(func(int) { *flagged = "" }), "an assignment to a captured or bound value")

	first, err := ops.CUDA(countIn("a"))
	require.NoError(t, err)
	second, err := ops.CUDA(countIn("another"))
	require.NoError(t, err)
	assert.Equal(t, first, second, "a new string needs no new kernel")
}
