package report

import (
	"fmt"
	"slices"
	"strings"
)

// This file shows the output of bench/cpu. A group is the cells whose names have the same first part.

// cpuCells returns the rest of the names of a group's cells, in the order in which they ran.
func (o outputs) cpuCells(group string) (names []string, err error) {
	for _, name := range o.inOrder(o.benchmarks("baseline-ms")) {
		if rest, ok := strings.CutPrefix(name, group+"/"); ok {
			names = append(names, rest)
		}
	}
	if names == nil {
		return nil, fmt.Errorf("no cell of %s was timed", group)
	}
	return names, nil
}

// cpuTable has a row for each cell.
func (o outputs) cpuTable(group, baselineTitle string) (string, error) {
	names, err := o.cpuCells(group)
	ours, baselines, ratios := o.benchmarks("ms"), o.benchmarks("baseline-ms"), o.benchmarks("ratio")
	rows := [][]string{{"Call", baselineTitle + ", ms", "Ours, ms", "Ratio"}}
	for _, name := range names {
		whole := group + "/" + name
		rows = append(rows, []string{name, threeDigits(baselines[whole]), threeDigits(ours[whole]), twoDecimals(ratios[whole])})
	}
	return markdown(rows), err
}

// cpuGrid is for cells that are named WORK/TYPE. It has a row for each work, and a column for each type.
func (o outputs) cpuGrid(group string) (string, error) {
	names, err := o.cpuCells(group)
	var works, types []string
	for _, name := range names {
		work, element, _ := strings.Cut(name, "/")
		if !slices.Contains(works, work) {
			works = append(works, work)
		}
		if !slices.Contains(types, element) {
			types = append(types, element)
		}
	}
	ours, ratios := o.benchmarks("ms"), o.benchmarks("ratio")
	rows := [][]string{append([]string{"Ratio (our ms)"}, types...)}
	for _, work := range works {
		row := []string{work}
		for _, element := range types {
			text, whole := "", group+"/"+work+"/"+element
			if ratio, ok := ratios[whole]; ok {
				text = fmt.Sprintf("%.2f (%s)", ratio, threeDigits(ours[whole]))
			}
			row = append(row, text)
		}
		rows = append(rows, row)
	}
	return markdown(rows), err
}

// cpuSummary gives the median and the worst of the ratios of the cells whose names start with a prefix.
func (o outputs) cpuSummary(prefix string) (string, error) {
	names, err := o.cpuCells(prefix)
	if err != nil {
		return "", err
	}
	all := o.benchmarks("ratio")
	var ratios []float64
	for _, name := range names {
		ratios = append(ratios, all[prefix+"/"+name])
	}
	return fmt.Sprintf("%.2fx in the median and %.2fx at worst", median(ratios), slices.Min(ratios)), nil
}
