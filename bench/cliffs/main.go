// Cliffs looks for calls that are much slower than their neighbours, or slow to compile. It sweeps the families of
// algorithms over element sizes, lengths just past each power of two, heavy operators and skewed data.
// docs/performance.md describes the method.
//
//	cliffs [-tables | -cpu] [-run REGEXP]
//
// A cell is one call. Its slowdown is its time for each byte of input, over that of its reference: the first cell of its
// group. The output is in the format of Go's benchmarks, and ends with the worst cells. Set WARPVEC_CACHE=off, or the
// times of first uses are those of reading the cache.
package main

import (
	"cmp"
	"embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"regexp"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// cell is a call, with what has been measured of it.
type cell struct {
	name    string
	bytes   int // Of its input.
	prepare func(w *work.Space) job

	firstUse, elapsed time.Duration
	slowdown          float64
}

// job is a cell with its data. Only call is timed.
type job struct {
	reset func() error // It restores the input, and is nil unless call changes that.
	call  func() error
}

// group is cells that should take about the same time for each byte. The first is the reference.
type group []*cell

func allGroups() []group {
	return slices.Concat(sizeGroups(), lengthGroups(), operatorGroups(), skewGroups())
}

func main() {
	log.SetFlags(0)
	only := flag.String("run", "", "time only the cells whose names match this `regexp`, and their references")
	tables := flag.Bool("tables", false, "time the calls on tables, each beside another way to do its work, in place of the sweep")
	cpu := flag.Bool("cpu", false, "time GroupBy and Join on the CPU, beside Go maps, in place of the sweep")
	flag.Parse()
	groups, backend := allGroups(), "cuda"
	switch {
	case *cpu:
		groups, backend = cpuGroups(), "cpu"
	case *tables:
		groups = tableGroups()
	}
	if err := run(backend, groups, *only); err != nil {
		log.Fatal(err)
	}
}

func run(backend string, all []group, only string) error {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("-run: %w", err)
	}
	groups := matching(all, pattern)
	cells := slices.Concat(groups...)
	dev, err := device.Open(backend)
	if err != nil {
		return err
	}
	defer dev.Close()
	fmt.Println("device:", dev)
	if err := compileAll(dev, cells); err != nil {
		return err
	}

	for _, g := range groups {
		for _, c := range g {
			if err := c.measure(dev); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			c.slowdown = c.elapsed.Seconds() / float64(c.bytes) / (g[0].elapsed.Seconds() / float64(g[0].bytes))
			fmt.Println("Benchmark" + c.String())
		}
	}
	printWorst("slowest", cells, func(c *cell) float64 { return c.slowdown })
	printWorst("slowest to compile", cells, func(c *cell) float64 { return c.firstUse.Seconds() })
	return nil
}

func matching(all []group, pattern *regexp.Regexp) (groups []group) {
	for _, g := range all {
		others := slices.DeleteFunc(slices.Clone(g[1:]), func(c *cell) bool { return !pattern.MatchString(c.name) })
		if len(others) > 0 {
			groups = append(groups, slices.Concat(g[:1], others))
		}
	}
	return groups
}

// compileAll notes each cell's first use. Cells compile side by side, with cores to spare for each one's several kernels.
func compileAll(dev *device.Device, cells []*cell) error {
	var compiling errgroup.Group
	compiling.SetLimit(max(1, runtime.GOMAXPROCS(0)*3/4))
	for _, c := range cells {
		compiling.Go(func() error {
			return dev.Warm(func(ex device.Executor) error {
				w := work.Space{Ex: ex}
				j := c.prepare(&w)
				start := time.Now()
				w.Do(j.call)
				c.firstUse = time.Since(start)
				return w.Err
			})
		})
	}
	return compiling.Wait()
}

// measure takes the median time of a call and a wait.
func (c *cell) measure(dev *device.Device) (err error) {
	w := work.Space{Ex: dev}
	defer func() { err = errors.Join(err, w.Close()) }()
	j := c.prepare(&w)
	runs := 3
	if c.bytes < 64<<20 {
		runs = 21
	}
	var times []time.Duration
	for range 1 + runs {
		if j.reset != nil {
			w.Do(j.reset)
		}
		w.Do(dev.Sync)
		start := time.Now()
		w.Do(j.call)
		w.Do(dev.Sync)
		times = append(times, time.Since(start))
	}
	slices.Sort(times[1:])
	c.elapsed = times[1+runs/2]
	return nil
}

func (c *cell) String() string {
	return fmt.Sprintf("%-44s 1 %9.3f ms %6.2f slowdown %5.2f first-s",
		c.name, c.elapsed.Seconds()*1e3, c.slowdown, c.firstUse.Seconds())
}

func printWorst(title string, cells []*cell, badness func(*cell) float64) {
	worst := slices.SortedFunc(slices.Values(cells), func(a, b *cell) int { return cmp.Compare(badness(b), badness(a)) })
	fmt.Printf("\nThe %s:\n", title)
	for _, c := range worst[:min(10, len(worst))] {
		fmt.Println(" ", c)
	}
}
