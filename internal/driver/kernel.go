package driver

import (
	"bytes"
	"fmt"
	"regexp"
	"runtime"
	"slices"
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
	version, _ := Load() // It has succeeded, since there is a context.
	image = version.relabel(image)
	if err := c.awaitIdle(); err != nil {
		return 0, err
	}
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

var ptxVersion = regexp.MustCompile(`(?m)^\.version \d+\.\d+$`)

// relabel gives PTX that is newer than the driver the driver's own version. A driver takes the cubins of a later minor
// version, but refuses its PTX for the label alone. It still refuses any instruction that it does not know.
func (v Version) relabel(image []byte) []byte {
	if bytes.HasPrefix(image, []byte("\x7fELF")) {
		return image
	}
	major, minor := v.Major()-4, v.minor() // PTX 8.4 came with CUDA 12.4.
	if major == 8 && minor >= 6 {
		minor-- // CUDA 12.6 brought none.
	}
	return ptxVersion.ReplaceAllFunc(image, func(label []byte) []byte {
		var stated [2]int
		_, _ = fmt.Sscanf(string(label), ".version %d.%d", &stated[0], &stated[1]) // It has matched.
		if slices.Compare(stated[:], []int{major, minor}) <= 0 {
			return label
		}
		return fmt.Appendf(nil, ".version %d.%d", major, minor)
	})
}

// Grid is how a kernel is launched.
type Grid struct {
	Blocks, Threads, SharedBytes int
	// Dependent lets the kernel start before the one ahead of it ends. It must then wait for that by itself.
	Dependent bool
}

type dimensions struct{ x, y, z uint32 }

// launchArguments holds a CUlaunchConfig, one CUlaunchAttribute and an array of one parameter. Its addresses
// are integers, which is safe because they point into the Go heap, where nothing moves.
type launchArguments struct {
	config struct {
		grid, block    dimensions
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
	a.config.grid, a.config.block = dimensions{uint32(grid.Blocks), 1, 1}, dimensions{uint32(grid.Threads), 1, 1}
	a.config.sharedBytes, a.config.stream = uint32(grid.SharedBytes), s.handle
	a.config.attributes, a.config.attributeCount = 0, 0
	if grid.Dependent {
		a.config.attributes, a.config.attributeCount = uintptr(unsafe.Pointer(&a.attribute)), 1
	}
	defer runtime.KeepAlive(s)
	return s.callWith(cuLaunchKernelEx,
		[]uintptr{uintptr(unsafe.Pointer(&a.config)), uintptr(kernel), uintptr(unsafe.Pointer(&a.parameter)), 0})
}
