package algo_test

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
)

// The three highest scores, and where they are. Of equal ones, the earlier comes first.
func ExampleTopK() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	type placed = iter.Pair[float32, int]
	scores, _ := device.FromSlice(dev, []float32{0.5, 0.9, 0.1, 0.7, 0.9, 0.7})
	best, _ := device.New[placed](dev, 3)
	higher := func(a, b placed) bool { return a.First > b.First }
	_ = algo.TopK(dev, best, iter.Zip(scores, iter.Counting(0, scores.Len())), higher)
	fmt.Println(best.ToSlice())
	// Output: [{0.9 1} {0.9 4} {0.7 3}] <nil>
}
