package refused

import (
	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
)

var factor = 3

func scale(dev *device.Device, v *device.Vector[int]) error {
	return algo.Transform(dev, v, v, func(x int) int { return factor * x })
}
