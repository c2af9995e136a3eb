// Package refused has an operator that a GPU cannot run, for the tutorial to show what vet says.
package refused

import (
	"embed"

	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }
