// This command cannot embed the vendor directory, which is not below its own.
package main

import (
	mixer "example.com/Mixer.v1"
	"example.com/Mixer.v1/fast"

	"github.com/warpvec/warpvec/scratch/report"
)

func main() {
	count := mixer.Mix(2)
	report.On("dependency", func(a, b int) int { return mixer.Mix(a) + count })
	report.On("fast", func(a, b int) int { return fast.Twice(a) })
}
