package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
)

func countWithAMap(text string, top int) string {
	counts := map[string]int{}
	for i := 0; i+gramSize <= len(text); i++ {
		counts[text[i:i+gramSize]]++
	}
	grams := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		if counts[a] != counts[b] {
			return counts[b] - counts[a]
		}
		return strings.Compare(a, b)
	})
	var out strings.Builder
	for _, gram := range grams[:min(top, len(grams))] {
		fmt.Fprintf(&out, "%10d  %q\n", counts[gram], gram)
	}
	return out.String()
}

func TestReportAgreesWithAMap(t *testing.T) {
	program, err := source.ReadFile("main.go")
	require.NoError(t, err)
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		for _, text := range []string{"", "7 bytes", "8 bytes!", strings.Repeat("\x00", 20) + "\xff\xfe", string(program)} {
			for _, top := range []int{1, 20, 1 << 40} {
				var out strings.Builder
				require.NoError(t, report(&out, dev, []byte(text), top))
				require.Equal(t, countWithAMap(text, top), out.String())
			}
		}
	})
}
