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

// Load loads the named kernel from a cubin or from PTX, and allows it sharedBytes of dynamic shared memory.
func (c *Context) Load(image []byte, name string, sharedBytes int) (Kernel, error) {
	const maxDynamicSharedBytes = 8
	version, _ := Load() // It has succeeded, since there is a context.
	image = version.lowerPTXVersion(image)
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

// lowerPTXVersion rewrites the .version directive of PTX that is newer than the driver to the driver's own. A driver
// accepts cubins from a later minor version of CUDA, but refuses its PTX because of the directive alone. It still
// refuses any instruction that it does not know.
func (v Version) lowerPTXVersion(image []byte) []byte {
	if bytes.HasPrefix(image, []byte("\x7fELF")) {
		return image
	}
	major, minor := v.Major()-4, v.minor() // PTX 8.4 came with CUDA 12.4.
	if major == 8 && minor >= 6 {
		minor-- // CUDA 12.6 brought no new version of PTX.
	}
	return ptxVersion.ReplaceAllFunc(image, func(directive []byte) []byte {
		var stated [2]int
		_, _ = fmt.Sscanf(string(directive), ".version %d.%d", &stated[0], &stated[1]) // It cannot fail after the match.
		if slices.Compare(stated[:], []int{major, minor}) <= 0 {
			return directive
		}
		return fmt.Appendf(nil, ".version %d.%d", major, minor)
	})
}

// Grid is how a kernel is launched.
type Grid struct {
	Blocks, Threads, SharedBytes int
	Rows                         int // The grid's height, if it has more than one row of so many blocks.
	// Dependent asks for a programmatic dependent launch: the kernel may start before the previous one in the stream
	// ends, and must itself wait for that one.
	Dependent bool
}

type dimensions struct{ x, y, z uint32 }

// launchArguments holds a CUlaunchConfig, one CUlaunchAttribute and an array of one parameter. It keeps addresses as
// integers, which is safe because they point into the Go heap, where nothing moves.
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
	a.attribute.id = programmaticStreamSerialization
	a.attribute.value[0] = 1
	a.config.grid = dimensions{uint32(grid.Blocks), uint32(max(1, grid.Rows)), 1}
	a.config.block = dimensions{uint32(grid.Threads), 1, 1}
	a.config.sharedBytes = uint32(grid.SharedBytes)
	a.config.stream = s.handle
	a.config.attributes, a.config.attributeCount = 0, 0
	if grid.Dependent {
		a.config.attributes, a.config.attributeCount = uintptr(unsafe.Pointer(&a.attribute)), 1
	}
	defer runtime.KeepAlive(s)
	return s.callWith(cuLaunchKernelEx,
		[]uintptr{uintptr(unsafe.Pointer(&a.config)), uintptr(kernel), uintptr(unsafe.Pointer(&a.parameter)), 0})
}
