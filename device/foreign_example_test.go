package device_test

import (
	"errors"
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

// negateInLibrary has the form of a call into another CUDA library, which takes a stream and an address. Here a second
// Device plays that library.
func negateInLibrary(stream, address uintptr, n int) error {
	library, err := device.Open("auto")
	if err != nil {
		return err
	}
	defer library.Close()
	s, err := library.WrapStream(stream)
	if err != nil {
		return err
	}
	v, err := device.Wrap[float32](s, address, n)
	if err != nil {
		return err
	}
	return algo.Transform(s, v, v, ops.Negate)
}

// The module's examples/cublas is a whole program with a real library.
func ExampleLend() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	v, _ := device.FromSlice(dev, []float32{1, 2, 3})

	err := device.Lend(dev, func(stream uintptr, addresses []uintptr) error {
		return negateInLibrary(stream, addresses[0], v.Len())
	}, v.ForWriting())
	if errors.Is(err, device.ErrArgument) { // The CPU has nothing to lend to a CUDA library.
		err = algo.Transform(dev, v, v, ops.Negate)
	}
	fmt.Println(err)
	fmt.Println(v.ToSlice())
	// Output:
	// <nil>
	// [-1 -2 -3] <nil>
}

func ExampleWrap() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	// sortTheirs sorts another library's memory, in order with the work on its stream.
	sortTheirs := func(stream, address uintptr, n int) error {
		s, err := dev.WrapStream(stream)
		if err != nil {
			return err
		}
		defer s.Close()
		v, err := device.Wrap[float32](s, address, n)
		if err != nil {
			return err
		}
		defer v.Close() // This frees nothing: the memory is still the library's.
		return algo.Sort(s, v)
	}

	// Here a second Device plays the library.
	library, _ := device.Open("auto")
	defer library.Close()
	theirs, _ := device.FromSlice(library, []float32{3, 1, 2})
	err := device.Lend(library, func(stream uintptr, addresses []uintptr) error {
		return sortTheirs(stream, addresses[0], theirs.Len())
	}, theirs.ForWriting())
	if errors.Is(err, device.ErrArgument) { // The CPU has no CUDA memory to share.
		err = algo.Sort(library, theirs)
	}
	fmt.Println(err)
	fmt.Println(theirs.ToSlice())
	// Output:
	// <nil>
	// [1 2 3] <nil>
}
