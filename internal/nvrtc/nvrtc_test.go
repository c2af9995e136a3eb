package nvrtc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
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

func TestLocalArraysNeverShareMemory(t *testing.T) {
	out, err := needs.NVRTC(t).Compile(`
		__forceinline__ void pick(volatile int* p) { int a[64]; for (int& x : a) x = p[0]; p[1] = a[p[2]]; }
		__forceinline__ void pickFloat(volatile int* p) { float a[64]; for (float& x : a) x = p[0]; p[1] = a[p[2]]; }
		extern "C" __global__ void k(volatile int* p) { pick(p); pickFloat(p); }`, nil, nvrtc.Target{Architecture: 90})
	require.NoError(t, err)
	require.Contains(t, out.PTX, "__local_depot0[512]")
}

// Only a GPU shows that a patch cures its fault: see cmd/warpvec's known cases and package randexpr.
func TestPatchesCoverTheAssemblersFaultsAndNothingElse(t *testing.T) {
	const shielded, widened = "shielded", "cvt.s32.s16 a"
	for _, c := range []struct{ element, expression, patch string }{
		{"int", "max(max(a, -b), c)", shielded},
		{"unsigned", "min(-a, min(b, c))", shielded},
		{"int", "max(0, min(max(0, min(a, -b)), c))", shielded},
		{"int", "max(0, min(a, 23)) == b ? c : max(0, min(a, 23))", shielded},
		{"short", "short(a < 23 ? a : 23) == b ? c : short(a < 23 ? a : 23)", shielded},
		{"short", "short(-a) / 3", widened},
		{"float", "fabsf(a) >= 0 ? b : c", shielded},
		{"float", "-fabsf(a) < 1 ? b : c", shielded},
		{"int", "max(max(a, b), c)", ""},
		{"int", "max(a, -b)", ""},
		{"float", "fabsf(a) < 0.5f ? b : c", ""},
	} {
		source := fmt.Sprintf(`extern "C" __global__ void k(%s* p) { auto a = p[0], b = p[1], c = p[2]; p[3] = %s; }`,
			c.element, c.expression)
		out, err := needs.NVRTC(t).Compile(source, nil, nvrtc.Target{Architecture: 90})
		require.NoError(t, err)
		assert.Equal(t, "\x7fELF", string(out.Image[:4]), "the driver's assembler may be another")
		for _, patch := range []string{shielded, widened} {
			assert.Equal(t, patch == c.patch, strings.Contains(out.PTX, patch), "%s %s\n%s", c.element, c.expression, out.PTX)
		}
	}
}

func TestSignTestsArePatchedForTheOldestAssemblerAlone(t *testing.T) {
	compiler := needs.NVRTC(t)
	out, err := compiler.Compile(
		`extern "C" __global__ void k(long long* p) { p[0] = (long long)(0ULL - p[1]) < 0 ? p[2] : 7; }`,
		nil, nvrtc.Target{Architecture: 80})
	require.NoError(t, err)
	assert.Equal(t, !compiler.AtLeast(12, 1), strings.Contains(out.PTX, "shielded"), out.PTX)
}

func TestFingerprintCoversEveryInput(t *testing.T) {
	compiler := needs.NVRTC(t)
	headers := map[string]string{"a": "b", "c": "d"}
	target := nvrtc.Target{Architecture: 80}
	base := compiler.Fingerprint("source", headers, target)
	require.Equal(t, base, compiler.Fingerprint("source", map[string]string{"c": "d", "a": "b"}, target))
	require.NotContains(t, [][32]byte{
		compiler.Fingerprint("other", headers, target),
		compiler.Fingerprint("source", map[string]string{"a": "b", "c": "e"}, target),
		compiler.Fingerprint("source", headers, nvrtc.Target{Architecture: 90}),
		compiler.Fingerprint("source", headers, nvrtc.Target{Architecture: 80, Portable: true}),
		new(nvrtc.Compiler).Fingerprint("source", headers, target),
	}, base)
}
