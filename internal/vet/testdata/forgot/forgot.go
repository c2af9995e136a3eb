package forgot

import (
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func identity[T any](x T) T { return x }

func run[T ops.Number](r iter.Range[T]) {
	_ = iter.Map(r, ops.Negate)
	_ = iter.Map(r, identity)                          // Reported: add to it `//go:embed *.go`
	_ = iter.Tabulate(1, func(i int) int { return i }) // Reported: not part of a registered package
}
