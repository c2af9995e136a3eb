package device_test

import (
	"fmt"
	"log"

	"github.com/warpvec/warpvec/device"
)

func Example() {
	dev, err := device.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	v, _ := device.FromSlice(dev, []float32{1, 2, 3})
	defer v.Close()
	fmt.Println(v.ToSlice())
	// Output: [1 2 3] <nil>
}

func ExampleNew() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	type particle struct{ X, Y float32 }
	v, _ := device.New[particle](dev, 2)
	_ = v.Set(1, particle{3, 4})
	fmt.Println(v.ToSlice())
	// Output: [{0 0} {3 4}] <nil>
}

func ExampleVector_Slice() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 2, 3, 4})
	_ = v.Slice(1, 3).CopyFrom([]int{20, 30})
	fmt.Println(v.ToSlice())
	// Output: [1 20 30 4] <nil>
}

func ExampleVector_Append() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1})
	_ = v.Append(2, 3)
	_ = v.Resize(4)
	fmt.Println(v.ToSlice())
	// Output: [1 2 3 0] <nil>
}

func ExampleVector_Values() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 2})
	for x, err := range v.Values() {
		if err != nil {
			fmt.Println(err)
		}
		fmt.Println(x)
	}
	// Output:
	// 1
	// 2
}
