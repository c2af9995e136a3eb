// Package report turns the benchmark's times into tables and charts, and writes its figures into the documentation.
// It needs no GPU.
//
// A workload is a call that can be timed at any length, and a cell is one workload at one length. A variant is another
// way to do a cell's work, timed for comparison. A cell's ratio is CUB's time over ours, so more than 1 is a win. A
// [Family] is one of CUB's kinds of algorithm.
package report

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// Run is what one run of the benchmark measured.
type Run struct {
	Setting string // Names the GPU and the versions of NVRTC and CUB.
	Cells   []Cell
}

// Cell holds the times of one workload at one length.
type Cell struct {
	Algorithm, Workload string
	Length              Length
	CUB, Ours           Times
	Variants            []Variant
}

// Times is how long one side takes.
type Times struct {
	Device time.Duration // On the GPU's clock.
	Wall   time.Duration // Of the call and a wait for it, on the host's clock.
}

// Microseconds returns so many µs as a Duration.
func Microseconds(µs float64) time.Duration {
	return time.Duration(math.Round(µs * float64(time.Microsecond)))
}

// ComparatorRead is the algorithm of the cells in which MergeSort may sort by the keys that its comparator compares.
const ComparatorRead = "MergeSort with its comparator read"

// Variant is the time of another way to do a cell's work.
type Variant struct {
	Name string
	Time time.Duration
}

// These variants show what dependent launch is worth. A chained time is that of one call among many queued together.
const (
	LaunchOff        = "dependent launch off"
	Chained          = "chained"
	ChainedLaunchOff = "chained, dependent launch off"
)

var launchVariants = []string{LaunchOff, Chained, ChainedLaunchOff}

func (c Cell) ratio() float64     { return float64(c.CUB.Device) / float64(c.Ours.Device) }
func (c Cell) wallRatio() float64 { return float64(c.CUB.Wall) / float64(c.Ours.Wall) }

func (c Cell) variant(name string) (time.Duration, bool) {
	for _, v := range c.Variants {
		if v.Name == name {
			return v.Time, true
		}
	}
	return 0, false
}

// Line describes the cell on one line. scratch is its scratch memory over the size of its input.
func (c Cell) Line(scratch float64) string {
	line := fmt.Sprintf("%-30s %10v %5.2fx  CUB %s µs, ours %s; wall %s, %s", c.Workload, c.Length, c.ratio(),
		microseconds(c.CUB.Device), microseconds(c.Ours.Device), microseconds(c.CUB.Wall), microseconds(c.Ours.Wall))
	if scratch > 0 {
		line += fmt.Sprintf(", scratch %.3f", scratch)
	}
	for _, v := range c.Variants {
		line += fmt.Sprintf("; %s %s", v.Name, microseconds(v.Time))
	}
	return line
}

// microseconds formats a time with one decimal if it is below 100 µs, and otherwise with none.
func microseconds(d time.Duration) string {
	decimals := 0
	if d < 100*time.Microsecond {
		decimals = 1
	}
	return strconv.FormatFloat(d.Seconds()*1e6, 'f', decimals, 64)
}

func (r Run) cell(workload string, n Length) (Cell, bool) {
	for _, c := range r.Cells {
		if c.Workload == workload && c.Length == n {
			return c, true
		}
	}
	return Cell{}, false
}

// lengths returns those that were timed, in ascending order.
func (r Run) lengths() (lengths []Length) {
	for _, c := range r.Cells {
		lengths = append(lengths, c.Length)
	}
	slices.Sort(lengths)
	return slices.Compact(lengths)
}

// where returns the run with only some of its cells.
func (r Run) where(keep func(Cell) bool) Run {
	r.Cells = slices.DeleteFunc(slices.Clone(r.Cells), func(c Cell) bool { return !keep(c) })
	return r
}

func (r Run) atPowersOfTwo() Run {
	return r.where(func(c Cell) bool { return c.Length.IsPowerOfTwo() })
}

// Write saves a run in a directory: its data, tables.md, summary.md and a chart for each algorithm.
func Write(directory string, measured Run) error {
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return err
	}
	if err := save(directory, measured); err != nil {
		return err
	}
	// Saving rounds the times. The tables are made from the saved ones, so that they can be made again exactly.
	run, err := load(directory)
	if err != nil {
		return err
	}
	files := map[string]string{"tables.md": run.tables(), "summary.md": run.summaryTable() + "\n" + run.familyTable()}
	for _, g := range run.grids() {
		files[g.chartFile()] = g.chart(run.Setting)
	}
	return writeFiles(directory, files)
}

func writeFiles(directory string, files map[string]string) error {
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}
