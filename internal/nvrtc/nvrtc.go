// Package nvrtc binds NVIDIA's run-time compiler. It needs no GPU.
package nvrtc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/warpvec/warpvec/internal/dl"
)

// Compiler is the loaded library. It is safe for concurrent use.
type Compiler struct {
	library       dl.Library
	Major, Minor  int
	Architectures []int // Those it can compile for, ascending: 90 is sm_90.
}

// Load finds NVRTC, once: in the directory that WARPVEC_NVRTC names, or else on the linker's path and in the
// CUDA toolkit.
var Load = sync.OnceValues(func() (*Compiler, error) {
	directories := []string{"", filepath.Join(cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda"), "lib64")}
	if chosen := os.Getenv("WARPVEC_NVRTC"); chosen != "" {
		directories = []string{chosen}
	}
	var first error
	for _, directory := range directories {
		for _, name := range []string{"libnvrtc.so.13", "libnvrtc.so.12"} {
			library, err := dl.Open(filepath.Join(directory, name))
			if err == nil {
				return describe(library, directory), nil
			}
			first = cmp.Or(first, err)
		}
	}
	return nil, fmt.Errorf("NVRTC 12 or 13 is missing (%w): install the CUDA toolkit or conda-forge's cuda-nvrtc, "+
		"and if the linker does not find libnvrtc, set WARPVEC_NVRTC to its directory", first)
})

func describe(library dl.Library, directory string) *Compiler {
	var major, minor, count int32
	library.Lookup("nvrtcVersion").Call(uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)))
	library.Lookup("nvrtcGetNumSupportedArchs").Call(uintptr(unsafe.Pointer(&count)))
	architectures := make([]int32, count)
	library.Lookup("nvrtcGetSupportedArchs").Call(uintptr(unsafe.Pointer(unsafe.SliceData(architectures))))

	// NVRTC opens its builtins by bare name, which misses a directory off the linker's path unless they are
	// already loaded. If they are absent, the first compilation's log says so.
	_, _ = dl.Open(filepath.Join(directory, fmt.Sprintf("libnvrtc-builtins.so.%d.%d", major, minor)))

	c := &Compiler{library: library, Major: int(major), Minor: int(minor)}
	for _, architecture := range architectures {
		c.Architectures = append(c.Architectures, int(architecture))
	}
	return c
}

// Target is what to compile for.
type Target struct {
	Architecture int  // 90 for sm_90.
	Portable     bool // PTX that the driver finishes for any GPU from Architecture on, instead of a cubin.
}

// Output is a compiled program.
type Output struct {
	Image []byte // What the driver loads.
	PTX   string
}

// Compile compiles source, which may include the named headers. Its error carries the compiler's log.
func (c *Compiler) Compile(source string, headers map[string]string, target Target) (Output, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	text := func(s string) *byte {
		p := &append([]byte(s), 0)[0]
		pinner.Pin(p)
		return p
	}
	var names, contents []*byte
	for name, content := range headers {
		names, contents = append(names, text(name)), append(contents, text(content))
	}

	var program uintptr
	if err := c.call("nvrtcCreateProgram", uintptr(unsafe.Pointer(&program)),
		uintptr(unsafe.Pointer(text(source))), uintptr(unsafe.Pointer(text("warpvec.cu"))), uintptr(len(names)),
		uintptr(unsafe.Pointer(unsafe.SliceData(contents))), uintptr(unsafe.Pointer(unsafe.SliceData(names))),
	); err != nil {
		return Output{}, err
	}
	defer c.library.Lookup("nvrtcDestroyProgram").Call(uintptr(unsafe.Pointer(&program)))

	kind := "sm"
	if target.Portable {
		kind = "compute"
	}
	options := []*byte{
		text(fmt.Sprintf("--gpu-architecture=%s_%d", kind, target.Architecture)),
		text("--std=c++17"),
		text("--fmad=false"), // Go rounds every product.
		text("--device-as-default-execution-space"),
		// NVRTC 13.0 can give two local arrays the same memory while both are in use.
		text("-Xnvvm=-Xllc"), text("-Xnvvm=-no-stack-coloring"),
	}
	err := c.call("nvrtcCompileProgram", program, uintptr(len(options)), uintptr(unsafe.Pointer(&options[0])))
	if err != nil {
		log, logErr := c.fetch(program, "ProgramLog")
		return Output{}, errors.Join(fmt.Errorf("%w\n%s", err, strings.TrimRight(string(log), "\x00\n")), logErr)
	}

	image, err := c.fetch(program, "PTX")
	ptx := strings.TrimRight(string(image), "\x00")
	if err == nil && !target.Portable {
		image, err = c.fetch(program, "CUBIN")
	}
	return Output{Image: image, PTX: ptx}, err
}

// fetch reads one of a program's products through its nvrtcGet…Size and nvrtcGet… pair.
func (c *Compiler) fetch(program uintptr, product string) ([]byte, error) {
	var size uintptr
	if err := c.call("nvrtcGet"+product+"Size", program, uintptr(unsafe.Pointer(&size))); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	return data, c.call("nvrtcGet"+product, program, uintptr(unsafe.Pointer(unsafe.SliceData(data))))
}

//go:uintptrescapes
func (c *Compiler) call(name string, args ...uintptr) error {
	if status := int32(c.library.Lookup(name).Call(args...)); status != 0 {
		return fmt.Errorf("%s: %s", name, dl.String(c.library.Lookup("nvrtcGetErrorString").Call(uintptr(status))))
	}
	return nil
}
