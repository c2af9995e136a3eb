// Package lined has a literal that claims to be on the line of another.
package lined

import (
	"embed"

	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

func Honest() func(a, b int) int {
	return func(a, b int) int { return a + b }
}
