package ops_test

import (
	"embed"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func ExampleRegister() {
	// Usually in func init, with source declared as:
	//
	//	//go:embed *.go
	//	var source embed.FS
	ops.Register(source)

	fmt.Println(ops.Check(func(x float32) float32 { return 2*x*x + 1 }))
	// Output: <nil>
}

func ExampleCheck() {
	limit := 10
	fmt.Println(ops.Check(func(x int) bool { return x < limit }))

	seen := map[int]bool{}
	err := ops.Check(func(x int) bool { return seen[x] })
	fmt.Println(errors.Is(err, ops.ErrUntranslatable))
	// Output:
	// <nil>
	// true
}

func ExampleCUDA() {
	text, err := ops.CUDA(func(x, y float32) float32 { return x*y + 1 })
	if err != nil {
		panic(err)
	}
	for line := range strings.Lines(text) {
		if strings.Contains(line, "x_ *") {
			fmt.Println(strings.TrimSpace(line))
		}
	}
	// Output: return (x_ * y_) + 1.0f;
}

func ExampleBind() {
	for limit := 1; limit <= 2; limit++ { // A closure could not capture this variable.
		below := ops.Bind(limit, func(limit, x int) bool { return x < limit })
		fmt.Println(below(1), ops.Check(below))
	}
	// Output:
	// false <nil>
	// true <nil>
}

func ExampleBind2() {
	closer := ops.Bind2(5.0, func(target, a, b float64) bool { return math.Abs(a-target) < math.Abs(b-target) })
	fmt.Println(closer(4, 7))
	// Output: true
}

func ExampleBind3() {
	weighted := ops.Bind3([3]int{1, 10, 100}, func(w [3]int, a, b, c int) int { return w[0]*a + w[1]*b + w[2]*c })
	fmt.Println(weighted(1, 2, 3))
	// Output: 321
}

func ExampleRandom() {
	random := ops.Random{Seed: 42}
	inside := 0
	for i := range 100_000 { // These could run in any order, on any device.
		if x, y := random.Float64(2*i), random.Float64(2*i+1); x*x+y*y < 1 {
			inside++
		}
	}
	fmt.Printf("%.1f\n", 4*float64(inside)/100_000)
	// Output: 3.1
}

func ExampleRandom_Uint64() {
	fmt.Printf("%#x\n", ops.Random{}.Uint64(0))
	// Output: 0xe169c58d6627e8d5
}

func ExampleRandom_Float64() {
	fmt.Printf("%.4f\n", ops.Random{}.Float64(0))
	// Output: 0.8805
}

func ExampleRandom_Float32() {
	fmt.Printf("%.4f\n", ops.Random{}.Float32(0))
	// Output: 0.8805
}

func ExampleRandom_IntN() {
	fmt.Println(ops.Random{}.IntN(0, 100))
	// Output: 88
}

func ExampleRandom_Normal32x4() {
	fmt.Printf("%.4f\n", ops.Random{Seed: 1}.Normal32x4(0))
	// Output: [0.3001 -0.3640 -0.7086 -0.4234]
}
