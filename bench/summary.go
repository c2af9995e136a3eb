package main

import (
	"fmt"
	"math"
	"slices"
)

// family is one of CUB's, with the workloads that stand for it on elements of 4 and of 8 bytes. They are its plainest
// ones, not those that we win by most.
type family struct{ name, narrow, wide string }

func onIntegers(name, pattern string) family {
	return family{name, fmt.Sprintf(pattern, "int32"), fmt.Sprintf(pattern, "int64")}
}

var families = []family{
	{"Transform", "triad/float32/aligned", "triad/float64/aligned"},
	onIntegers("For", "for/%s"),
	onIntegers("Copy", "copy-ranges/%s/mean-256"),
	onIntegers("Memcpy", "copy-batched/%s"),
	onIntegers("AdjacentDifference", "difference/%s"),
	onIntegers("Reduce", "reduce/%s"),
	onIntegers("Scan", "scan/%s"),
	onIntegers("Select", "select/%s"),
	onIntegers("Partition", "split/%s"),
	onIntegers("RunLengthEncode", "run-lengths/%s"),
	onIntegers("Histogram", "histogram/%s"),
	onIntegers("Merge", "merge/%s"),
	onIntegers("MergeSort", "sort/%s/random"),
	onIntegers("RadixSort", "radix/%s"),
	onIntegers("SegmentedReduce", "segment-sums/256/%s"),
	onIntegers("SegmentedSort", "segmented-sort/%s/mean-256"),
	onIntegers("SegmentedRadixSort", "segmented-radix-sort/%s/mean-256"),
}

// byFamily returns a table with a row for each family and a column for each length, and those lengths. `text` makes
// a cell of the family's results, if it has both.
func byFamily(results []result, text func(narrow, wide result) string) (rows [][]string, powers []int) {
	for _, r := range results {
		powers = append(powers, r.power)
	}
	slices.Sort(powers)
	powers, rows = slices.Compact(powers), [][]string{{"Family"}}
	for _, power := range powers {
		rows[0] = append(rows[0], fmt.Sprint("2^", power))
	}
	for _, f := range families {
		row := make([]string, 1+len(powers))
		for i, power := range powers {
			find := func(name string) int {
				return slices.IndexFunc(results, func(r result) bool { return r.name == name && r.power == power })
			}
			if narrow, wide := find(f.narrow), find(f.wide); narrow >= 0 && wide >= 0 {
				row[0], row[1+i] = f.name, text(results[narrow], results[wide])
			}
		}
		if row[0] != "" {
			rows = append(rows, row)
		}
	}
	return rows, powers
}

// summary is a table of each family's two ratios, and of the geometric mean of them all.
func summary(results []result) string {
	logs := map[int][]float64{}
	rows, powers := byFamily(results, func(narrow, wide result) string {
		logs[narrow.power] = append(logs[narrow.power], math.Log(narrow.ratio()), math.Log(wide.ratio()))
		return fmt.Sprintf("%.2f / %.2f", narrow.ratio(), wide.ratio())
	})
	means := []string{"Geometric mean"}
	for _, power := range powers {
		sum := 0.0
		for _, x := range logs[power] {
			sum += x
		}
		means = append(means, fmt.Sprintf("**%.2f**", math.Exp(sum/float64(len(logs[power])))))
	}
	return markdown(append(rows, means))
}

// launchTable gives times with dependent launch on and off, alone and then in a chain.
func launchTable(results []result) string {
	rows, _ := byFamily(results, func(r, _ result) string {
		times := []any{microseconds(r.ours)}
		for _, v := range launchVariants {
			i := slices.Index(r.variants, v)
			if i < 0 {
				return ""
			}
			times = append(times, microseconds(r.others[i]))
		}
		return fmt.Sprintf("%s / %s, %s / %s", times...)
	})
	return markdown(rows)
}
