package main

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func cost(line iter.Pair[int, int]) int { return line.First * line.Second }

func reduce(dev *device.Device) error {
	prices, err := device.FromSlice(dev, []int{250, 1200, 80, 499})
	if err != nil {
		return err
	}
	defer prices.Close()
	quantities, err := device.FromSlice(dev, []int{4, 1, 10, 3})
	if err != nil {
		return err
	}
	defer quantities.Close()
	costs := iter.Map(iter.Zip(prices, quantities), cost)

	total, err := algo.Reduce(dev, costs, 0, ops.Plus)
	if err != nil {
		return err
	}
	dearest, err := algo.ArgMax(dev, costs, ops.Less)
	if err != nil {
		return err
	}
	large, err := algo.Count(dev, costs, func(c int) bool { return c >= 1000 })
	if err != nil {
		return err
	}
	fmt.Println("total:", total)
	fmt.Println("index of the dearest line:", dearest)
	fmt.Println("lines of 1000 or more:", large)
	return nil
}
