package device

import (
	"fmt"
	"runtime"

	"github.com/warpvec/warpvec/backend/cuda"
	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/host"
)

// Info describes a device.
type Info struct {
	GPU   bool
	Name  string // The model of a GPU, or "cpu".
	Index int    // The N of "cuda:N". It is 0 for the CPU.
	// Cores is a GPU's multiprocessors, or the cores that the CPU backend uses.
	Cores int
	// Memory is all of the device's memory in bytes, whether it is free or not. [Device.Memory] says how much is in use.
	Memory int64
	// Architecture is a GPU's compute capability as one number, such as 90 for 9.0. It is 0 for the CPU.
	Architecture int
}

// String returns the name by which [Open] knows the device: "cpu" or "cuda:N".
func (i Info) String() string {
	if i.GPU {
		return fmt.Sprint("cuda:", i.Index)
	}
	return "cpu"
}

// Info describes d. That of a nil or zero Device is zero.
func (d *Device) Info() Info {
	if d == nil {
		return Info{}
	}
	return d.info
}

// GPUs describes the GPUs that [Open] can use, in order of index, without opening any. There are none without a driver or
// without NVRTC. To learn why one is missing, open it.
func GPUs() (usable []Info) {
	count, _ := driver.Count() // Without a driver it is 0.
	for index := range count {
		if found, err := cuda.Describe(index); err == nil {
			usable = append(usable, gpuInfo(index, found))
		}
	}
	return usable
}

func gpuInfo(index int, found driver.Device) Info {
	return Info{
		GPU: true, Name: found.Name, Index: index,
		Cores: found.Multiprocessors, Memory: int64(found.Memory), Architecture: found.Architecture,
	}
}

func cpuInfo() Info { return Info{Name: "cpu", Cores: runtime.GOMAXPROCS(0), Memory: host.Total()} }
