package proptest

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
	"github.com/warpvec/warpvec/strvec"
)

// someText returns n bytes of letters, white space, line ends and broken UTF-8, with now and then a very long word.
func someText(seed uint64, n int) []byte {
	pieces := []string{
		"a", "b", "the", "prefixed", "prefixes", "\x00", "é", "世", "😀", "\uFFFD", " ", " ", "\n", "\n", "\r\n", "\r", "\t", ",",
		"\u0085", "\u00A0", "\u2003", "\u3000", "\x85", "\xE2\x80", "\xF0\x9F", "\xC0\xA0", "\xED\xA0\x80", "\xFF",
	}
	random := rand.New(rand.NewPCG(seed, 5))
	var text []byte
	for len(text) < n {
		repeats := 1
		if random.IntN(500) == 0 {
			repeats = random.IntN(1000)
		}
		text = append(text, strings.Repeat(pieces[random.IntN(len(pieces))], repeats)...)
	}
	return text[:n]
}

// checkColumn returns the error of a call that makes a column, or else an error if its strings are wrong.
func checkColumn(want []string) func(*strvec.Column, error) error {
	return func(c *strvec.Column, err error) error {
		if err != nil {
			return err
		}
		got, err := c.ToStrings()
		if err == nil && (!slices.Equal(got, want) || c.Len() != len(want)) {
			err = fmt.Errorf("the column is %.300s, but should be %.300s", fmt.Sprintf("%q", got), fmt.Sprintf("%q", want))
		}
		return err
	}
}

// overText checks a property of some text. What the property makes through the scope is closed afterwards.
func overText(t *testing.T, name string, holds func(b *testbed, scope *device.Scope, text []byte) error) {
	parallel(t, name, func(t *testing.T) {
		s := newSuite(t, ops.Plus[int32], []Option{upTo(24, 30_000)})
		s.run(t, onTestbed(s, func(b *testbed) error {
			scope := device.NewScope(b.dev)
			defer scope.Close()
			return b.compare(holds(b, scope, someText(b.Seed, b.Length)), func() {})
		}))
	})
}

// overWords is overText for a column, some of whose strings are empty.
func overWords(t *testing.T, name string, holds func(b *testbed, scope *device.Scope, c *strvec.Column, words []string) error) {
	overText(t, name, func(b *testbed, scope *device.Scope, text []byte) error {
		words := strings.Split(string(text), " ")[min(1, len(text)%7):]
		c, err := strvec.FromStrings(scope, words)
		if err != nil {
			return err
		}
		return holds(b, scope, c, words)
	})
}

func isCommaOrBroken(r rune) bool { return r == ',' || r == '\uFFFD' || r == '世' }

func TestSplittingText(t *testing.T) {
	t.Parallel()
	overText(t, "Lines", func(b *testbed, scope *device.Scope, text []byte) error {
		var want []string
		for scanner := bufio.NewScanner(bytes.NewReader(text)); scanner.Scan(); {
			want = append(want, scanner.Text())
		}
		v, _ := upload(b, text)
		return checkColumn(want)(strvec.Lines(scope, v))
	})
	overText(t, "Fields", func(b *testbed, scope *device.Scope, text []byte) error {
		v, _ := upload(b, text)
		return checkColumn(strings.Fields(string(text)))(strvec.Fields(scope, v))
	})
	overText(t, "FieldsFunc", func(b *testbed, scope *device.Scope, text []byte) error {
		v, _ := upload(b, text)
		return checkColumn(strings.FieldsFunc(string(text), isCommaOrBroken))(strvec.FieldsFunc(scope, v, isCommaOrBroken))
	})
	overText(t, "FromOffsets", func(b *testbed, scope *device.Scope, text []byte) error {
		v, _ := upload(b, text)
		offsets, bounds := upload(b, unevenOffsets(b.Seed, len(text)))
		var want []string
		for i := range len(bounds) - 1 {
			want = append(want, string(text[bounds[i]:bounds[i+1]]))
		}
		return checkColumn(want)(strvec.FromOffsets(scope, v, offsets))
	})
}

func shortened(s string) string {
	if len(s) < 2 {
		return "short"
	}
	return s[1:]
}

func TestColumns(t *testing.T) {
	t.Parallel()
	overWords(t, "Collect", func(b *testbed, scope *device.Scope, c *strvec.Column, words []string) error {
		rows := spread(b.Seed, len(words), len(words)+1)
		var want []string
		for i := range rows {
			rows[i]--
			word := "missing"
			if rows[i] >= 0 {
				word = words[rows[i]]
			}
			want = append(want, shortened(word))
		}
		indices, _ := upload(b, rows)
		return checkColumn(want)(strvec.Collect(scope, iter.Map(iter.PermuteOr(c, indices, "missing"), shortened)))
	})
	overWords(t, "ArgSort", func(_ *testbed, scope *device.Scope, c *strvec.Column, words []string) error {
		want := make([]int32, len(words))
		for i := range want {
			want[i] = int32(i)
		}
		slices.SortStableFunc(want, func(a, b int32) int { return cmp.Compare(words[a], words[b]) })
		order, err := device.New[int32](scope, len(words))
		if err != nil {
			return err
		}
		return checkVector(want)(order, strvec.ArgSort(scope, order, c))
	})
	overWords(t, "Encode", func(_ *testbed, scope *device.Scope, c *strvec.Column, words []string) error {
		distinct := slices.Compact(slices.Sorted(slices.Values(words)))
		want := make([]int, len(words))
		for i, word := range words {
			want[i], _ = slices.BinarySearch(distinct, word)
		}
		codes, dictionary, err := strvec.Encode(scope, c)
		if err := errors.Join(checkVector(want)(codes, err), checkColumn(distinct)(dictionary, err)); err != nil {
			return err
		}
		found, err := device.New[int](scope, len(words))
		if err != nil {
			return err
		}
		return checkVector(want)(found, algo.LowerBound(scope, found, dictionary, c, ops.Less))
	})
	overWords(t, "Join", func(b *testbed, _ *device.Scope, c *strvec.Column, words []string) error {
		n := len(words) / 5
		if err := checkJoins(b.dev, iter.Slice(c, n, len(words)), iter.Take(c, n), words[n:], words[:n]); err != nil {
			return err
		}
		numbers, model := upload(b, spread(b.Seed, len(words), 2))
		keys, keyModel := iter.Zip(c, numbers), paired(words, model)
		return checkJoins(b.dev, iter.Take(keys, n), keys, keyModel[:n], keyModel)
	})
	overWords(t, "Span", func(_ *testbed, scope *device.Scope, c *strvec.Column, words []string) error {
		want := 0
		for i := 1; i < len(words); i++ {
			if words[i-1] < words[i] {
				want++
			}
		}
		s := c.Span()
		got, err := algo.Count(scope, iter.Counting(0, c.Len()), func(i int) bool { return i+1 < s.Len() && s.At(i) < s.At(i+1) })
		return checkResult(got, want, err)
	})
}
