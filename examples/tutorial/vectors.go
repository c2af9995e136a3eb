package main

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
)

func vectors(dev *device.Device) error {
	v, err := device.FromSlice(dev, []int32{3, 1, 4, 1, 5, 9}) // Copies to the device.
	if err != nil {
		return err
	}
	defer v.Close()

	middle := v.Slice(2, 4) // Shares v's memory, as a Go slice would.
	if err := algo.Fill(dev, middle, 0); err != nil {
		return err
	}

	values, err := v.ToSlice() // Copies back.
	if err != nil {
		return err
	}
	fmt.Println(v.Len(), "elements:", values)
	return nil
}
