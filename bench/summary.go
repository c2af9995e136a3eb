package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

func geometricMean(ratios []float64) float64 {
	sum := 0.0
	for _, ratio := range ratios {
		sum += math.Log(ratio)
	}
	return math.Exp(sum / float64(len(ratios)))
}

// headed returns the first row of a table with a column for each length, and those lengths.
func headed(title string, families []*grid) (rows [][]string, powers []int) {
	for _, g := range families {
		powers = append(powers, g.powers...)
	}
	slices.Sort(powers)
	powers, rows = slices.Compact(powers), [][]string{{title}}
	for _, power := range powers {
		rows[0] = append(rows[0], fmt.Sprint("2^", power))
	}
	return rows, powers
}

// summary is a table of each family's geometric mean ratio and its least, and of the geometric mean of those means.
func summary(families []*grid) string {
	rows, powers := headed("Family", families)
	means := map[int][]float64{}
	for _, g := range families {
		row := []string{g.title}
		for _, power := range powers {
			var ratios []float64
			for _, name := range g.names {
				if r, ok := g.results[name][power]; ok {
					ratios = append(ratios, r.ratio())
				}
			}
			text := ""
			if ratios != nil {
				means[power] = append(means[power], geometricMean(ratios))
				text = fmt.Sprintf("**%.2f** (%.2f)", geometricMean(ratios), slices.Min(ratios))
			}
			row = append(row, text)
		}
		rows = append(rows, row)
	}
	all := []string{"All"}
	for _, power := range powers {
		all = append(all, fmt.Sprintf("**%.2f**", geometricMean(means[power])))
	}
	return markdown(append(rows, all))
}

// launchTable gives times with dependent launch on and off, alone and then in a chain.
func launchTable(families []*grid) string {
	rows, powers := headed("Call", families)
	for _, g := range families {
		row := []string{g.names[0]}
		for _, power := range powers {
			r := g.results[g.names[0]][power]
			var times []any
			for _, v := range launchVariants {
				if i := slices.Index(r.variants, v); i >= 0 {
					times = append(times, microseconds(r.others[i]))
				}
			}
			text := ""
			if times != nil {
				text = microseconds(r.ours) + fmt.Sprintf(" / %s, %s / %s", times...)
			}
			row = append(row, text)
		}
		if strings.Join(row[1:], "") != "" {
			rows = append(rows, row)
		}
	}
	return markdown(rows)
}
