package main

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

func group(dev *device.Device) error {
	shops, err := device.FromSlice(dev, []int32{7, 2, 7, 5, 2, 7})
	if err != nil {
		return err
	}
	defer shops.Close()
	sales, err := device.FromSlice(dev, []int{10, 20, 30, 40, 50, 60})
	if err != nil {
		return err
	}
	defer sales.Close()

	// Afterwards shops is [2 2 5 7 7 7], and sales is [20 50 40 10 30 60].
	if err := algo.SortByKey(dev, shops, sales); err != nil {
		return err
	}

	// The destinations come first. Here they are the sources, so it works in place.
	n, err := algo.ReduceByKey(dev, shops, sales, shops, sales, ops.Equal, ops.Plus)
	if err != nil {
		return err
	}

	keys, err := shops.Slice(0, n).ToSlice()
	if err != nil {
		return err
	}
	sums, err := sales.Slice(0, n).ToSlice()
	if err != nil {
		return err
	}
	for i := range n {
		fmt.Println("shop", keys[i], "sold", sums[i])
	}
	return nil
}
