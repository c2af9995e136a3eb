package driver

import (
	"runtime"
	"unsafe"
)

var (
	cuModuleLoadData    = declare("cuModuleLoadData")
	cuModuleGetFunction = declare("cuModuleGetFunction")
	cuFuncSetAttribute  = declare("cuFuncSetAttribute")
	cuLaunchKernelEx    = declare("cuLaunchKernelEx")
)

// Kernel is a loaded kernel with one parameter. It is never unloaded.
type Kernel uintptr

// Load loads the named kernel from a cubin or PTX, and allows it so many bytes of dynamic shared memory.
func (c *Context) Load(image []byte, name string, sharedBytes int) (Kernel, error) {
	const maxDynamicSharedBytes = 8
	var module uintptr
	var kernel Kernel
	if err := c.call(cuModuleLoadData, uintptr(unsafe.Pointer(&module)), uintptr(unsafe.Pointer(&image[0]))); err != nil {
		return 0, err
	}
	cName := append([]byte(name), 0)
	err := c.call(cuModuleGetFunction, uintptr(unsafe.Pointer(&kernel)), module, uintptr(unsafe.Pointer(&cName[0])))
	if err != nil {
		return 0, err
	}
	return kernel, c.call(cuFuncSetAttribute, uintptr(kernel), maxDynamicSharedBytes, uintptr(sharedBytes))
}

// Grid is how a kernel is launched.
type Grid struct {
	Blocks, Threads, SharedBytes int
	// Dependent lets the kernel start before the one ahead of it ends. It must then wait for that by itself.
	Dependent bool
}

// launchArguments holds a CUlaunchConfig, one CUlaunchAttribute and an array of one parameter. Its addresses
// are integers, which is safe because they point into the Go heap, where nothing moves.
type launchArguments struct {
	config struct {
		grid, block    [3]uint32
		sharedBytes    uint32
		stream         uintptr
		attributes     uintptr
		attributeCount uint32
	}
	attribute struct {
		id    uint64
		value [8]uint64
	}
	parameter uintptr
}

// Launch queues a kernel. The driver has copied the parameter's bytes when it returns.
func (s *Stream) Launch(kernel Kernel, grid Grid, parameter []byte) error {
	return s.launchAt(kernel, grid, uintptr(unsafe.Pointer(&parameter[0])))
}

//go:uintptrescapes
func (s *Stream) launchAt(kernel Kernel, grid Grid, parameter uintptr) error {
	const programmaticStreamSerialization = 6
	a := &s.launch
	a.parameter = parameter
	a.attribute.id, a.attribute.value[0] = programmaticStreamSerialization, 1
	a.config.grid, a.config.block = [3]uint32{uint32(grid.Blocks), 1, 1}, [3]uint32{uint32(grid.Threads), 1, 1}
	a.config.sharedBytes, a.config.stream = uint32(grid.SharedBytes), s.handle
	a.config.attributes, a.config.attributeCount = uintptr(unsafe.Pointer(&a.attribute)), 0
	if grid.Dependent {
		a.config.attributeCount = 1
	}
	defer runtime.KeepAlive(s)
	return s.callWith(cuLaunchKernelEx,
		[]uintptr{uintptr(unsafe.Pointer(&a.config)), uintptr(kernel), uintptr(unsafe.Pointer(&a.parameter)), 0})
}
