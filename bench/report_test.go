package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestReport(t *testing.T) {
	const µs = time.Microsecond
	sort := workload{algorithm: "MergeSort", name: "a<b", variants: []variant{{name: "other"}}}
	scan := workload{algorithm: "Scan", name: "scan/int32", variants: launchVariants}
	directory := t.TempDir()
	require.NoError(t, writeReport(directory, "some GPU", []result{
		{cell: cell{sort, 16}, peer: 30 * µs, ours: 20 * µs, wall: 25 * µs, others: []time.Duration{21 * µs}},
		{cell: cell{sort, 20}, peer: 500 * µs, ours: 200 * µs, wall: 210 * µs, others: []time.Duration{300 * µs}},
		{cell: cell{scan, 16}, peer: 20 * µs, ours: 10 * µs, others: []time.Duration{11 * µs, 8 * µs, 9 * µs}},
		{cell: cell{workload{algorithm: "Scan", name: "scan/int64"}, 16}, peer: 80 * µs, ours: 10 * µs},
	}))

	tables, err := os.ReadFile(filepath.Join(directory, "tables.md"))
	require.NoError(t, err)
	require.Contains(t, string(tables), "| a<b | **1.50** (20.0, 25.0) | **2.50** (200, 210) |")
	require.Contains(t, string(tables), "| a<b | 2^20 | 500 | 200 | 300 |")

	overview, err := os.ReadFile(filepath.Join(directory, "summary.md"))
	require.NoError(t, err)
	require.Contains(t, string(overview), "| Scan | 2.00 / 8.00 |  |\n| Geometric mean | **4.00** |")
	require.Contains(t, string(overview), "| Scan | 10.0 / 11.0, 8.0 / 9.0 |  |")

	chart, err := os.ReadFile(filepath.Join(directory, "mergesort.svg"))
	require.NoError(t, err)
	var svg struct {
		Dots []struct{} `xml:"circle"`
	}
	require.NoError(t, xml.Unmarshal(chart, &svg))
	require.Len(t, svg.Dots, 2+2, "the legend's and the results'")
}

func TestEachOfThe17FamiliesHasItsWorkloads(t *testing.T) {
	require.Len(t, families, 17)
	for _, f := range families {
		for _, name := range []string{f.narrow, f.wide} {
			i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
			require.NotEqual(t, -1, i, name)
			require.Equal(t, f.name, workloads[i].algorithm)
		}
	}
}
