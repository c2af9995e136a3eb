package source_test

import (
	"embed"
	"io/fs"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/translate"
	"github.com/warpvec/warpvec/internal/translate/source"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var files embed.FS

// watched counts how often this package's source is opened.
type watched struct {
	embedded embed.FS
	opened   atomic.Int64
}

func (w *watched) Open(name string) (fs.File, error) {
	w.opened.Add(1)
	return w.embedded.Open(name)
}

var ownSource = &watched{embedded: files}

func init() { source.RegisterCaller(ownSource, 0) }

func double(x int) int                         { return 2 * x }
func add[T ~int](k, x T) T                     { return k + x }
func apply(f func(int) int, x int) int         { return f(x) }
func ignore[P any](_ P, x int) int             { return x }
func lookUp[T ~int](s device.Span[T], i int) T { return s.At(i) }
func addInGenericCode[T ~int](k T) func(T) T   { return ops.Bind(k, add[T]) }

type line struct{ slope, offset int }

func (l line) at(x int) int { return l.slope*x + l.offset }

type model struct {
	line line
	then func(int) int
}

// inlines reports whether this test was built with the compiler's usual inlining.
func inlines() bool {
	info, _ := debug.ReadBuildInfo()
	return !slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "-gcflags" })
}

// This is the package's only test, since the first to need the source would hide that need in the others.
func TestOnlyOperatorsThatMayHoldASpanAreParsed(t *testing.T) {
	dev := rig.CPU(t)
	v, err := device.New[int](dev, 4)
	require.NoError(t, err)
	span := v.Span() // That a Span exists must make no difference.

	spanless := map[string]func(int) int{
		"a function":                   double,
		"an instance":                  ops.Bind(1, add[int]),
		"a literal":                    func(x int) int { return x + 1 },
		"a method expression":          ops.Bind(line{2, 3}, line.at),
		"a bound literal":              ops.Bind(1, func(k, x int) int { return k * x }),
		"a bound operator":             ops.Bind(ops.Bind(double, apply), apply),
		"an operator in a struct":      ops.Bind(model{line{2, 3}, double}, ignore),
		"an operator behind a pointer": ops.Bind(&model{line{2, 3}, double}, ignore),
		"a nil operator":               ops.Bind(model{}, ignore),
		"what no GPU can hold":         ops.Bind(map[string]int{}, ignore),
	}
	if inlines() {
		spanless["a generic function in generic code"] = addInGenericCode(1)
	}
	before := ownSource.opened.Load()
	for name, f := range spanless {
		require.NoError(t, algo.Transform(dev, v, v, f), name)
		require.NoError(t, dev.Sync(), name)
		require.Equal(t, before, ownSource.opened.Load(), "files were opened for %s", name)
		assert.Zero(t, testing.AllocsPerRun(10, func() { translate.Spans(f) }), name)
	}

	translate.Spans(ops.Bind(span, lookUp))
	assert.Positive(t, ownSource.opened.Load(), "the count does show when files are opened")
}

func BenchmarkSpans(b *testing.B) {
	k := b.N
	for name, f := range map[string]any{
		"function": double, "bound": ops.Bind(1, add[int]), "closure": func(x int) int { return k * x },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				translate.Spans(f)
			}
		})
	}
}
