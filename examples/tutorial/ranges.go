package main

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
)

func square(x int) int { return x * x }

func ranges(dev *device.Device) error {
	numbers := iter.Counting(1, 8)       // 1, 2, ..., 8
	squares := iter.Map(numbers, square) // 1, 4, ..., 64
	falling := iter.Reverse(squares)     // Nothing has been computed yet.

	v, err := device.New[int](dev, falling.Len())
	if err != nil {
		return err
	}
	defer v.Close()
	if err := algo.Copy(dev, v, falling); err != nil { // One kernel does it all.
		return err
	}

	values, err := v.ToSlice()
	if err != nil {
		return err
	}
	fmt.Println(values)
	return nil
}
