package report

import (
	"fmt"
	"math"
	"slices"
)

// Family is one of CUB's kinds of algorithm, with the workloads that stand for it on elements of 4 and of 8 bytes.
// They are its plainest workloads, not those that we win by most.
type Family struct{ Name, Narrow, Wide string }

func onIntegers(name, pattern string) Family {
	return Family{name, fmt.Sprintf(pattern, "int32"), fmt.Sprintf(pattern, "int64")}
}

// Families lists all 17.
var Families = []Family{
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

// familyRows returns a table with a row for each family that was timed. text is given the family's two cells at one
// length, if it has both.
func (r Run) familyRows(text func(narrow, wide Cell) string) [][]string {
	rows := [][]string{r.heading("Family")}
	for _, f := range Families {
		timed := false
		row := r.row(f.Name, f.Narrow, func(narrow Cell) string {
			wide, ok := r.cell(f.Wide, narrow.Power)
			if !ok {
				return ""
			}
			timed = true
			return text(narrow, wide)
		})
		if timed {
			rows = append(rows, row)
		}
	}
	return rows
}

// familyTable has each family's two ratios, and their geometric mean with and without the largest wins.
func (r Run) familyTable() string {
	rows := r.familyRows(func(narrow, wide Cell) string {
		return twoDecimals(narrow.ratio()) + " / " + twoDecimals(wide.ratio())
	})
	addMeans := func(title, format string, without ...string) {
		row := []string{title}
		for _, power := range r.powers() {
			row = append(row, fmt.Sprintf(format, r.familyMean(power, without...)))
		}
		rows = append(rows, row)
	}
	addMeans("Geometric mean", "**%.2f**")
	addMeans("Without the two segmented sorts", "%.2f", "SegmentedSort", "SegmentedRadixSort")
	addMeans("Without Copy and Memcpy too", "%.2f", "SegmentedSort", "SegmentedRadixSort", "Copy", "Memcpy")
	return markdown(rows)
}

// familyMean returns the geometric mean of the families' ratios at one length, without the named families.
func (r Run) familyMean(power int, without ...string) float64 {
	var cells []Cell
	for _, f := range Families {
		narrow, hasNarrow := r.cell(f.Narrow, power)
		wide, hasWide := r.cell(f.Wide, power)
		if hasNarrow && hasWide && !slices.Contains(without, f.Name) {
			cells = append(cells, narrow, wide)
		}
	}
	return geometricMean(cells)
}

func geometricMean(cells []Cell) float64 {
	sum := 0.0
	for _, c := range cells {
		sum += math.Log(c.ratio())
	}
	return math.Exp(sum / float64(len(cells)))
}

// headlineTable has the ratios of the named families on int32.
func (r Run) headlineTable(names ...string) (string, error) {
	rows := [][]string{r.heading("int32")}
	for _, name := range names {
		i := slices.IndexFunc(Families, func(f Family) bool { return f.Name == name })
		if i < 0 {
			return "", fmt.Errorf("there is no family %s", name)
		}
		rows = append(rows, r.row(name, Families[i].Narrow, func(c Cell) string {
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
	return markdown(r.familyRows(func(c, _ Cell) string {
		times := []any{microseconds(c.Ours)}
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
