package report

import (
	"fmt"
	"slices"
)

// Family is one of CUB's kinds of algorithm, with the workloads that stand for it on elements of 4 and of 8 bytes.
// They are its plainest workloads, not those that we win by most. If there are several, their median counts.
type Family struct {
	Name         string
	Narrow, Wide []string
}

func onIntegers(name string, patterns ...string) Family {
	f := Family{Name: name}
	for _, pattern := range patterns {
		f.Narrow = append(f.Narrow, fmt.Sprintf(pattern, "int32"))
		f.Wide = append(f.Wide, fmt.Sprintf(pattern, "int64"))
	}
	return f
}

// Families lists all 17.
var Families = []Family{
	{"Transform", []string{"triad/float32/aligned"}, []string{"triad/float64/aligned"}},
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
	onIntegers("SegmentedSort", "segmented-sort/%s/mean-256", "segmented-sort/%s/mean-8", "segmented-sort/%s/mean-64",
		"segmented-sort/%s/mean-4096", "segmented-sort/%s/mean-65536"),
	onIntegers("SegmentedRadixSort", "segmented-radix-sort/%s/mean-256", "segmented-radix-sort/%s/mean-4096",
		"segmented-radix-sort/%s/mean-65536"),
}

// medianRatio returns that of some workloads at one length, and whether any of them was timed.
func (r Run) medianRatio(workloads []string, n Length) (float64, bool) {
	ratios := r.where(func(c Cell) bool { return c.Length == n && slices.Contains(workloads, c.Workload) }).each(Cell.ratio)
	if ratios == nil {
		return 0, false
	}
	return median(ratios), true
}

// familyRatios returns the family's ratios on narrow and on wide elements, or nil unless it has both at that length.
func (r Run) familyRatios(f Family, n Length) []float64 {
	narrow, hasNarrow := r.medianRatio(f.Narrow, n)
	wide, hasWide := r.medianRatio(f.Wide, n)
	if !hasNarrow || !hasWide {
		return nil
	}
	return []float64{narrow, wide}
}

// timedFamilies returns the families that have a cell.
func (r Run) timedFamilies() []Family {
	return slices.DeleteFunc(slices.Clone(Families), func(f Family) bool {
		return !slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Workload == f.Narrow[0] })
	})
}

// familyTable has each family's two ratios at the powers of two, and their summaries.
func (r Run) familyTable() string {
	r = r.atPowersOfTwo()
	rows := [][]string{r.heading("Family")}
	counted := map[Length][]float64{}
	for _, f := range r.timedFamilies() {
		rows = append(rows, r.byLength(f.Name, func(n Length) string {
			ratios := r.familyRatios(f, n)
			if ratios == nil {
				return ""
			}
			if !slices.Contains(repeats, f.Name) {
				counted[n] = append(counted[n], ratios...)
			}
			return twoDecimals(ratios[0]) + " / " + twoDecimals(ratios[1])
		}))
	}
	add := func(title, format string, summary func([]float64) float64) {
		rows = append(rows, r.byLength(title, func(n Length) string {
			if counted[n] == nil {
				return ""
			}
			return fmt.Sprintf(format, summary(counted[n]))
		}))
	}
	add("Median", "**%.2f**", median)
	add("Geometric mean", "%.2f", geometricMean)
	add("Worst", "%.2f", slices.Min)
	return markdown(rows)
}

// headlineTable has ratios at the powers of two. It is given a title and a workload for each row.
func (r Run) headlineTable(titlesAndWorkloads ...string) (string, error) {
	r = r.atPowersOfTwo()
	rows := [][]string{r.heading("CUB's time over ours")}
	for pair := range slices.Chunk(titlesAndWorkloads, 2) {
		workload := pair[len(pair)-1]
		if !slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Workload == workload }) {
			return "", fmt.Errorf("%s was not timed", workload)
		}
		rows = append(rows, r.row(pair[0], workload, func(c Cell) string {
			if c.ratio() >= 10 {
				return fmt.Sprintf("%.0fx", c.ratio())
			}
			return twoDecimals(c.ratio()) + "x"
		}))
	}
	return markdown(rows), nil
}

// launchTable has times with dependent launch on and off, first of a lone call and then of one in a chain.
func (r Run) launchTable() string {
	r = r.atPowersOfTwo()
	rows := [][]string{r.heading("Family")}
	for _, f := range r.timedFamilies() {
		rows = append(rows, r.row(f.Name, f.Narrow[0], func(c Cell) string {
			times := []any{microseconds(c.Ours.Device)}
			for _, name := range launchVariants {
				elapsed, ok := c.variant(name)
				if !ok {
					return ""
				}
				times = append(times, microseconds(elapsed))
			}
			return fmt.Sprintf("%s / %s, %s / %s", times...)
		}))
	}
	return markdown(rows)
}
