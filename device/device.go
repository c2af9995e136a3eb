// Package device opens a GPU or the CPU and keeps vectors in its memory.
//
// Calls on a device take effect in the order they are made, and may return before they have. Those that return
// data wait for it. Everything here is safe to use from any goroutine.
//
// [Open] and [FromSlice] are all that a simple program needs. For a service there is more:
//
//   - A [Scope] frees all of a request's vectors at once.
//   - A [Stream] is another queue, whose work overlaps the device's own.
//   - [Upload] and [Download] copy from and to [Pinned] memory without waiting.
//   - [Device.Record] makes a [Graph] of calls, to replay for little more than the cost of one.
//   - [Device.Warm] compiles kernels ahead of their first use, and [SetLogger] shows when one is compiled.
//   - [Device.Memory], [Device.SetMemoryLimit] and [Device.Trim] read, cap and return memory.
//   - [Lend], [Wrap] and [Device.WrapStream] share memory and streams with other CUDA libraries.
package device

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/logs"
	"github.com/warpvec/warpvec/internal/queue"
)

// Executor is an ordered queue of work on a device. A [*Device] is one, and so are a [*Stream] and a [*Scope]; only
// this package can define others.
type Executor interface {
	Device() *Device
	Sync() error
	SyncContext(ctx context.Context) error
	queue.Sealed
}

type queueHandle = queue.Handle

// Device is a GPU or the CPU, with a queue of its own. A vector works only with the Device that made it.
type Device struct {
	queueHandle
	description string
	info        Info
}

// Open opens a device by name:
//
//	"cpu"     the CPU's cores
//	"cuda"    the first NVIDIA GPU
//	"cuda:N"  GPU number N
//	"auto"    what the environment variable WARPVEC_DEVICE names, if it is set;
//	          otherwise the first GPU if it is usable, and the CPU if not
//
// A GPU needs compute capability 7.5 or later, a driver for CUDA 12 or later, and the NVRTC library. If one is
// missing, the error wraps [ErrUnavailable] and says what to install.
//
// If the environment variable WARPVEC_STRICT is 1, the CPU refuses each call that a GPU would, with the same error.
func Open(name string) (*Device, error) {
	if name != "auto" {
		return open(name)
	}
	if chosen := cmp.Or(os.Getenv("WARPVEC_DEVICE"), "auto"); chosen != "auto" {
		dev, err := open(chosen)
		if err != nil {
			return nil, fmt.Errorf("WARPVEC_DEVICE: %w", err)
		}
		return dev, nil
	}
	if _, err := gpuSettings(); err != nil { // A typo is no reason to fall back.
		return nil, err
	}
	dev, err := openGPU(0)
	if err != nil {
		logs.Logger().Warn("falling back to the CPU", "cause", err)
		return openCPU(fmt.Sprintf("; no GPU: %v", err))
	}
	return dev, nil
}

func open(name string) (*Device, error) {
	switch name {
	case "cpu":
		return openCPU("")
	case "cuda":
		return openGPU(0)
	}
	if number, ok := strings.CutPrefix(name, "cuda:"); ok {
		if ordinal, err := strconv.ParseUint(number, 10, 31); err == nil {
			return openGPU(int(ordinal))
		}
	}
	return nil, fmt.Errorf(`%w: no device is named %q; use "cpu", "cuda", "cuda:N" or "auto"`, ErrArgument, name)
}

// openCPU opens the CPU, and adds a remark to its description.
func openCPU(remark string) (*Device, error) {
	value := os.Getenv("WARPVEC_STRICT")
	strict, err := strconv.ParseBool(cmp.Or(value, "0"))
	if err != nil {
		return nil, fmt.Errorf(`%w: WARPVEC_STRICT is %q; use "1" or "0"`, ErrArgument, value)
	}
	backend, description := cpu.New(strict)
	return newDevice(backend, description+remark, cpuInfo()), nil
}

func openGPU(ordinal int) (*Device, error) {
	settings, err := gpuSettings()
	if err != nil {
		return nil, err
	}
	backend, err := cuda.Open(ordinal, settings)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return newDevice(backend, backend.String(), gpuInfo(ordinal, backend.Device())), nil
}

func gpuSettings() (force.Paths, error) {
	switch value := os.Getenv("WARPVEC_DEPENDENT_LAUNCH"); value {
	case "", "auto":
		return force.Paths{}, nil
	case "off":
		return force.Paths{DependentLaunch: force.Off}, nil
	default:
		return force.Paths{}, fmt.Errorf(`%w: WARPVEC_DEPENDENT_LAUNCH is %q; use "auto" or "off"`, ErrArgument, value)
	}
}

func newDevice(backend queue.Backend, description string, info Info) *Device {
	return &Device{queue.NewHandle(queue.New(backend)), description, info}
}

// Device returns d.
func (d *Device) Device() *Device { return d }

// Sync waits for all earlier calls on d itself, though not those on its streams. It returns the failures among them
// that the calls returned too early to report, such as an operator's panic on a GPU. Each is returned once, and
// the device stays usable.
func (d *Device) Sync() error { return d.SyncContext(context.Background()) }

// SyncContext is Sync that returns ctx's error if ctx ends first. That ends the waiting and not the work, whose
// failures are left for the next Sync.
func (d *Device) SyncContext(ctx context.Context) error { return queue.Of(d).Sync(ctx) }

// Close does what Sync does, on d and on all its streams. It then releases the device, which closes whatever was made
// on it. Closing again does nothing.
func (d *Device) Close() error { return queue.Of(d).Close() }

// String says which device this is, starting with "cpu" or "cuda:N", and why if "auto" fell back to the CPU.
func (d *Device) String() string {
	if queue.Of(d) == nil {
		return "no device"
	}
	return d.description
}
