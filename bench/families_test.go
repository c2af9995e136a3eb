package main

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/bench/report"
)

func TestEachOfThe17FamiliesHasItsWorkloads(t *testing.T) {
	require.Len(t, report.Families, 17)
	for _, f := range report.Families {
		for _, name := range slices.Concat(f.Narrow, f.Wide) {
			i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
			require.NotEqual(t, -1, i, name)
			require.Equal(t, f.Name, workloads[i].algorithm)
		}
	}
}

func TestInexactResultsMustAgreeWithinTheirTolerance(t *testing.T) {
	want := digest{1, []float64{0, 1000}}
	require.True(t, digest{2, []float64{1e-5, 1000.01}}.matches(want, 1e-4))
	require.False(t, digest{2, []float64{1e-5, 1000.01}}.matches(want, 0))
	for _, wrong := range [][]float64{{1e-3, 1000}, {0, 1001}, {0, math.NaN()}, {0}} {
		require.False(t, digest{1, wrong}.matches(want, 1e-4), wrong)
	}
	require.False(t, digest{}.matches(digest{}, 1e-4), "there is nothing to compare")
}
