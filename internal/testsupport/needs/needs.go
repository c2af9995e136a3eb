// Package needs lets a test ask for NVRTC or a GPU. Where one is missing the test is skipped, with the
// reason, unless WARPVEC_REQUIRE demands it: "nvrtc" demands the compiler, and "cuda" a GPU as well.
package needs

import (
	"os"
	"testing"

	"github.com/warpvec/warpvec/internal/nvrtc"
)

// NVRTC returns the compiler.
func NVRTC(t testing.TB) *nvrtc.Compiler {
	t.Helper()
	compiler, err := nvrtc.Load(nvrtc.Newest)
	need(t, "NVRTC", err, required(t) != "")
	return compiler
}

// GPU takes the error from opening a GPU, and returns only if it is nil.
func GPU(t testing.TB, err error) {
	t.Helper()
	need(t, "a GPU", err, required(t) == "cuda")
}

func required(t testing.TB) string {
	t.Helper()
	level := os.Getenv("WARPVEC_REQUIRE")
	if level != "" && level != "nvrtc" && level != "cuda" {
		t.Fatalf(`WARPVEC_REQUIRE is %q; use "nvrtc" or "cuda"`, level)
	}
	return level
}

func need(t testing.TB, what string, missing error, demanded bool) {
	t.Helper()
	switch {
	case missing == nil:
	case demanded:
		t.Fatalf("WARPVEC_REQUIRE demands %s: %v", what, missing)
	default:
		t.Skipf("skipped for want of %s: %v", what, missing)
	}
}
