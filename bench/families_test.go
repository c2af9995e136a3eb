package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/bench/report"
)

func TestEachOfThe17FamiliesHasItsWorkloads(t *testing.T) {
	require.Len(t, report.Families, 17)
	for _, f := range report.Families {
		for _, name := range []string{f.Narrow, f.Wide} {
			i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
			require.NotEqual(t, -1, i, name)
			require.Equal(t, f.Name, workloads[i].algorithm)
		}
	}
}
