package main

import (
	"errors"
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

func share(people int) int { return 120 / people }

func failures(dev *device.Device) error {
	v, err := device.FromSlice(dev, []int{4, 0, 6})
	if err != nil {
		return err
	}
	defer v.Close()

	// A call with bad arguments is refused at once, and changes nothing.
	err = algo.Transform(dev, v.Slice(0, 2), v, share)
	fmt.Println("refused for its lengths:", errors.Is(err, device.ErrLength))

	// This call divides by zero, but a GPU finds that out after the call has returned.
	err = algo.Transform(dev, v, v, share)
	if err == nil {
		err = dev.Sync()
	}
	fmt.Println("the operator panicked:", errors.Is(err, ops.ErrPanic))

	_, err = v.ToSlice()
	fmt.Println("reading its output fails too:", errors.Is(err, ops.ErrPanic))

	// Overwriting the output clears the failure.
	if err := algo.Fill(dev, v, 1); err != nil {
		return err
	}
	values, err := v.ToSlice()
	if err != nil {
		return err
	}
	fmt.Println("after Fill:", values)
	return nil
}
