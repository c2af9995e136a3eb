package main

//go:generate go tool warpvec generate

import (
	"hash/crc32"
	"strconv"

	mixer "example.com/Mixer.v1"

	"github.com/warpvec/warpvec/scratch/helper"
	"github.com/warpvec/warpvec/scratch/report"
)

var (
	scale   int
	squares = makeSquares()
)

func makeSquares() (all []int) {
	for i := range 32 {
		all = append(all, i*i)
	}
	return all
}

func main() {
	for _, change := range []int{10, 20} { // The second time, the variables have new values.
		scale, squares[3], mixer.Offset = change, change, change
		report.On("own", func(a, b int) int { return a*scale + squares[b&31] })
		report.On("dependency", func(a, b int) int { return mixer.Mix(a) + b })
	}
	report.On("helper", func(a, b int) int { return helper.Add(a, b) })
	report.On("standard", func(a, b int) int { return int(crc32.ChecksumIEEE([]byte(strconv.Itoa(a)))) })
}
