package main

import (
	"embed"
	"log"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
	traps "github.com/warpvec/warpvec/scratch"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

type meters int

func (m meters) plus(k int) meters { return m + meters(k) }

func main() {
	literal := func(m meters, k int) meters { return m.plus(k) * 2 }
	if err := traps.Run(traps.Trap{Case: trial.Of("main", meters.plus)}, traps.Trap{Case: trial.Of("main literal", literal)}); err != nil {
		log.Fatal(err)
	}
}
