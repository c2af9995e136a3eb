// Package needs gives a test the NVRTC compiler, or skips the test as package skip describes. Unlike package rig it
// imports no backend, so the backends' own tests can use it.
package needs

import (
	"testing"

	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/skip"
)

// NVRTC returns the compiler.
func NVRTC(t testing.TB) *nvrtc.Compiler {
	t.Helper()
	compiler, err := nvrtc.Load(nvrtc.Newest)
	skip.WithoutCompiler(t, "NVRTC", err)
	return compiler
}
