// This command is run with and without other.go.
package main

import (
	"embed"
	"fmt"

	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

func main() { fmt.Println(ops.Check(func(a, b int) int { return min(a, b) })) }
