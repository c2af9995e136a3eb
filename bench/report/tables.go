package report

import (
	"fmt"
	"slices"
	"strings"
)

// tables returns the page with every cell's times.
func (r Run) tables() string {
	page := "# Every cell\n\n" + r.Setting + ".\n\n" +
		"Each cell is **CUB's time over ours**, then our device time in µs, and then CUB's wall time / ours. Other tables are in µs.\n"
	for _, g := range r.grids() {
		page += "\n## " + g.algorithm + "\n\n" + g.ratioTable()
		if variants := g.variantTable(); variants != "" {
			page += "\n" + variants
		}
	}
	return page + "\n## Dependent launch\n\n" +
		"Each family's workload on 4-byte elements, with dependent launch **on / off for one call, then on / off for each\n" +
		"link of a chain** of ten. A sort's chain includes the Transform that restores its input, and a chain of short ranges\n" +
		"stays in the cache.\n\n" + r.launchTable()
}

// grid is the part of a run that belongs to one algorithm.
type grid struct {
	Run
	algorithm string
	workloads []string // In the order in which they were timed.
}

func (r Run) grids() []*grid {
	var all []*grid
	byAlgorithm := map[string]*grid{}
	for _, c := range r.Cells {
		g := byAlgorithm[c.Algorithm]
		if g == nil {
			g = &grid{algorithm: c.Algorithm}
			byAlgorithm[c.Algorithm] = g
			all = append(all, g)
		}
		g.Cells = append(g.Cells, c)
		if !slices.Contains(g.workloads, c.Workload) {
			g.workloads = append(g.workloads, c.Workload)
		}
	}
	return all
}

// ratioTable has each cell's ratio, followed by our device time and both wall times.
func (g *grid) ratioTable() string {
	rows := [][]string{g.heading(g.algorithm)}
	for _, workload := range g.workloads {
		rows = append(rows, g.row(workload, workload, func(c Cell) string {
			return fmt.Sprintf("**%.2f** (%s; %s / %s)", c.ratio(), microseconds(c.Ours.Device), microseconds(c.CUB.Wall), microseconds(c.Ours.Wall))
		}))
	}
	return markdown(rows)
}

// variantTable has the variants' times at each workload's greatest length. It leaves those of dependent launch to
// launchTable, and is empty if there are no others.
func (g *grid) variantTable() string {
	longest := map[string]Cell{}
	var variants []string
	for _, c := range g.Cells {
		if c.Length.IsPowerOfTwo() && c.Length > longest[c.Workload].Length {
			longest[c.Workload] = c
		}
		for _, v := range c.Variants {
			if !slices.Contains(variants, v.Name) && !slices.Contains(launchVariants, v.Name) {
				variants = append(variants, v.Name)
			}
		}
	}
	if variants == nil {
		return ""
	}
	rows := [][]string{append([]string{g.algorithm, "n", "CUB", "tuned"}, variants...)}
	for _, workload := range g.workloads {
		c := longest[workload]
		row := []string{workload, c.Length.String(), microseconds(c.CUB.Device), microseconds(c.Ours.Device)}
		for _, name := range variants {
			text := ""
			if elapsed, ok := c.variant(name); ok {
				text = microseconds(elapsed)
			}
			row = append(row, text)
		}
		rows = append(rows, row)
	}
	return markdown(rows)
}

// lossTable lists the cells whose ratio is below a limit.
func (r Run) lossTable(limit float64) string {
	rows := [][]string{{"Workload", "n", "Ratio", "CUB, µs", "Ours, µs"}}
	for _, c := range r.distinct().Cells {
		if c.ratio() < limit {
			rows = append(rows, []string{
				c.Workload, c.Length.String(), twoDecimals(c.ratio()), microseconds(c.CUB.Device), microseconds(c.Ours.Device),
			})
		}
	}
	return markdown(rows)
}

// heading returns the first row of a table that has a column for each length.
func (r Run) heading(corner string) []string { return r.byLength(corner, Length.String) }

// byLength returns the title and then the text for each length.
func (r Run) byLength(title string, text func(Length) string) []string {
	row := []string{title}
	for _, n := range r.lengths() {
		row = append(row, text(n))
	}
	return row
}

// row returns the title and then the text of the workload's cell at each length, which is blank if it was not timed.
func (r Run) row(title, workload string, text func(Cell) string) []string {
	return r.byLength(title, func(n Length) string {
		if c, ok := r.cell(workload, n); ok {
			return text(c)
		}
		return ""
	})
}

func twoDecimals(x float64) string { return fmt.Sprintf("%.2f", x) }

// markdown formats a table whose first row is its heading.
func markdown(rows [][]string) string {
	text := ""
	for i, row := range rows {
		text += "| " + strings.Join(row, " | ") + " |\n"
		if i == 0 {
			text += "|---|" + strings.Repeat("--:|", len(row)-1) + "\n"
		}
	}
	return text
}
