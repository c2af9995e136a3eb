// Package lib is registered, and has a path that the linker escapes.
package lib

import (
	"embed"

	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

func Offset(k int) func(a, b int) int { return func(a, b int) int { return a + b + k } }

func Average(a, b int) int { return (a + b) / 2 }
