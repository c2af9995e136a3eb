// Package driver binds the part of the CUDA driver API that the CUDA backend uses. It knows no element type.
//
// Its types are CUDA's: a Device, its primary Context, and Streams, Events, Kernels and Graphs. CUDA ties a context to
// a thread, but goroutines move between threads, so every call here first makes its context current.
//
// A fatal error is what CUDA calls a sticky one: it leaves the context unusable until the process ends.
package driver

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/warpvec/warpvec/internal/dl"
	"github.com/warpvec/warpvec/internal/errs"
)

// apiVersion fixes which variant of each function the driver gives, whatever its own version.
const apiVersion = 12000

// function is a function of the driver. Load looks up all that have been declared.
type function struct {
	name string
	dl.Func
}

var functions []*function

func declare(name string) *function {
	functions = append(functions, &function{name: name})
	return functions[len(functions)-1]
}

var (
	cuInit             = declare("cuInit")
	cuDriverGetVersion = declare("cuDriverGetVersion")
	cuGetErrorName     = declare("cuGetErrorName")
	cuGetErrorString   = declare("cuGetErrorString")
)

// Version is the newest CUDA that a driver supports: 12040 is 12.4.
type Version int32

// Major returns 12 for 12.4.
func (v Version) Major() int { return int(v) / 1000 }

func (v Version) minor() int { return int(v) % 1000 / 10 }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major(), v.minor()) }

// Load finds and initializes the driver, once.
var Load = sync.OnceValues(func() (version Version, err error) {
	const advice = "install an NVIDIA driver for CUDA 12 or later (version 525 on)"
	library, err := dl.Open("libcuda.so.1")
	if errors.Is(err, dl.ErrUnsupported) {
		return 0, err
	}
	if err != nil {
		return 0, fmt.Errorf("the NVIDIA driver cannot be loaded (%w): %s", err, advice)
	}
	const stubLibrary = 34
	if start := library.Lookup(cuInit.name); start != 0 && status(start.Call(0)) == stubLibrary {
		return 0, fmt.Errorf("%s is the CUDA toolkit's stub, which is only for linking: take its directory off "+
			"LD_LIBRARY_PATH, and if there is no driver, %s", start.File(), advice)
	}
	resolve := library.Lookup("cuGetProcAddress_v2")
	if resolve == 0 {
		if getVersion := library.Lookup(cuDriverGetVersion.name); getVersion != 0 {
			getVersion.Call(uintptr(unsafe.Pointer(&version)))
		}
		return 0, fmt.Errorf("the NVIDIA driver is for CUDA %v, which is too old: %s", version, advice)
	}
	for _, f := range functions {
		name := append([]byte(f.name), 0)
		resolve.Call(uintptr(unsafe.Pointer(&name[0])), uintptr(unsafe.Pointer(&f.Func)), apiVersion, 0, 0)
		if f.Func == 0 {
			return 0, fmt.Errorf("the NVIDIA driver lacks %s: %s", f.name, advice)
		}
	}
	if err := cuInit.call(0); err != nil {
		return 0, fmt.Errorf("the NVIDIA driver does not start (%w): see that nvidia-smi lists a GPU", err)
	}
	err = cuDriverGetVersion.call(uintptr(unsafe.Pointer(&version)))
	return version, err
})

// call is for functions that need no context.
//
//go:uintptrescapes
func (f *function) call(args ...uintptr) error { return f.check(status(f.Call(args...))) }

// status is a CUresult.
type status int32

const statusOutOfMemory status = 2

// isFatal reports whether s leaves the context unusable, so that every later call in the process fails too.
func (s status) isFatal() bool {
	switch s {
	case 214, 220, 226, // An uncorrectable error in memory or on NVLink, or one that the GPU has contained.
		700, 702, 710, 714, 715, 716, 717, 718, 719, 721, // A kernel's exception, assertion or timeout.
		709, 810, 911: // The context was destroyed, MPS ended this client, or an external device failed.
		return true
	}
	return false
}

// check returns the error for a status that f returned, or nil if it succeeded.
func (f *function) check(s status) error {
	if s == 0 {
		return nil
	}
	describe := func(with *function) string {
		var text uintptr
		with.Call(uintptr(s), uintptr(unsafe.Pointer(&text)))
		return dl.String(text)
	}
	err := fmt.Errorf("%s: %s (%s, %d)", f.name, describe(cuGetErrorString), describe(cuGetErrorName), s)
	if s == statusOutOfMemory {
		return fmt.Errorf("%w: %w", errs.OutOfMemory, err)
	}
	return err
}
