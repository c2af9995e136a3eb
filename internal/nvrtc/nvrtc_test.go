package nvrtc_test

import (
	"fmt"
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

func TestLocalArraysNeverShareMemory(t *testing.T) {
	out, err := needs.NVRTC(t).Compile(`
		__forceinline__ void pick(volatile int* p) { int a[64]; for (int& x : a) x = p[0]; p[1] = a[p[2]]; }
		__forceinline__ void pickFloat(volatile int* p) { float a[64]; for (float& x : a) x = p[0]; p[1] = a[p[2]]; }
		extern "C" __global__ void k(volatile int* p) { pick(p); pickFloat(p); }`, nil, nvrtc.Target{Architecture: 90})
	require.NoError(t, err)
	require.Contains(t, out.PTX, "__local_depot0[512]")
}

func TestAClampIsNeverTestedForEquality(t *testing.T) {
	for element, clamp := range map[string]string{"int": "max(0, min(p[0], 23))", "short": "p[0] < 23 ? p[0] : short(23)"} {
		out, err := needs.NVRTC(t).Compile(fmt.Sprintf(`extern "C" __global__ void k(%s* p) {
			%[1]s x = %s; p[1] = x; if (x == p[2]) p[3] = 7; }`, element, clamp), nil, nvrtc.Target{Architecture: 90})
		require.NoError(t, err)
		require.NotRegexp(t, `setp\.(eq|ne)`, out.PTX)
		require.Regexp(t, `setp\.(le\.and|gt\.or)`, out.PTX)
		require.Equal(t, out.PTX+"\x00", string(out.Image))
	}
}

func TestFingerprintCoversEveryInput(t *testing.T) {
	compiler, headers, target := needs.NVRTC(t), map[string]string{"a": "b", "c": "d"}, nvrtc.Target{Architecture: 80}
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
