package strvec_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/hashmap"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
	"github.com/warpvec/warpvec/strvec"
)

func errorOf[T any](_ T, err error) error          { return err }
func errorOf2[A, B any](_ A, _ B, err error) error { return err }

func column(t *testing.T, ex device.Executor, s ...string) *strvec.Column {
	t.Helper()
	c, err := strvec.FromStrings(ex, s)
	require.NoError(t, err)
	return c
}

func TestCallsThatWouldStoreAStringAreRefused(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		c, numbers := column(t, dev, "b", "a"), rig.Zeros[int](t, dev, 2)
		lengths := iter.MapOutput(numbers, func(s string) int { return len(s) })
		for i, err := range []error{
			errorOf(algo.Collect(dev, c)), errorOf(algo.Collect(dev, iter.Zip(numbers, c))), errorOf(algo.Filter(dev, c, ops.Bind("a", ops.Equal))),
			errorOf(algo.Reduce(dev, c, "", ops.Max)), errorOf(algo.ArgMin(dev, c, ops.Less)), algo.MergeSortCopy(dev, lengths, c, ops.Less),
			algo.MergeSort(dev, c, ops.Less), errorOf(algo.Distinct(dev, c)), errorOf2(algo.GroupBy(dev, numbers, c, ops.Max)),
		} {
			assert.ErrorIs(t, err, device.ErrElementType, "case %d", i)
			assert.ErrorContains(t, err, "strvec.Collect", "case %d", i)
			assert.ErrorContains(t, err, "strvec.Encode", "case %d", i)
		}
	})
}

func TestAGPURefusesAnOperatorThatReturnsAStringOfItsOwn(t *testing.T) {
	t.Setenv("WARPVEC_STRICT", "1")
	dev := rig.CPU(t)
	_, err := strvec.Collect(dev, iter.Map(column(t, dev, "a"), func(s string) string { return s + "s" }))
	assert.ErrorIs(t, err, ops.ErrUntranslatable)
	assert.ErrorContains(t, err, "a string which it has built")
}

func TestBadColumnsAreRefused(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		text, closed := rig.Vector(t, dev, []byte("abc")...), column(t, dev, "a")
		for _, bad := range [][]int64{{0, 4}, {-1, 2}, {0, 2, 1, 3}, {4}} {
			assert.ErrorIs(t, errorOf(strvec.FromOffsets(dev, text, rig.Vector(t, dev, bad...))), device.ErrOutOfRange, "%v", bad)
		}
		assert.ErrorIs(t, errorOf(strvec.FromOffsets(dev, text, rig.Zeros[int](t, dev, 0))), device.ErrLength)
		assert.ErrorIs(t, errorOf(strvec.Lines(dev, nil)), device.ErrArgument)
		assert.ErrorIs(t, errorOf(strvec.FieldsFunc(dev, text, nil)), device.ErrArgument)
		assert.ErrorIs(t, strvec.ArgSort(dev, rig.Zeros[int8](t, dev, 200), column(t, dev, make([]string, 200)...)), device.ErrTooLarge)

		require.NoError(t, closed.Close())
		for bad, want := range map[*strvec.Column]error{nil: device.ErrArgument, new(strvec.Column): device.ErrArgument, closed: device.ErrClosed} {
			assert.ErrorIs(t, errorOf(bad.ToStrings()), want)
			assert.ErrorIs(t, errorOf(strvec.Collect(dev, bad)), want)
			assert.ErrorIs(t, errorOf2(strvec.Encode(dev, bad)), want)
			assert.ErrorIs(t, strvec.ArgSort(dev, rig.Zeros[int](t, dev, bad.Len()), bad), want)
			assert.NoError(t, bad.Close())
		}
	})
}

func TestFieldsKnowsAllWhiteSpace(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		var text []byte
		for r := range unicode.MaxRune + 1 {
			text = append(text, "x"+string(r)...)
		}
		words, err := strvec.Fields(dev, rig.Vector(t, dev, text...))
		require.NoError(t, err)
		got, err := words.ToStrings()
		require.NoError(t, err)
		assert.True(t, slices.Equal(strings.Fields(string(text)), got))
	})
}

// query uses each call that chooses its method from the data.
func query(ex device.Executor, text *device.Vector[byte]) error {
	scope := device.NewScope(ex)
	defer scope.Close()
	words, err := strvec.Fields(scope, text)
	if err != nil {
		return err
	}
	codes, dictionary, err := strvec.Encode(scope, words)
	if err != nil {
		return err
	}
	m, err := hashmap.New[[1]int, int](scope, 4)
	if err != nil {
		return err
	}
	keys := device.Reinterpret[[1]int](codes)
	return errors.Join(errorOf2(algo.Join(scope, words, dictionary)), errorOf2(algo.Join(scope, iter.Counting(1, 9), codes)),
		errorOf2(algo.GroupBy(scope, keys, codes, ops.Plus)), m.Insert(scope, keys, codes))
}

func TestAPrecompiledQueryCompilesNothing(t *testing.T) {
	dev := rig.GPU(t, force.Paths{})
	require.NoError(t, dev.Precompile(func(ex device.Executor) error { return query(ex, rig.Vector(t, ex, []byte("a b")...)) }))

	var log strings.Builder
	device.SetLogger(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	defer device.SetLogger(nil)
	var distinct []byte
	for i := range 400_000 {
		distinct = fmt.Appendf(distinct, "%d ", i)
	}
	rare := append(bytes.Repeat([]byte("a b c "), 200_000), "d e f g"...)
	for _, text := range [][]byte{nil, []byte("x x"), bytes.Repeat([]byte("long"), 9000), distinct, rare} {
		require.NoError(t, query(dev, rig.Vector(t, dev, text...)))
	}
	assert.NotContains(t, log.String(), "a kernel")
}
