package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
)

// repeats lists the algorithms whose cells time the kernels of another once more, and so count in no summary.
var repeats = []string{"Sort", "SegmentedRadixSort", ComparatorRead}

// distinct returns the run without the repeats.
func (r Run) distinct() Run {
	return r.where(func(c Cell) bool { return !slices.Contains(repeats, c.Algorithm) })
}

// each returns a figure for each cell.
func (r Run) each(figure func(Cell) float64) []float64 {
	var figures []float64
	for _, c := range r.Cells {
		figures = append(figures, figure(c))
	}
	return figures
}

func median(figures []float64) float64 {
	sorted, n := slices.Sorted(slices.Values(figures)), len(figures)
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}

func geometricMean(figures []float64) float64 {
	sum := 0.0
	for _, x := range figures {
		sum += math.Log(x)
	}
	return math.Exp(sum / float64(len(figures)))
}

// summaryTable describes the ratios of the distinct cells at each length, and at all.
func (r Run) summaryTable() string {
	r = r.distinct()
	rows := [][]string{append(r.heading("All cells"), "All")}
	add := func(title string, text func(Run) string) {
		row := r.byLength(title, func(n Length) string { return text(r.where(func(c Cell) bool { return c.Length == n })) })
		rows = append(rows, append(row, text(r)))
	}
	add("Cells", func(r Run) string { return strconv.Itoa(len(r.Cells)) })
	add("Median", func(r Run) string { return fmt.Sprintf("**%.2f**", median(r.each(Cell.ratio))) })
	add("Geometric mean", func(r Run) string { return twoDecimals(geometricMean(r.each(Cell.ratio))) })
	add("Worst", func(r Run) string { return twoDecimals(slices.Min(r.each(Cell.ratio))) })
	add("Cells under 0.95", func(r Run) string { return strconv.Itoa(r.countUnder(0.95)) })
	add("Median by wall time", func(r Run) string { return twoDecimals(median(r.each(Cell.wallRatio))) })
	add("Worst by wall time", func(r Run) string { return twoDecimals(slices.Min(r.each(Cell.wallRatio))) })
	return markdown(rows)
}

func (r Run) countUnder(limit float64) int {
	return len(r.where(func(c Cell) bool { return c.ratio() < limit }).Cells)
}

// overheadTable has what a call and a wait add to the device's time, for each algorithm at one length: the median over
// its workloads.
func (r Run) overheadTable(power int) string {
	rows := [][]string{{"Wall time less device time, µs", "CUB", "Ours"}}
	overhead := func(r Run, side func(Cell) Times) string {
		added := r.each(func(c Cell) float64 { return float64(side(c).Wall - side(c).Device) })
		return fmt.Sprintf("%.1f", median(added)/float64(time.Microsecond))
	}
	for _, g := range r.distinct().where(func(c Cell) bool { return c.Length == 1<<power }).grids() {
		rows = append(rows, []string{
			g.algorithm, overhead(g.Run, func(c Cell) Times { return c.CUB }), overhead(g.Run, func(c Cell) Times { return c.Ours }),
		})
	}
	return markdown(rows)
}
