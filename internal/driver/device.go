package driver

import (
	"bytes"
	"fmt"
	"unsafe"
)

var (
	cuDeviceGetCount     = declare("cuDeviceGetCount")
	cuDeviceGet          = declare("cuDeviceGet")
	cuDeviceGetName      = declare("cuDeviceGetName")
	cuDeviceGetAttribute = declare("cuDeviceGetAttribute")
	cuDeviceTotalMem     = declare("cuDeviceTotalMem")
)

// Device describes a GPU.
type Device struct {
	Name              string
	Architecture      int // 90 for sm_90.
	Multiprocessors   int
	ResidentThreads   int  // The most threads that one multiprocessor can hold.
	SharedMemoryLimit int  // The most bytes of shared memory for one block.
	Memory            int  // In bytes.
	HasPools          bool // Whether it supports stream-ordered memory pools.

	ordinal int
	id      int32
}

// Count returns the number of GPUs.
func Count() (int, error) {
	if _, err := Load(); err != nil {
		return 0, err
	}
	var count int32
	err := cuDeviceGetCount.call(uintptr(unsafe.Pointer(&count)))
	return int(count), err
}

// Describe returns the properties of the GPU with this ordinal, without the cost of creating a context.
func Describe(ordinal int) (d Device, err error) {
	count, err := Count()
	if err != nil {
		return d, err
	}
	if ordinal >= count {
		return d, fmt.Errorf("there is no GPU number %d: the driver sees %d", ordinal, count)
	}

	d.ordinal = ordinal
	if err := cuDeviceGet.call(uintptr(unsafe.Pointer(&d.id)), uintptr(ordinal)); err != nil {
		return d, err
	}
	var name [256]byte
	if err := cuDeviceGetName.call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), uintptr(d.id)); err != nil {
		return d, err
	}
	d.Name = string(name[:bytes.IndexByte(name[:], 0)])
	if err := cuDeviceTotalMem.call(uintptr(unsafe.Pointer(&d.Memory)), uintptr(d.id)); err != nil {
		return d, err
	}
	err = d.readAttributes()
	return d, err
}

// Values of CUdevice_attribute.
const (
	multiprocessorCount         = 16
	maxThreadsPerMultiprocessor = 39
	capabilityMajor             = 75
	capabilityMinor             = 76
	maxSharedPerBlockOptIn      = 97
	poolsSupported              = 115
)

// readAttributes sets the fields that are attributes of the device. It reads no more after the first error.
func (d *Device) readAttributes() (err error) {
	attribute := func(id uintptr) int {
		var value int32
		if err == nil {
			err = cuDeviceGetAttribute.call(uintptr(unsafe.Pointer(&value)), id, uintptr(d.id))
		}
		return int(value)
	}
	d.Architecture = 10*attribute(capabilityMajor) + attribute(capabilityMinor)
	d.Multiprocessors = attribute(multiprocessorCount)
	d.ResidentThreads = attribute(maxThreadsPerMultiprocessor)
	d.SharedMemoryLimit = attribute(maxSharedPerBlockOptIn)
	d.HasPools = attribute(poolsSupported) != 0
	return err
}
