// Package skip skips a test for which the machine lacks something, unless WARPVEC_REQUIRE turns that into a failure.
// The public package proptest shares it with the module's own tests, so it lies outside testsupport.
package skip

import (
	"os"
	"testing"
)

// WithoutGPU takes the error from opening a GPU, and returns only if it is nil. WARPVEC_REQUIRE=cuda demands a GPU.
func WithoutGPU(t testing.TB, err error) {
	t.Helper()
	without(t, "a GPU", err, required(t) == "cuda")
}

// WithoutCompiler takes the error from looking for the named compiler, and returns only if it is nil. Both
// WARPVEC_REQUIRE=nvrtc and WARPVEC_REQUIRE=cuda demand every compiler.
func WithoutCompiler(t testing.TB, name string, err error) {
	t.Helper()
	without(t, name, err, required(t) != "")
}

func required(t testing.TB) string {
	t.Helper()
	level := os.Getenv("WARPVEC_REQUIRE")
	if level != "" && level != "nvrtc" && level != "cuda" {
		t.Fatalf(`WARPVEC_REQUIRE is %q; use "nvrtc" or "cuda"`, level)
	}
	return level
}

func without(t testing.TB, what string, missing error, demanded bool) {
	t.Helper()
	switch {
	case missing == nil:
	case demanded:
		t.Fatalf("WARPVEC_REQUIRE demands %s: %v", what, missing)
	default:
		t.Skipf("skipped for want of %s: %v", what, missing)
	}
}
