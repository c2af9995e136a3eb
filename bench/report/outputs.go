package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"
)

// outputFiles are in docs/results. Each holds what one command printed, which the page that shows its figures names.
var outputFiles = []string{
	"cliffs.txt", "cpu.txt", "cuda.txt", "examples.txt", "host.txt", "queries.txt", "ranks.txt", "scale.txt", "sweep.txt", "tables.txt",
	"tables-cpu.txt", "terasort.txt",
}

// outputs is the text of those files, one after another.
type outputs string

func loadOutputs(directory string) (outputs, error) {
	var all strings.Builder
	for _, name := range outputFiles {
		text, err := os.ReadFile(filepath.Join(directory, name))
		if err != nil {
			return "", err
		}
		all.Write(text)
	}
	return outputs(all.String()), nil
}

// figures lists what a page may ask for. A benchmark is named as Go prints it, without the word Benchmark.
func (o outputs) figures() template.FuncMap {
	return template.FuncMap{
		"printed":     o.printed,
		"printedTime": o.printedTime,

		"metric":   func(name, unit string) (string, error) { return o.format(name, unit, threeDigits) },
		"time":     func(name string) (string, error) { return o.format(name, "ns/op", withTimeUnit) },
		"speed":    func(name string) (string, error) { return o.format(name, "MB/s", inGigabytes) },
		"speedup":  o.speedup,
		"quotient": o.quotient,

		"roundTrips": o.roundTripTable,
		"programs":   o.programTable,
		"cpuCells":   o.cpuTable,
		"cpuGrid":    o.cpuGrid,
		"cpuSummary": o.cpuSummary,
		"cliffs":     o.cliffTable,
		"tableCalls": o.tableCallTable,
	}
}

// printed returns what the first group of a regular expression matches.
func (o outputs) printed(pattern string) (string, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return "", err
	}
	match := compiled.FindStringSubmatch(string(o))
	if len(match) < 2 {
		return "", fmt.Errorf("no output matches a group in %s", pattern)
	}
	return match[1], nil
}

func (o outputs) printedTime(pattern string) (string, error) {
	text, err := o.printed(pattern)
	if err != nil {
		return "", err
	}
	elapsed, err := time.ParseDuration(text)
	return withTimeUnit(float64(elapsed)), err
}

// benchmarks returns the median, for each benchmark, of what it reported in one unit.
func (o outputs) benchmarks(unit string) map[string]float64 {
	line := regexp.MustCompile(`(?m)^Benchmark(\S+).*\s([0-9.]+) ` + regexp.QuoteMeta(unit) + `(\s|$)`)
	values := map[string][]float64{}
	for _, match := range line.FindAllStringSubmatch(string(o), -1) {
		if value, err := strconv.ParseFloat(match[2], 64); err == nil {
			values[match[1]] = append(values[match[1]], value)
		}
	}
	medians := map[string]float64{}
	for name, v := range values {
		medians[name] = median(v)
	}
	return medians
}

// metric finds a benchmark by its whole name, or else by its name without the number of cores that Go appends.
func (o outputs) metric(name, unit string) (float64, error) {
	all := o.benchmarks(unit)
	if value, ok := all[name]; ok {
		return value, nil
	}
	withCores := regexp.MustCompile(`^` + regexp.QuoteMeta(name) + `-\d+$`)
	names := slices.Sorted(maps.Keys(all))
	if i := slices.IndexFunc(names, withCores.MatchString); i >= 0 {
		return all[names[i]], nil
	}
	return 0, fmt.Errorf("no benchmark %s reported %s", name, unit)
}

func (o outputs) format(name, unit string, text func(float64) string) (string, error) {
	value, err := o.metric(name, unit)
	return text(value), err
}

// quotient returns what one benchmark reported in a unit, over what another did.
func (o outputs) quotient(name, other, unit string) (string, error) {
	a, errA := o.metric(name, unit)
	b, errB := o.metric(other, unit)
	return twoDecimals(a / b), cmp.Or(errA, errB)
}

// speedup returns the time of one benchmark over that of another.
func (o outputs) speedup(slow, fast string) (string, error) {
	before, err := o.metric(slow, "ns/op")
	if err != nil {
		return "", err
	}
	after, err := o.metric(fast, "ns/op")
	return fmt.Sprintf("%.1fx", before/after), err
}

// threeDigits keeps three significant digits, and all that stand before the point.
func threeDigits(x float64) string {
	decimals := 2 - int(math.Floor(math.Log10(max(x, 1e-3))))
	return strconv.FormatFloat(x, 'f', max(decimals, 0), 64)
}

func inGigabytes(megabytes float64) string { return threeDigits(megabytes/1e3) + " GB/s" }

func withTimeUnit(nanoseconds float64) string {
	switch {
	case nanoseconds < 1e6:
		return threeDigits(nanoseconds/1e3) + " µs"
	case nanoseconds < 1e9:
		return threeDigits(nanoseconds/1e6) + " ms"
	default:
		return threeDigits(nanoseconds/1e9) + " s"
	}
}
