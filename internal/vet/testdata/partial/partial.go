package partial

import (
	"embed"

	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed partial.go
var source embed.FS

func init() { ops.Register(source) } // Reported: not given the whole package

var _ = iter.Tabulate(1, func(i int) int { return i })
