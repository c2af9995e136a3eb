package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// microseconds formats a time to three digits or more.
func microseconds(d time.Duration) string {
	decimals := 0
	if d < 100*time.Microsecond {
		decimals = 1
	}
	return strconv.FormatFloat(d.Seconds()*1e6, 'f', decimals, 64)
}

func (r result) ratio() float64 { return float64(r.peer) / float64(r.ours) }

func (r result) String() string {
	line := fmt.Sprintf("%-30s 2^%d %5.2fx  CUB %s µs, ours %s, wall %s", r.name, r.power, r.ratio(),
		microseconds(r.peer), microseconds(r.ours), microseconds(r.wall))
	if r.scratch > 0 {
		line += fmt.Sprintf(", scratch %.3f", r.scratch)
	}
	for i, v := range r.variants {
		line += fmt.Sprintf("; %s %s", v.name, microseconds(r.others[i]))
	}
	return line
}

// grid is one algorithm's results, with a row for each workload and a column for each length.
type grid struct {
	title   string
	names   []string
	powers  []int
	results map[string]map[int]result
}

func grids(results []result) []*grid {
	var all []*grid
	for _, r := range results {
		i := slices.IndexFunc(all, func(g *grid) bool { return g.title == r.algorithm })
		if i < 0 {
			i, all = len(all), append(all, &grid{title: r.algorithm, results: map[string]map[int]result{}})
		}
		g := all[i]
		if g.results[r.name] == nil {
			g.names, g.results[r.name] = append(g.names, r.name), map[int]result{}
		}
		if g.results[r.name][r.power] = r; !slices.Contains(g.powers, r.power) {
			g.powers = append(g.powers, r.power)
		}
	}
	return all
}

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

// ratios is a table of CUB's time over ours, each followed by our device and wall times.
func (g *grid) ratios() string {
	rows := [][]string{{g.title}}
	for _, power := range g.powers {
		rows[0] = append(rows[0], fmt.Sprint("2^", power))
	}
	for _, name := range g.names {
		row := []string{name}
		for _, power := range g.powers {
			text := ""
			if r, ok := g.results[name][power]; ok {
				text = fmt.Sprintf("**%.2f** (%s, %s)", r.ratio(), microseconds(r.ours), microseconds(r.wall))
			}
			row = append(row, text)
		}
		rows = append(rows, row)
	}
	return markdown(rows)
}

// variants is a table of every variant's time at each workload's greatest length, if there are any but launchVariants.
func (g *grid) variants() string {
	var longest []result
	columns := []string{g.title, "n", "CUB", "tuned"}
	for _, name := range g.names {
		r := g.results[name][slices.Max(slices.Collect(maps.Keys(g.results[name])))]
		longest = append(longest, r)
		for _, v := range r.variants {
			if !slices.Contains(columns, v.name) && !slices.Contains(launchVariants, v) {
				columns = append(columns, v.name)
			}
		}
	}
	if len(columns) == 4 {
		return ""
	}
	rows := [][]string{columns}
	for _, r := range longest {
		row := make([]string, len(columns))
		copy(row, []string{r.name, fmt.Sprint("2^", r.power), microseconds(r.peer), microseconds(r.ours)})
		for i, v := range r.variants {
			if column := slices.Index(columns, v.name); column >= 0 {
				row[column] = microseconds(r.others[i])
			}
		}
		rows = append(rows, row)
	}
	return markdown(rows)
}

func everyTime(results []result) ([]byte, error) {
	rows := [][]string{{"workload", "log2 n", "measure", "microseconds"}}
	for _, r := range results {
		add := func(measure string, d time.Duration) {
			rows = append(rows, []string{r.name, strconv.Itoa(r.power), measure, fmt.Sprintf("%.2f", d.Seconds()*1e6)})
		}
		add("CUB", r.peer)
		add("tuned", r.ours)
		add("wall", r.wall)
		for i, v := range r.variants {
			add(v.name, r.others[i])
		}
	}
	var text bytes.Buffer
	err := csv.NewWriter(&text).WriteAll(rows)
	return text.Bytes(), err
}

// writeReport writes summary.md, tables.md, times.csv and a chart for each algorithm.
func writeReport(directory, setting string, results []result) error {
	times, err := everyTime(results)
	err = errors.Join(err, os.MkdirAll(directory, 0o777))
	write := func(name string, content []byte) {
		err = errors.Join(err, os.WriteFile(filepath.Join(directory, name), content, 0o666))
	}
	tables := "# Every cell\n\n" + setting + ".\n\n" +
		"Each cell is **CUB's time over ours**, then our device time and wall time in µs. Other tables are in µs.\n"
	for _, g := range grids(results) {
		tables += strings.TrimRight("\n## "+g.title+"\n\n"+g.ratios()+"\n"+g.variants(), "\n") + "\n"
		write(strings.ToLower(g.title)+".svg", g.chart(setting))
	}
	write("tables.md", []byte(tables))
	write("summary.md", []byte(summary(results)+"\n"+launchTable(results)))
	write("times.csv", times)
	return err
}
