package helper

import (
	"embed"

	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

func Square(x int) int { return x * x }

func LooksUp(x int) int { return map[int]int{1: 2}[x] }
