package plan

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/backend/cuda/kernels"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

var targets = []Target{
	{nvrtc.Target{Architecture: 75}, 40, 1024, 64 << 10, false},
	{nvrtc.Target{Architecture: 80}, 108, 2048, 163 << 10, false},
	{nvrtc.Target{Architecture: 90}, 132, 2048, 227 << 10, false},
	{nvrtc.Target{Architecture: 86}, 82, 1536, 99 << 10, false},
	{nvrtc.Target{Architecture: 89}, 128, 1536, 99 << 10, false},
	{nvrtc.Target{Architecture: 100}, 148, 2048, 227 << 10, false},
	{nvrtc.Target{Architecture: 120}, 170, 1536, 99 << 10, false},
}

// planned returns a plan for a GPU that need not exist, and the bytes of scratch that it takes.
func planned(t *testing.T, on Target, forced force.Paths, build func(*Plan)) (*Plan, int) {
	t.Helper()
	scratch := 0
	p := New(1<<31, Allocator{Allocate: func(size int) (uint64, error) {
		scratch += size
		return 1 << 40, nil
	}})
	require.NoError(t, p.Build(on, &forced, 1<<30, build))
	return p, scratch
}

func vector[T any](n int) iter.Range[T] {
	return ranges.Store[T](array(reflect.TypeFor[T](), n, 1<<32).Region)
}

func node[T any](r iter.Range[T]) *ranges.Node { return &ranges.Of(r).Node }

func transforming[T, U any](dst iter.Range[U], src iter.Range[T], f func(T) U) func(*Plan) {
	return func(p *Plan) { p.Transform(node(dst), f, node(src)) }
}

func sorting[T any](keys iter.Range[T], form ranges.Form, comparator any) func(*Plan) {
	return func(p *Plan) { p.mergeSort(node(keys), node(keys), ranges.Comparator{Func: comparator, Form: form}) }
}

type (
	rgb  struct{ R, G, B uint8 }
	wide struct{ Words [32]uint64 }
	huge struct{ Words [2048]uint64 }
)

func lessInt32(a, b int32) bool { return a < b }
func lessRGB(a, b rgb) bool     { return a.G < b.G }
func lessWide(a, b wide) bool   { return a.Words[0] < b.Words[0] }
func lessHuge(a, b huge) bool   { return a.Words[0] < b.Words[0] }

func lessQuotient(divisor, a, b int64) bool { return a%divisor/divisor < b%divisor/divisor }

func everyKindOfRange() func(*Plan) {
	const n = 1000
	src := iter.Zip3(iter.Permute(vector[int16](n), iter.Shuffle(n, 1)), iter.Reverse(vector[rgb](n)), vector[int8](n))
	dst := iter.Zip3(iter.MapOutput(vector[int8](n), ops.Negate[int8]), iter.Discard[rgb](n),
		iter.Permute(iter.TabulateOutput(n, func(int, int16) {}), vector[uint8](n)))
	return transforming(dst, src, func(x iter.Triple[int16, rgb, int8]) iter.Triple[int8, rgb, int16] {
		return iter.Triple[int8, rgb, int16]{First: x.Third, Second: x.Second, Third: x.First}
	})
}

// compileCase is a call, with the names of its kernels other than Clear, in alphabetical order. `copying` lists those
// that must use the newest load method that a generation of GPU has. No other may copy asynchronously.
type compileCase struct {
	name             string
	forced           force.Paths
	build            func(*Plan)
	kernels, copying string
}

func transformAndSortCases() []compileCase {
	newest, direct := force.Paths{LoadMethod: force.BulkCopy}, force.Paths{SortByIndex: force.Off}
	const long = 1 << 28
	return []compileCase{
		{"staged transform", newest, transforming(vector[int8](99), vector[int8](99), ops.Negate), "Transform", "Transform"},
		{"vector transform", force.Paths{LoadMethod: force.Loads},
			transforming(vector[float64](99), vector[rgb](99), func(c rgb) float64 { return float64(c.R) }), "Transform", ""},
		{"wide transform", newest,
			transforming(vector[wide](99), vector[wide](99), func(w wide) wide { return w }), "Transform", "Transform"},
		{"nested transform", newest, everyKindOfRange(), "Transform", "Transform"},
		{"bound value", force.Paths{LoadMethod: force.Loads}, // Its operator holds less than a word.
			transforming(vector[int8](99), vector[int8](99), ops.Bind(int8(3), ops.Plus[int8])), "Transform", ""},
		{"for", newest, func(p *Plan) { p.Transform(nil, func(int) {}, node(vector[int](9))) }, "Transform", ""},
		{"long sort", force.Paths{}, sorting(vector[int32](long), ranges.Less, lessInt32),
			"FindPartitions MergeMany SortTiles", "MergeMany SortTiles"},
		{"long packed sort", force.Paths{}, sorting(vector[int8](long), ranges.Less, ops.Less[int8]),
			"FindPartitions MergeMany SortTiles", "MergeMany SortTiles"},
		{"packed sort", force.Paths{}, sorting(vector[int16](1<<20), ranges.Less, ops.Less[int16]),
			"MergeTwo SortTiles", "MergeTwo SortTiles"},
		{"short sort", force.Paths{}, sorting(vector[rgb](1<<17), ranges.Less, lessRGB),
			"MergeTwo SortTiles", "MergeTwo SortTiles"},
		{"heavy comparator", force.Paths{}, sorting(vector[int64](1<<14), ranges.Less, ops.Bind2(int64(7), lessQuotient)),
			"MergeTwo SortTiles", "MergeTwo SortTiles"},
		{"three-way sort", force.Paths{}, sorting(vector[float64](1<<14), ranges.ThreeWay, cmp.Compare[float64]),
			"MergeTwo SortTiles", "MergeTwo SortTiles"},
		{"sort by key", force.Paths{Multiway: true},
			sorting(iter.Zip(iter.Reverse(vector[int32](4000)), iter.Stride(vector[int8](8000), 2)), ranges.LessOnFirst, lessInt32),
			"FindPartitions MergeMany SortTiles", ""},
		{"sort by index", force.Paths{}, sorting(vector[wide](1<<17), ranges.Less, lessWide),
			"MergeTwo MoveRows SortTiles", "MergeTwo"},
		{"wide sort", direct, sorting(vector[wide](999), ranges.Less, lessWide), "MergeTwo SortTiles", "MergeTwo SortTiles"},
		{"long wide sort", direct, sorting(vector[[33]byte](long), ranges.Less, func(a, b [33]byte) bool { return a[9] < b[9] }),
			"FindPartitions MergeMany SortTiles", "MergeMany SortTiles"},
		{"virtual tiles", direct, sorting(vector[huge](999), ranges.Less, lessHuge), "MergeTwo SortTiles", ""},
	}
}

// families lists the compile cases of each family of algorithms.
var families = map[string]func() []compileCase{
	"Copy":             copyCases,
	"Histogram":        histogramCases,
	"KeySort":          keySortCases,
	"Merge":            mergeCases,
	"Pass":             passCases,
	"RadixSort":        radixSortCases,
	"SegmentedSort":    segmentedSortCases,
	"TopK":             topKCases,
	"TransformAndSort": transformAndSortCases,
}

func TestKernelsCompile(t *testing.T) {
	for name, cases := range families {
		t.Run(name, func(t *testing.T) { checkKernels(t, cases()) })
	}
}

// kernelClass matches a class of the headers that has a run function, and so is a kernel.
var kernelClass = regexp.MustCompile(`(?m)^struct (\w+).*\{\n(?:[^}\n].*\n|\n)*?  DEVICE void run\(\)`)

// A template's members are checked only when a launch that uses it is compiled.
func TestEveryTemplateHasACompileCase(t *testing.T) {
	used := map[string]bool{}
	for _, cases := range families {
		for _, call := range cases() {
			p, _ := planned(t, hopper, call.forced, call.build)
			for _, l := range p.launches {
				for _, part := range l.tokens {
					if part.kind() == openToken {
						used[part.name()] = true
					}
				}
			}
		}
	}
	for _, name := range templateNames {
		assert.True(t, used[name], "no case uses the template %s", name)
	}

	var defined []string
	for _, text := range kernels.Headers() {
		for _, match := range kernelClass.FindAllStringSubmatch(text, -1) {
			defined = append(defined, match[1])
			assert.True(t, used[match[1]], "no case launches the kernel %s", match[1])
		}
	}
	assert.Subset(t, defined, []string{"Clear", "Transform", "MergeTwo"}, "the pattern misses kernels")
}

// checkKernels compiles the calls' kernels for every generation of GPU.
func checkKernels(t *testing.T, calls []compileCase) {
	t.Helper()
	t.Parallel()
	compiler := needs.NVRTC(t)
	for _, call := range calls {
		for _, on := range targets {
			if !slices.Contains(compiler.Architectures, on.Architecture) {
				continue
			}
			t.Run(fmt.Sprintf("%s/sm_%d", call.name, on.Architecture), func(t *testing.T) {
				t.Parallel()
				p, _ := planned(t, on, call.forced, call.build)
				names, compiled := map[string]bool{}, map[string]bool{}
				for _, l := range p.launches {
					assert.False(t, l.Grid.Dependent && on.Architecture < 90, "an early start without a wait")
					names[l.template.name()] = true
					if compiled[l.typeName()] {
						continue
					}
					compiled[l.typeName()] = true
					output, err := compiler.Compile(l.Source(), kernels.Headers(), on.Target)
					require.NoError(t, err)
					assert.NotContains(t, string(output.Image), "__cuda_syscall", "the driver reserves gigabytes for such a call")
					checkWait(t, output.PTX, on.Architecture)
					copies := slices.Contains(strings.Fields(call.copying), l.template.name())
					if !strings.HasPrefix(l.template.name(), "Fold") { // Their rows are too short for bulk copies, so they use cp.async on any newer GPU.
						assert.Equal(t, copies && on.Architecture/10 == 8, strings.Contains(output.PTX, "cp.async.cg"), l.template.name())
					}
					assert.Equal(t, copies && on.Architecture >= 90,
						strings.Contains(output.PTX, ".global.mbarrier::complete_tx"), l.template.name())
				}
				delete(names, "Clear")
				assert.Equal(t, strings.Fields(call.kernels), slices.Sorted(maps.Keys(names)))
			})
		}
	}
}

// globalAccess matches whatever may touch global memory. A load or store with no state space is generic, and so counts.
var globalAccess = regexp.MustCompile(`(?m)^\s*(@\S+\s+)?((ld|st)(\.volatile|\.(relaxed|acquire|release)\.gpu)?\.(global|[busfv]\d)|atom\.|red\.|cp\.async)`)

// checkWait checks that a kernel waits for its predecessor from sm_90, and touches no global memory before that.
func checkWait(t *testing.T, ptx string, architecture int) {
	t.Helper()
	assert.NotContains(t, ptx, "ld.global.nc", "such a load may move above the wait")
	assert.NotContains(t, ptx, "trap;")
	_, body, found := strings.Cut(ptx, ".entry")
	require.True(t, found)
	before, after, waits := strings.Cut(body, "griddepcontrol.wait")
	require.Equal(t, architecture >= 90, waits)
	if waits {
		assert.NotRegexp(t, globalAccess, before)
		assert.NotContains(t, before, "bra", "the wait must be unconditional")
		assert.Equal(t, strings.Contains(after, ".global"), globalAccess.MatchString(after), "the pattern misses accesses")
	}
}
