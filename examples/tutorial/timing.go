package main

import (
	"fmt"
	"time"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
)

func scramble(x uint32) uint32 { return x*2654435761 ^ x>>15 }

func timing(dev *device.Device) error {
	input := make([]uint32, 1<<22)
	for i := range input {
		input[i] = uint32(i)
	}
	output := make([]uint32, len(input))
	v, err := device.New[uint32](dev, len(input))
	if err != nil {
		return err
	}
	defer v.Close()

	for _, round := range []string{"first", "second"} {
		start := time.Now()
		if err := v.CopyFrom(input); err != nil {
			return err
		}
		uploaded := time.Now()
		if err := algo.Transform(dev, v, v, scramble); err != nil {
			return err
		}
		if err := algo.Sort(dev, v); err != nil {
			return err
		}
		if err := dev.Sync(); err != nil { // Without this, a GPU may have barely begun.
			return err
		}
		computed := time.Now()
		if err := v.CopyTo(output); err != nil {
			return err
		}
		fmt.Printf("%s round: computing took %v, and %v with transfers\n",
			round, computed.Sub(uploaded), time.Since(start))
	}
	return nil
}
