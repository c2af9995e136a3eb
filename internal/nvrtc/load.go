package nvrtc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unsafe"

	"github.com/warpvec/warpvec/internal/dl"
)

// Compiler is the loaded library. It is safe for concurrent use.
type Compiler struct {
	Major, Minor  int
	Architectures []int // The architectures that it can compile for, ascending: 90 is sm_90.
	Path          string

	library dl.Library
	build   string // The version and the file's size, which tells apart patch releases of one version.
}

func (c *Compiler) String() string { return fmt.Sprintf("NVRTC %d.%d", c.Major, c.Minor) }

// AtLeast reports whether the compiler's version is the given one or later.
func (c *Compiler) AtLeast(major, minor int) bool {
	return c.Major > major || c.Major == major && c.Minor >= minor
}

// Newest is the latest major version that is known to work.
const Newest = 13

// loaders load each major version once, the newest first.
var loaders = []func() (*Compiler, error){
	sync.OnceValues(func() (*Compiler, error) { return load(Newest) }),
	sync.OnceValues(func() (*Compiler, error) { return load(Newest - 1) }),
}

// Load finds NVRTC: in the directory that WARPVEC_NVRTC names, or else on the linker's path and in the CUDA toolkit.
// It prefers the newest whose major version is at most the given one.
func Load(major int) (*Compiler, error) {
	preferred := slices.Clone(loaders)
	if major < Newest {
		slices.Reverse(preferred)
	}
	var first error
	for _, load := range preferred {
		compiler, err := load()
		if err == nil || errors.Is(err, dl.ErrUnsupported) {
			return compiler, err
		}
		first = cmp.Or(first, err)
	}
	return nil, fmt.Errorf("NVRTC 12 or 13 is missing (%w): install the CUDA toolkit or conda-forge's cuda-nvrtc, "+
		"and if the linker does not find libnvrtc, set WARPVEC_NVRTC to its directory", first)
}

func load(major int) (_ *Compiler, first error) {
	directories := []string{"", filepath.Join(cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda"), "lib64")}
	if chosen := os.Getenv("WARPVEC_NVRTC"); chosen != "" {
		// A path such as "." would leave the bare name of the library, which the linker looks for elsewhere.
		absolute, err := filepath.Abs(chosen)
		if err != nil {
			return nil, err
		}
		directories = []string{absolute}
	}
	for _, directory := range directories {
		library, err := dl.Open(filepath.Join(directory, fmt.Sprintf("libnvrtc.so.%d", major)))
		if err == nil {
			// Up to 13.0, NVRTC installs handlers for SIGINT and SIGTERM that exit at once. After a compilation it
			// restores the old handlers, but without the flags that Go's need.
			library.DenySignals()
			return describe(library, directory), nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

func describe(library dl.Library, directory string) *Compiler {
	var major, minor, count int32
	version := library.Lookup("nvrtcVersion")
	version.Call(uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)))
	library.Lookup("nvrtcGetNumSupportedArchs").Call(uintptr(unsafe.Pointer(&count)))
	architectures := make([]int32, count)
	library.Lookup("nvrtcGetSupportedArchs").Call(uintptr(unsafe.Pointer(unsafe.SliceData(architectures))))

	// NVRTC opens its builtins library by its bare name. Outside the linker's path that works only if the library is
	// already loaded. If it is absent, the log of the first compilation says so.
	_, _ = dl.Open(filepath.Join(directory, fmt.Sprintf("libnvrtc-builtins.so.%d.%d", major, minor)))

	c := &Compiler{library: library, Major: int(major), Minor: int(minor), Path: version.File()}
	c.build = c.String()
	if file, err := os.Stat(c.Path); err == nil {
		c.build += fmt.Sprintf(", %d bytes", file.Size())
	}
	for _, architecture := range architectures {
		c.Architectures = append(c.Architectures, int(architecture))
	}
	return c
}
