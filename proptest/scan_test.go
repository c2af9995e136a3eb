package proptest

import (
	"github.com/warpvec/warpvec/algo"
)

// scanModel scans each run of src. It is exclusive if init is not nil.
func scanModel[T any](dst, src modelled[T], runs [][2]int, init *T, op func(a, b T) T) func() {
	values := src.all()
	return func() {
		for _, run := range runs {
			var sum T
			for i := run[0]; i < run[1]; i++ {
				switch {
				case i == run[0] && init != nil:
					sum = *init
				case i == run[0]:
					sum = values[i]
				case init != nil:
					sum = op(sum, values[i-1])
				default:
					sum = op(sum, values[i])
				}
				dst.set(i, sum)
			}
		}
	}
}

func segmentsOf(offsets []int32) (segments [][2]int) {
	for i := range len(offsets) - 1 {
		segments = append(segments, [2]int{int(offsets[i]), int(offsets[i+1])})
	}
	return segments
}

func scanChecks[T comparable]() map[string]passCheck[T] {
	return map[string]passCheck[T]{
		"InclusiveScan": func(p pass[T]) error {
			dst, src := p.both()
			return p.compare(algo.InclusiveScan(p.dev, dst.Range, src.Range, p.op),
				scanModel(dst, src, [][2]int{{0, p.Length}}, nil, p.op))
		},
		"ExclusiveScan": func(p pass[T]) error {
			dst, src := p.both()
			init := p.anyValue()
			return p.compare(algo.ExclusiveScan(p.dev, dst.Range, src.Range, init, p.op),
				scanModel(dst, src, [][2]int{{0, p.Length}}, &init, p.op))
		},
		"SegmentedInclusiveScan": func(p pass[T]) error {
			dst, src := p.both()
			offsets, bounds := upload(p.testbed, unevenOffsets(p.Seed, p.Length))
			return p.compare(algo.SegmentedInclusiveScan(p.dev, dst.Range, src.Range, offsets, p.op),
				scanModel(dst, src, segmentsOf(bounds), nil, p.op))
		},
		"SegmentedExclusiveScan": func(p pass[T]) error {
			dst, src := p.both()
			offsets, bounds := upload(p.testbed, unevenOffsets(p.Seed, p.Length))
			init := p.anyValue()
			return p.compare(algo.SegmentedExclusiveScan(p.dev, dst.Range, src.Range, offsets, init, p.op),
				scanModel(dst, src, segmentsOf(bounds), &init, p.op))
		},
		"InclusiveScanByKey": func(p pass[T]) error {
			dst, keys, src := p.destination(), p.source(), p.source()
			return p.compare(algo.InclusiveScanByKey(p.dev, dst.Range, keys.Range, src.Range, p.equal, p.op),
				scanModel(dst, src, runs(keys.all(), p.equal), nil, p.op))
		},
		"ExclusiveScanByKey": func(p pass[T]) error {
			dst, src := p.both()
			keys, model := vector(p.testbed, byteOperators.less)
			init := p.anyValue()
			return p.compare(algo.ExclusiveScanByKey(p.dev, dst.Range, keys, src.Range, init, byteOperators.equal, p.op),
				scanModel(dst, src, runs(model, byteOperators.equal), &init, p.op))
		},
	}
}
