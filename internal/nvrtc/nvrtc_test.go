package nvrtc_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/needs"
	"github.com/warpvec/warpvec/internal/nvrtc"
)

func TestCompileKeepsProductsUnfused(t *testing.T) {
	out, err := needs.NVRTC(t).Compile(
		`#include "axpy.cuh"
		extern "C" __global__ void k(float* p) { p[0] = axpy(p[1], p[2], p[3]); }`,
		map[string]string{"axpy.cuh": "inline float axpy(float a, float x, float y) { return a * x + y; }"},
		nvrtc.Target{Architecture: 80})
	require.NoError(t, err)
	require.Contains(t, out.PTX, "mul.rn.f32")
	require.Equal(t, "\x7fELF", string(out.Image[:4]))
}

func TestErrorCarriesTheLog(t *testing.T) {
	_, err := needs.NVRTC(t).Compile("int f() { return missing; }", nil, nvrtc.Target{Architecture: 80})
	require.ErrorContains(t, err, `"missing" is undefined`)
}
