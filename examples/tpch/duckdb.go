package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// runDuckDB runs statements in a directory, and returns what they print.
func runDuckDB(program, directory, statements string) (string, error) {
	program, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%w; conda-forge has it as duckdb-cli", err)
	}
	program, err = filepath.Abs(program)
	if err != nil {
		return "", err
	}
	command := exec.Command(program, "-bail", "-csv", "-noheader")
	command.Dir = directory
	command.Stdin = strings.NewReader(statements)
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return string(output), nil
}

var timerLine = regexp.MustCompile(`Run Time \(s\): real ([0-9.]+).*\n`)

// inDuckDB runs a query twice on views of the files, and twice on tables in memory. It times the second run of each.
func inDuckDB(program, directory string, q query) (t timing, _ error) {
	var statements strings.Builder
	for _, kind := range []string{"VIEW", "TEMP TABLE"} { // A temporary table hides the view of its name.
		for _, table := range []string{"customer", "orders", "lineitem"} {
			fmt.Fprintf(&statements, "CREATE %s %s AS FROM '%[2]s.parquet';\n", kind, table)
		}
		fmt.Fprintf(&statements, ".timer on\n%s;\n%[1]s;\n.timer off\n", q.sql)
	}
	output, err := runDuckDB(program, directory, statements.String())
	if err != nil {
		return t, err
	}
	var times []time.Duration
	for _, match := range timerLine.FindAllStringSubmatch(output, -1) {
		elapsed, err := time.ParseDuration(match[1] + "s")
		if err != nil {
			return t, err
		}
		times = append(times, elapsed)
	}
	if len(times) != 4 {
		return t, fmt.Errorf("its output has %d times, and not 4:\n%s", len(times), output)
	}
	t.fromFiles, t.inMemory = times[1], times[3]
	t.answer, err = csv.NewReader(strings.NewReader(timerLine.Split(output, 2)[0])).ReadAll()
	return t, err
}

// equals allows for the rounding of averages, which unlike the decimals have many digits after the point.
func (a answer) equals(b answer) bool {
	alike := func(ours, theirs string) bool {
		_, fraction, _ := strings.Cut(ours, ".")
		x, oursErr := strconv.ParseFloat(ours, 64)
		y, theirsErr := strconv.ParseFloat(theirs, 64)
		return ours == theirs || len(fraction) == averageDigits && oursErr == nil && theirsErr == nil && math.Abs(x-y) < 1e-9
	}
	return slices.EqualFunc(a, b, func(ours, theirs []string) bool { return slices.EqualFunc(ours, theirs, alike) })
}
