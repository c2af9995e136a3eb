// Package standin runs a test against a stand-in for the NVIDIA driver and NVRTC, so that ordering, faults and leaks
// can be checked without a GPU. Its kernels do nothing. Its streams do their copies as late as the rules allow, so
// that a missing wait gives wrong data. Any of its functions can be made to fail.
package standin

import (
	_ "embed" // For the source.
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/dl"
)

//go:embed testdata/driver.c
var source string

// Libraries is a directory that holds the stand-in, under the names of the driver and of NVRTC 12 and 13.
type Libraries string

// directoryVariable names the variable that holds the directory in a process that uses the stand-in.
const directoryVariable = "WARPVEC_STAND_IN"

// Build compiles the stand-in, or skips the test if this build cannot load it.
func Build(t *testing.T) Libraries {
	t.Helper()
	if directory := os.Getenv(directoryVariable); directory != "" {
		return Libraries(directory)
	}
	if _, err := dl.Open("libc.so.6"); err != nil {
		t.Skipf("skipped, as no library can be loaded: %v", err)
	}
	library, err := compiled()
	require.NoError(t, err)
	directory := t.TempDir()
	for _, name := range []string{"libcuda.so.1", "libnvrtc.so.12", "libnvrtc.so.13"} {
		require.NoError(t, os.WriteFile(filepath.Join(directory, name), library, 0o600))
	}
	return Libraries(directory)
}

var compiled = sync.OnceValues(func() ([]byte, error) {
	directory, err := os.MkdirTemp("", "standin")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(directory)
	library := filepath.Join(directory, "library")
	compile := exec.Command("cc", "-shared", "-fPIC", "-pthread", "-o", library, "-xc", "-", "-ldl")
	compile.Stdin = strings.NewReader(source)
	if output, err := compile.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	return os.ReadFile(library)
})

// Environment returns the variables that make a process use the stand-in. driver.c lists more that it reads.
func (l Libraries) Environment() []string {
	directory := string(l)
	return []string{
		directoryVariable + "=" + directory, "LD_LIBRARY_PATH=" + directory, "WARPVEC_NVRTC=" + directory,
		"WARPVEC_CACHE=off", "WARPVEC_REQUIRE=cuda", "WARPVEC_DEVICE=",
	}
}

// Run runs test as a subtest in a process of its own, which uses the stand-in and has the given variables too.
func (l Libraries) Run(t *testing.T, name string, test func(*testing.T), variables ...string) {
	t.Helper()
	if os.Getenv(directoryVariable) != "" {
		t.Run(name, test)
		return
	}
	t.Run(name, func(t *testing.T) {
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
		child := exec.Command(os.Args[0], "-test.v", "-test.timeout=2m", "-test.run="+pattern)
		child.Env = append(append(os.Environ(), l.Environment()...), variables...)
		output, err := child.CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Contains(t, string(output), "--- PASS: "+t.Name()+" ")
	})
}

// The rest is for tests that Run runs.

func control(name string) dl.Func {
	library, err := dl.Open("libcuda.so.1")
	if err != nil {
		panic(err)
	}
	return library.Lookup("standin_" + name)
}

// Fail makes one call of the driver return the CUresult result. Among the calls whose names start with prefix, skip
// succeed first.
func Fail(prefix string, skip, result int) {
	text := append([]byte(prefix), 0)
	control("fail").Call(uintptr(unsafe.Pointer(&text[0])), uintptr(skip), uintptr(result))
}

// Disarm undoes Fail, and reports whether the call had failed by then.
func Disarm() bool { return int32(control("disarm").Call()) != 0 }

// Hold keeps every kernel running until release is called, so whoever waits for one blocks.
func Hold() (release func()) {
	control("hold").Call(1)
	return func() { control("hold").Call(0) }
}

// Blocked returns the number of threads that wait for a held kernel.
func Blocked() int { return int(int32(control("blocked").Call())) }

// Stalls returns the number of calls in which a real driver would have waited for the held kernels while holding its
// lock, and so stalled every stream.
func Stalls() int { return int(int32(control("stalls").Call())) }

// Live returns the number of allocations, registrations, streams and graphs that have not been freed.
func Live() int { return int(int32(control("live").Call())) }

// Dependent returns the number of dependent launches that have been captured.
func Dependent() int { return int(int32(control("dependent").Call())) }
