package plan

import (
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

func merging[T any](a, b iter.Range[T], form ranges.Form, less any) func(*Plan) {
	return func(p *Plan) {
		p.Merge(node(vector[T](a.Len()+b.Len())), node(a), node(b), ranges.Comparator{Func: less, Form: form})
	}
}

func intersecting[T any](set iter.Range[T], less func(a, b T) bool) func(*Plan) {
	return func(p *Plan) {
		p.SetOperation(node(set), node(set), node(set), ranges.Comparator{Func: less}, ranges.Keep{Pairs: true})
	}
}

func sortingSegments[T any](keys iter.Range[T], form ranges.Form, less any) func(*Plan) {
	return func(p *Plan) {
		p.SegmentedSort(node(keys), node(vector[int32](99)), ranges.Comparator{Func: less, Form: form})
	}
}

func mergeCases() []compileCase {
	const long = 1 << 27
	pairs := iter.Zip(iter.Reverse(vector[int32](99)), vector[rgb](99))
	return []compileCase{
		{"long", force.Paths{}, merging(vector[int32](long), vector[int32](long), ranges.Less, lessInt32),
			"Merge PartitionMerge", "Merge"},
		{"by key", force.Paths{}, merging(pairs, vector[iter.Pair[int32, rgb]](9), ranges.LessOnFirst, lessInt32),
			"Merge", ""},
		{"sets", force.Paths{}, intersecting(vector[int32](999), lessInt32), "PartitionSets SetOperation", "SetOperation"},
		{"wide sets", force.Paths{}, intersecting(vector[huge](999), lessHuge), "PartitionSets SetOperation", ""},
		{"bounds", force.Paths{}, func(p *Plan) {
			p.Bounds(node(vector[int32](long)), node(vector[rgb](long)), node(vector[rgb](long)), ranges.Comparator{Func: lessRGB}, true)
		}, "Bounds BuildSearchTree", ""},
	}
}

func segmentedSortCases() []compileCase {
	const two = "MergeSegments SortSegmentTiles"
	return []compileCase{
		{"short", force.Paths{}, sortingSegments(vector[rgb](1<<16), ranges.Less, lessRGB), "MapSegments " + two, two},
		{"prepartitioned", force.Paths{Multiway: true}, sortingSegments(vector[float32](1<<16), ranges.Less, nil),
			"MapSegments MergeSegments PartitionSegments SortSegmentTiles", two},
		{"virtual tiles", force.Paths{SortByIndex: force.Off}, sortingSegments(vector[huge](999), ranges.Less, lessHuge),
			"MapSegments " + two, ""},
	}
}
