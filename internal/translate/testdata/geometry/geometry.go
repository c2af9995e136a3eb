// Package geometry is a registered package that operators in another one use.
package geometry

import (
	"embed"
	"math"

	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

const Third = 1.0 / 3

var Unit = 1.0

type Vec[T ops.Number] struct{ X, Y T }

func (v Vec[T]) Dot(w Vec[T]) T { return v.X*w.X + v.Y*w.Y }

func (v *Vec[T]) Scale(k T) *Vec[T] {
	v.X, v.Y = v.X*k, v.Y*k
	return v
}

func (v Vec[T]) Less(w Vec[T]) bool { return v.Dot(v) < w.Dot(w) }

func Norm(v Vec[float64]) float64 { return root(v.Dot(v)) }

func root(x float64) float64 { return math.Sqrt(x) }
