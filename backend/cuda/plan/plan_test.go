package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

var hopper = targets[2]

func TestScratchIsOneCopyAndATwentieth(t *testing.T) {
	for _, n := range []int{1 << 14, 1<<16 + 1, 1<<22 + 1, 1 << 26} {
		for _, sort := range []struct {
			size   int
			forced force.Paths
			build  func(*Plan)
		}{
			{1, force.Paths{}, sorting(vector[int8](n), ranges.Less, ops.Less[int8])},
			{3, force.Paths{}, sorting(vector[rgb](n), ranges.Less, lessRGB)},
			{4, force.Paths{}, sorting(iter.Reverse(vector[int32](n)), ranges.Less, lessInt32)},
			{12, force.Paths{}, sorting(iter.Zip(vector[int32](n), vector[int64](n)), ranges.LessOnFirst, lessInt32)},
			{96, force.Paths{}, sorting(vector[[12]int](n), ranges.Less, func(a, b [12]int) bool { return a[0] < b[0] })},
			{16 << 10, force.Paths{SortByIndex: force.Off}, sorting(vector[huge](n), ranges.Less, lessHuge)},
		} {
			_, scratch := planned(t, hopper, sort.forced, sort.build)
			assert.InDelta(t, 1.025, float64(scratch)/float64(n*sort.size), 0.025001, "%d elements of %d bytes", n, sort.size)
		}
	}
}

func TestValuesDoNotChangeTheKernel(t *testing.T) {
	source := func(lo, hi int, factor float32) string {
		v := iter.Slice(vector[float32](1<<20), lo, hi)
		p, _ := planned(t, hopper, force.Paths{}, transforming(v, v, ops.Bind(factor, ops.Multiplies[float32])))
		return p.launches[0].Source()
	}
	assert.Equal(t, source(0, 1<<20, 2), source(3, 77, 5))
}

func TestDependentLaunchCanBeTurnedOff(t *testing.T) {
	for _, build := range []func(*Plan){
		transforming(vector[int32](99), vector[int32](99), ops.Negate),
		sorting(vector[int32](1<<18), ranges.Less, lessInt32),
		sorting(vector[wide](1<<12), ranges.Less, lessWide),
	} {
		for setting, want := range map[force.Switch]bool{0: true, force.Off: false} {
			p, _ := planned(t, hopper, force.Paths{DependentLaunch: setting}, build)
			assert.NotEmpty(t, p.launches)
			for _, l := range p.launches {
				assert.Equal(t, want, l.Grid.Dependent, l.template.name())
			}
		}
	}
}

func TestTilesLeaveRoomForSeveralBlocks(t *testing.T) {
	const n = 1 << 28
	for _, on := range targets {
		for name, build := range map[string]func(*Plan){
			"sort int8":  sorting(vector[int8](n), ranges.Less, ops.Less[int8]),
			"sort int32": sorting(vector[int32](n), ranges.Less, lessInt32),
			"sort int64": sorting(vector[int64](n), ranges.Less, ops.Less[int64]),
			"scan": func(p *Plan) {
				p.Scan(node(vector[int32](n)), node(vector[int32](n)), Flagging{}, Fold{Operator: ops.Plus[int32]})
			},
		} {
			p, _ := planned(t, on, force.Paths{}, build)
			for _, l := range p.launches {
				resident := min(on.ResidentThreads/l.Grid.Threads, 3)
				assert.LessOrEqual(t, l.Grid.SharedBytes+usualStaticBytes, on.sharedEach(resident),
					"%s of %s on sm_%d", l.template.name(), name, on.Architecture)
			}
		}
	}
}

func TestShortenedTilesKeepAnOddStride(t *testing.T) {
	for _, on := range targets {
		p := Plan{target: on}
		for size, items := range map[int][]int{1: {12, 20, 36, 60}, 2: {10, 34, 46, 78}, 4: {9, 33, 41}} {
			for _, tuned := range items {
				fitted := p.fit(tile(256, tuned, 5), force.Tile{}, size)
				assert.Equal(t, 4, fitted.items*size%8, "%d items of %d bytes on sm_%d", tuned, size, on.Architecture)
			}
		}
	}
}

func TestPTXForLaterGPUsHasNoBulkCopy(t *testing.T) {
	p := Plan{target: Target{Target: nvrtc.Target{Architecture: 90, Portable: true}}}
	assert.Equal(t, force.AsyncCopy, p.loadMethod(force.BulkCopy))
}

func warmTransform() func() error {
	v := vector[float32](1 << 20)
	build := transforming(v, v, ops.Negate[float32])
	p := New(1<<31, Allocator{})
	return func() error { return p.Build(hopper, &force.Paths{}, 1<<30, build) }
}

func TestAWarmTransformIsPlannedWithoutAllocating(t *testing.T) {
	build := warmTransform()
	require.NoError(t, build())
	assert.Zero(t, testing.AllocsPerRun(100, func() { _ = build() }))
}

func BenchmarkBuildTransform(b *testing.B) {
	build := warmTransform()
	require.NoError(b, build())
	for b.Loop() {
		_ = build()
	}
}
