// Package partial registers only one of its files.
package partial

import (
	"embed"

	"github.com/warpvec/warpvec/ops"
)

//go:embed partial.go
var source embed.FS

func init() { ops.Register(source) }

func Least(a, b int) int { return min(a, b) }
