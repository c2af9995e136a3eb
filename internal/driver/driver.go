// Package driver binds the CUDA driver API. It knows no element type.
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

// function is one of the driver's, resolved by Load.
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
	cuInit           = declare("cuInit")
	cuGetErrorName   = declare("cuGetErrorName")
	cuGetErrorString = declare("cuGetErrorString")
)

// Load finds and initializes the driver, once.
var Load = sync.OnceValue(func() error {
	const advice = "install an NVIDIA driver for CUDA 12 or later (version 525 on)"
	library, err := dl.Open("libcuda.so.1")
	if err != nil {
		return fmt.Errorf("the NVIDIA driver cannot be loaded (%w): %s", err, advice)
	}
	resolve := library.Lookup("cuGetProcAddress_v2")
	if resolve == 0 {
		return errors.New("the NVIDIA driver is too old: " + advice)
	}
	for _, f := range functions {
		name := append([]byte(f.name), 0)
		resolve.Call(uintptr(unsafe.Pointer(&name[0])), uintptr(unsafe.Pointer(&f.Func)), apiVersion, 0, 0)
		if f.Func == 0 {
			return fmt.Errorf("the NVIDIA driver lacks %s: %s", f.name, advice)
		}
	}
	return cuInit.call(0)
})

// call is for functions that need no context.
//
//go:uintptrescapes
func (f *function) call(args ...uintptr) error { return f.check(status(f.Call(args...))) }

// status is a CUresult.
type status int32

const statusOutOfMemory status = 2

// ruinsContext reports whether every later call in the process must fail too.
func (s status) ruinsContext() bool {
	const eccUncorrectable, illegalAddress, timeout, assert = 214, 700, 702, 710
	const firstException, lastException = 714, 719
	return s == eccUncorrectable || s == illegalAddress || s == timeout || s == assert ||
		s >= firstException && s <= lastException
}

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
