package device_test

import (
	"errors"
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

func ExampleOpen() {
	dev, err := device.Open("cuda")
	if errors.Is(err, device.ErrUnavailable) { // err says what to install.
		dev, err = device.Open("cpu")
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dev.Close())
	// Output: <nil>
}

func ExampleVector_Clone() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []int{1, 2})
	clone, _ := v.Clone()
	_ = v.Set(0, 10)
	fmt.Println(clone.Get(0))
	// Output: 1 <nil>
}

func ExampleVector_CopyTo() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.NewUninitialized[int](dev, 3)
	_ = v.CopyFrom([]int{1, 2, 3})
	buffer := make([]int, 2)
	fmt.Println(v.Slice(1, 3).CopyTo(buffer), buffer)
	// Output: <nil> [2 3]
}

func ExampleVector_Close() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.New[int](dev, 3)
	slice := v.Slice(0, 1)
	_ = v.Close()
	_, err := slice.Get(0)
	fmt.Println(errors.Is(err, device.ErrClosed))
	// Output: true
}

func ExampleFromSlice() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	samples := []int16{3, 1, 2}
	v, _ := device.FromSlice(dev, samples)
	samples[0] = 99 // The vector has its own copy.
	fmt.Println(v.ToSlice())
	// Output: [3 1 2] <nil>
}

func ExampleNewUninitialized() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.NewUninitialized[int](dev, 3)
	_ = v.CopyFrom([]int{7, 8, 9})
	fmt.Println(v.ToSlice())
	// Output: [7 8 9] <nil>
}

func ExampleUpload() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	host, _ := device.NewPinned[byte](dev, 2)
	v, _ := device.New[byte](dev, 2)
	elements, _ := host.Elements()
	copy(elements, "Go")
	_ = device.Upload(dev, v, host)
	fmt.Println(v.ToSlice())
	// Output: [71 111] <nil>
}

func ExampleDownload() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	v, _ := device.FromSlice(dev, []float32{0.5, 2})
	host, _ := device.NewPinned[float32](dev, v.Len())
	_ = device.Download(dev, host, v)
	fmt.Println(host.Elements()) // It waits for the copy.
	// Output: [0.5 2] <nil>
}
