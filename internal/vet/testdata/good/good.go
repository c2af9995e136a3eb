package good

import (
	"embed"
	"image"
	"math"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/vet/testdata/helper"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

type scale struct{ k int }

func (s *scale) apply(x int) int { return s.k * x }

func twice[T ops.Number](r iter.Range[T]) iter.Range[T] {
	return iter.Map(r, func(x T) T { return 2 * x })
}

func normalize(dev *device.Device, v *device.Vector[float32]) {
	sum, _ := algo.Reduce(dev, v, 0, ops.Plus)
	_ = algo.Transform(dev, v, v, func(x float32) float32 { return x / sum })
}

func run(dev *device.Device, v *device.Vector[int], points iter.Range[image.Point], f func(int) int, k int) {
	span := v.Span()
	bump := func(p *int) { *p++ }
	_ = algo.Transform(dev, v, v, func(x int) int { bump(&x); return f(helper.Square(x)) + k + span.At(0) })
	_ = algo.Transform(dev, v, points, func(p image.Point) int { return p.X })
	_ = algo.Transform(dev, v, iter.Map(v, span.At), (&scale{2}).apply)
	_ = algo.MergeSort(dev, v, ops.Less)
	_ = iter.Tabulate(1, ops.Bind(span, ops.Bind2(f, func(f func(int) int, s device.Span[int], i int) int { return f(s.At(i)) })))
	_ = iter.Map(iter.Counting(0.0, 1), math.Sqrt)
	_ = iter.Map(iter.Constant(ops.Int128{}, 1), ops.Int128.Neg)
}
