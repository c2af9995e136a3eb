// Package hiding has a len of its own.
package hiding

import (
	"embed"

	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

func len(x float32) float32 { return x / 2 }

func Operator() func(x, y float64) float64 {
	k := len(3)
	return func(x, y float64) float64 { return x*float64(k) + y }
}
