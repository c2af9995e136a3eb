package refused

import (
	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
)

func scale(dev *device.Device, v *device.Vector[int], factors []int) error {
	return algo.Transform(dev, v, v, func(x int) int { return factors[x%4] * x })
}
