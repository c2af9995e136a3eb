//go:build cgo && linux && (amd64 || arm64)

package dl

/*
#cgo LDFLAGS: -ldl -lpthread
#cgo nocallback invoke
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uintptr_t word;

// A callback for dl_iterate_phdr, which lists the program first. A program has an interpreter unless it is linked
// statically.
static int note_interpreter(struct dl_phdr_info* program, size_t size, void* found) {
	for (int i = 0; i < program->dlpi_phnum; i++) *(int*)found |= program->dlpi_phdr[i].p_type == PT_INTERP;
	return 1;
}

static int is_static(void) {
	int has_interpreter = 0;
	dl_iterate_phdr(note_interpreter, &has_interpreter);
	return !has_interpreter;
}

// Each thread has its own dlerror, so it must be read in the same call from Go as the dlopen that failed.
static word open_library(const char* name, char** failure) {
	void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	if (!library) *failure = strdup(dlerror());
	return (word)library;
}

static void close_library(word library) { dlclose((void*)library); }

static word find_symbol(word library, const char* name) { return (word)dlsym((void*)library, name); }

static const char* file_of(word address) {
	Dl_info info;
	return dladdr((void*)address, &info) ? info.dli_fname : "";
}

static const char* as_string(word address) { return (const char*)address; }

// Both supported ABIs pass each integer or pointer argument in one word, and a callee ignores extra arguments.
static word invoke(word first, word arg, word f, word a0, word a1, word a2, word a3, word a4, word a5,
                   word a6, word a7, word a8) {
	int status = first ? ((int (*)(word))first)(arg) : 0;
	if (status) return status;
	return ((word (*)(word, word, word, word, word, word, word, word, word))f)(a0, a1, a2, a3, a4, a5, a6, a7, a8);
}

typedef struct { word f, args[9], result; } call;

static void* run_call(void* p) {
	call* c = p;
	c->result = invoke(0, 0, c->f, c->args[0], c->args[1], c->args[2], c->args[3], c->args[4], c->args[5], c->args[6],
	                   c->args[7], c->args[8]);
	return NULL;
}

// Makes the call on a new thread, and returns an errno. The thread blocks all signals, which leaves them to Go's
// threads.
static int run_on_thread(call* c, size_t stack) {
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack);
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_t thread;
	int failure = pthread_create(&thread, &attributes, run_call, c);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	return failure ? failure : pthread_join(thread, NULL);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"syscall"
	"unsafe"
)

// Open loads a library by the dynamic linker's rules.
func Open(name string) (Library, error) {
	if C.is_static() != 0 { // A library would bring a second C library into the program, and later crash.
		return 0, fmt.Errorf("%w, as it is linked statically and NVIDIA's libraries are shared ones", ErrUnsupported)
	}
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

// Close unloads a library, which runs the functions that it has left with atexit. Go's own exit would not.
func (l Library) Close() { C.close_library(C.word(l)) }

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
	return uintptr(C.invoke(C.word(first), C.word(arg), C.word(f), a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]))
}

func invokeOnLargeStack(f Func, args []uintptr) (uintptr, error) {
	call := C.call{f: C.word(f)}
	for i, value := range args {
		call.args[i] = C.word(value)
	}
	if failure := C.run_on_thread(&call, largeStack); failure != 0 {
		return 0, fmt.Errorf("starting a thread with %d MiB of stack: %w", largeStack>>20, syscall.Errno(failure))
	}
	return uintptr(call.result), nil
}
