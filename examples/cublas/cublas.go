//go:build cgo && linux

package main

/*
// A program that is built with the CUDA toolkit would include cublas_v2.h and link with -lcublas. This one loads the
// library as it runs, so that it builds anywhere.
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>

typedef uintptr_t word;

static void* library;

static int load(void) {
	if (!library) library = dlopen("libcublas.so.13", RTLD_NOW);
	if (!library) library = dlopen("libcublas.so.12", RTLD_NOW);
	return library != 0;
}

static int create(word* handle) { return ((int (*)(word*))dlsym(library, "cublasCreate_v2"))(handle); }
static int destroy(word handle) { return ((int (*)(word))dlsym(library, "cublasDestroy_v2"))(handle); }

static int set_stream(word handle, word stream) {
	return ((int (*)(word, word))dlsym(library, "cublasSetStream_v2"))(handle, stream);
}

// y = A x, for a matrix stored row by row, which cuBLAS sees as its transpose.
static int multiply(word handle, int rows, int columns, word a, word x, word y) {
	const int transpose = 1;
	const float one = 1, zero = 0;
	int (*sgemv)(word, int, int, int, const float*, word, int, word, int, const float*, word, int) =
		dlsym(library, "cublasSgemv_v2");
	return sgemv(handle, transpose, columns, rows, &one, a, columns, x, 1, &zero, y, 1);
}
*/
import "C"

import (
	"errors"
	"fmt"

	"github.com/warpvec/warpvec/device"
)

// blas is a cuBLAS handle that works on one executor.
type blas struct {
	ex     device.Executor
	handle C.word
}

func openBLAS(ex device.Executor) (*blas, error) {
	if C.load() == 0 {
		return nil, errors.New("cannot load libcublas.so.13 or .12: add its directory to LD_LIBRARY_PATH")
	}
	b := &blas{ex: ex}
	return b, device.Lend(ex, func(stream uintptr, _ []uintptr) error { // Lend makes the GPU's context current.
		if err := check("cublasCreate", C.create(&b.handle)); err != nil {
			return err
		}
		return check("cublasSetStream", C.set_stream(b.handle, C.word(stream)))
	})
}

func (b *blas) close() error {
	return device.Lend(b.ex, func(uintptr, []uintptr) error { return check("cublasDestroy", C.destroy(b.handle)) })
}

// multiply queues y = matrix x. The matrix has y.Len() rows of x.Len() elements.
func (b *blas) multiply(y, matrix, x *device.Vector[float32]) error {
	return device.Lend(b.ex, func(_ uintptr, addresses []uintptr) error {
		return check("cublasSgemv", C.multiply(b.handle, C.int(y.Len()), C.int(x.Len()),
			C.word(addresses[0]), C.word(addresses[1]), C.word(addresses[2])))
	}, matrix.ForReading(), x.ForReading(), y.ForWriting())
}

func check(function string, status C.int) error {
	if status != 0 {
		return fmt.Errorf("%s: status %d", function, status)
	}
	return nil
}
