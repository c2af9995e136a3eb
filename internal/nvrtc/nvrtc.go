// Package nvrtc binds NVRTC, NVIDIA's run-time compiler for CUDA C++. It needs no GPU.
//
// Compiling has two stages. The front end and optimiser make PTX, which is a portable assembly language, and the
// assembler turns that into a cubin, the machine code for one architecture. The assembler miscompiles some patterns, so
// this package patches the PTX between the stages. To shield an operand is to hide from the assembler how it was
// computed, which is what most patches do.
package nvrtc

import (
	"crypto/sha256"
	_ "embed" // For the patches' source.
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/warpvec/warpvec/internal/dl"
)

// Target is what to compile for.
type Target struct {
	Architecture int  // 90 for sm_90.
	Portable     bool // Make PTX instead of a cubin. The driver assembles it for any GPU from Architecture on.
}

func (t Target) options() []string {
	kind := "sm"
	if t.Portable {
		kind = "compute"
	}
	return []string{
		fmt.Sprintf("--gpu-architecture=%s_%d", kind, t.Architecture),
		"--std=c++17",
		"--fmad=false", // Go rounds every product.
		"--device-as-default-execution-space",
		"--modify-stack-limit=false", // NVRTC would raise the whole process's limit, which a child process could inherit.
		// NVRTC 13.0 can give two local arrays the same memory while both are in use.
		"-Xnvvm=-Xllc", "-Xnvvm=-no-stack-coloring",
	}
}

// The source of the patches is part of every fingerprint, so that changing a patch invalidates cached kernels.
//
//go:embed patch.go
var patchSource string

//go:embed ptx.go
var ptxSource string

// Fingerprint returns a hash of everything that determines the result of Compile for these arguments.
func (c *Compiler) Fingerprint(source string, headers map[string]string, target Target) [sha256.Size]byte {
	parts := append(target.options(), c.build, patchSource, ptxSource, source)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		parts = append(parts, name, headers[name])
	}
	return sha256.Sum256([]byte(strings.Join(parts, "\x00")))
}

// Output is a compiled program.
type Output struct {
	Image []byte // What the driver loads.
	PTX   string
}

// Compile compiles source, which may include the named headers. Its error carries the compiler's log. It first makes
// PTX, then patches that, and then assembles it.
//
// Its kernels must be launched on grids of depth 1: see shield.
func (c *Compiler) Compile(source string, headers map[string]string, target Target) (Output, error) {
	text, err := c.compile(source, headers, Target{Architecture: target.Architecture, Portable: true}.options(), "PTX")
	if err != nil {
		return Output{}, err
	}
	ptx := c.patch(strings.TrimRight(string(text), "\x00"), target)
	if target.Portable {
		return Output{Image: append([]byte(ptx), 0), PTX: ptx}, nil
	}
	options := target.options()
	if c.AtLeast(12, 4) {
		options = append(options, "--minimal") // It saves parsing built-in headers, which takes 25 ms.
	}
	cubin, err := c.compile(asInlineAssembly(ptx), nil, options, "CUBIN")
	return Output{Image: cubin, PTX: ptx}, err
}

// asInlineAssembly wraps PTX in CUDA C++, since NVRTC does not take PTX as input. The compiler copies inline assembly
// to its output unread, so the text can close the kernel that holds it and continue at the top level. That kernel
// remains, empty.
func asInlineAssembly(ptx string) string {
	_, declarations, _ := strings.Cut(ptx, ".address_size 64")
	return `extern "C" __global__ void before_patched() { asm volatile(R"ptx(}` + declarations + `
.func after_patched() {)ptx"); }`
}

// compile runs NVRTC once, and returns its "PTX" or its "CUBIN", as product says.
func (c *Compiler) compile(source string, headers map[string]string, options []string, product string) ([]byte, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	text := func(s string) *byte {
		p := &append([]byte(s), 0)[0]
		pinner.Pin(p)
		return p
	}
	var names, contents []*byte
	for name, content := range headers {
		names = append(names, text(name))
		contents = append(contents, text(content))
	}

	var program uintptr
	if err := c.call("nvrtcCreateProgram", uintptr(unsafe.Pointer(&program)),
		uintptr(unsafe.Pointer(text(source))), uintptr(unsafe.Pointer(text("warpvec.cu"))), uintptr(len(names)),
		uintptr(unsafe.Pointer(unsafe.SliceData(contents))), uintptr(unsafe.Pointer(unsafe.SliceData(names))),
	); err != nil {
		return nil, err
	}
	defer c.library.Lookup("nvrtcDestroyProgram").Call(uintptr(unsafe.Pointer(&program)))

	var arguments []*byte
	for _, option := range options {
		arguments = append(arguments, text(option))
	}
	if err := c.callOnLargeStack("nvrtcCompileProgram", program, uintptr(len(arguments)),
		uintptr(unsafe.Pointer(&arguments[0]))); err != nil {
		log, logErr := c.fetch(program, "ProgramLog")
		return nil, errors.Join(fmt.Errorf("%w\n%s", err, strings.TrimRight(string(log), "\x00\n")), logErr)
	}
	return c.fetch(program, product)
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
	return c.check(name, c.library.Lookup(name).Call(args...))
}

// callOnLargeStack is call for the compiler proper, which recurses once for each level of nesting in its input.
//
//go:uintptrescapes
func (c *Compiler) callOnLargeStack(name string, args ...uintptr) error {
	result, err := c.library.Lookup(name).CallOnLargeStack(args...)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return c.check(name, result)
}

func (c *Compiler) check(name string, result uintptr) error {
	if status := int32(result); status != 0 {
		return fmt.Errorf("%s: %s", name, dl.String(c.library.Lookup("nvrtcGetErrorString").Call(uintptr(status))))
	}
	return nil
}
