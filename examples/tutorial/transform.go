package main

import (
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
)

func fahrenheit(celsius float32) float32 { return celsius*9/5 + 32 }

func transform(dev *device.Device) error {
	readings, err := device.FromSlice(dev, []float32{-40, 0, 20, 100})
	if err != nil {
		return err
	}
	defer readings.Close()
	converted, err := device.New[float32](dev, readings.Len())
	if err != nil {
		return err
	}
	defer converted.Close()

	// converted[i] = fahrenheit(readings[i]), for every i at once.
	if err := algo.Transform(dev, converted, readings, fahrenheit); err != nil {
		return err
	}

	// An operator may be a closure, and a Transform may work in place.
	limit := float32(150)
	clip := func(x float32) float32 { return min(x, limit) }
	if err := algo.Transform(dev, converted, converted, clip); err != nil {
		return err
	}

	values, err := converted.ToSlice()
	if err != nil {
		return err
	}
	fmt.Println(values)
	return nil
}
