// This command captures range variables. Its source is valid in Go 1.21, and so does not show which version it is in.
package main

import (
	"embed"
	"fmt"
	"log"
	"strings"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

type line struct{ slope, offset float64 }

var global = line{3, 4}

func double(a int) int { return 2 * a }

func operators(narrow int32) (all []func(a, b int) int) {
	for _, x := range []int{7} {
		all = append(all, func(a, b int) int { return a + x })
		_ = ops.Bind(1, func(a, b int) int { return a + x }) // For vet.
	}
	for i := range []int{7} {
		all = append(all, func(a, b int) int { return a + i })
	}
	for _, x := range []int{5 << 20} { // An address in the program's code.
		all = append(all, func(a, b int) int { return a + x })
	}
	for _, x := range []uint64{1 << 40} {
		all = append(all, func(a, b int) int { return a + int(x) })
	}
	for _, x := range []float64{-0.5} {
		all = append(all, func(a, b int) int { return a + int(4*x) })
	}
	for _, x := range []int16{256} {
		all = append(all, func(a, b int) int { return a + int(narrow) + int(x) })
	}
	for _, x := range []line{{1, 2}} {
		all = append(all, func(a, b int) int { return a + int(x.offset) })
	}
	for _, x := range []*line{{1, 2}} {
		all = append(all, func(a, b int) int { return a + int(x.offset) })
	}
	for _, x := range []*line{&global} {
		all = append(all, func(a, b int) int { return a + int(x.offset) })
	}
	for _, x := range []func(int) int{ops.Bind(5, ops.Plus[int])} {
		all = append(all, func(a, b int) int { return x(double(a)) })
	}
	return all
}

func main() {
	var accepted []trial.Case
	all := operators(9)
	for i, f := range all {
		if err := ops.Check(f); err == nil {
			accepted = append(accepted, trial.Of(fmt.Sprint("operator ", i), f))
		} else if !strings.Contains(err.Error(), "Go 1.21 or older") {
			log.Fatal(err)
		}
	}
	outcomes, err := trial.OnHost(accepted)
	for i := 0; err == nil && i < len(accepted); i++ {
		err = accepted[i].Compare(outcomes[i])
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(accepted), "agree and", len(all)-len(accepted), "are refused")
}
