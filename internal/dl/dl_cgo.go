//go:build cgo && linux && (amd64 || arm64)

package dl

/*
#cgo LDFLAGS: -ldl
#cgo nocallback invoke
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uintptr_t word;

// dlerror belongs to a thread, so it is read in the call that failed.
static word open_library(const char* name, char** failure) {
	void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	if (!library) *failure = strdup(dlerror());
	return (word)library;
}

static word find_symbol(word library, const char* name) { return (word)dlsym((void*)library, name); }

static const char* file_of(word address) {
	Dl_info info;
	return dladdr((void*)address, &info) ? info.dli_fname : "";
}

static const char* as_string(word address) { return (const char*)address; }

// Both supported ABIs give each integer or pointer argument a word, and a callee ignores spare ones.
static word invoke(word first, word arg, word f, word a0, word a1, word a2, word a3, word a4, word a5,
                   word a6, word a7) {
	int status = first ? ((int (*)(word))first)(arg) : 0;
	if (status) return status;
	return ((word (*)(word, word, word, word, word, word, word, word))f)(a0, a1, a2, a3, a4, a5, a6, a7);
}
*/
import "C"

import (
	"errors"
	"unsafe"
)

// Open loads a library by the dynamic linker's rules.
func Open(name string) (Library, error) {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	var failure *C.char
	library := C.open_library(cName, &failure) //nolint:gocritic // It sees cgo's generated check.
	if library == 0 {
		defer C.free(unsafe.Pointer(failure))
		return 0, errors.New(C.GoString(failure))
	}
	return Library(library), nil
}

// Lookup returns the named function, or 0 if the library lacks it.
func (l Library) Lookup(name string) Func {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	return Func(C.find_symbol(C.word(l), cName))
}

// File returns the path of the library that holds f.
func (f Func) File() string { return C.GoString(C.file_of(C.word(f))) }

// String copies the C string at address.
func String(address uintptr) string { return C.GoString(C.as_string(C.word(address))) }

func invoke(first Func, arg uintptr, f Func, args []uintptr) uintptr {
	var a [maxArgs]C.word
	for i, value := range args {
		a[i] = C.word(value)
	}
	return uintptr(C.invoke(C.word(first), C.word(arg), C.word(f), a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]))
}
