// Cpu times the CPU backend on all cores: beside C++, beside parallel loops written by hand in Go, beside package slices, and beside
// itself on one core. It prints in the form of Go's benchmarks. docs/performance.md describes the method, and
// scripts/gpu-kit builds the peer.
package main

import (
	"embed"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

var (
	peerPath = flag.String("peer", "", "the `program` built from peer/peer.cpp")
	only     = flag.String("run", "", "time only the cells whose names match this `regexp`")
	power    = flag.Int("size", 26, "the length, as a `power` of two")
)

// cell is one line of the output. It makes its data in a space, and returns the times in ms of its baseline and of our call.
type cell struct {
	name    string
	measure func(w *work.Space, n int) (baseline, ours float64)
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	pattern, err := regexp.Compile(*only)
	if err != nil {
		return fmt.Errorf("-run: %w", err)
	}
	dev, err := device.Open("cpu")
	if err != nil {
		return err
	}
	defer dev.Close()
	fmt.Println("device:", dev)
	for _, c := range slices.Concat(cellsBesideCXX(), cellsBesideGo(), cellsBesideSlices(), scalingCells()) {
		if !pattern.MatchString(c.name) {
			continue
		}
		w := work.Space{Ex: dev}
		baseline, ours := c.measure(&w, 1<<*power)
		if err := w.Close(); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Printf("Benchmark%-44s 1 %9.2f baseline-ms %9.2f ms %6.2f ratio\n", c.name, baseline, ours, baseline/ours)
	}
	return nil
}

// stopwatch collects the times of one call.
type stopwatch []float64

// time runs reset, which may be nil, off the clock and then call on it.
func (s *stopwatch) time(w *work.Space, reset, call func() error) {
	if reset != nil {
		w.Do(reset)
	}
	start := time.Now()
	w.Do(call)
	*s = append(*s, time.Since(start).Seconds()*1000)
}

// isDone reports whether there are enough times. The first only warms up, and slow calls get fewer.
func (s stopwatch) isDone() bool { return len(s) >= 10 || len(s) >= 4 && s[len(s)-1] > 60 }

func (s stopwatch) median() float64 { return slices.Sorted(slices.Values(s[1:]))[len(s[1:])/2] }

func medianTime(w *work.Space, reset, call func() error) float64 {
	runtime.GC()
	var s stopwatch
	for !s.isDone() {
		s.time(w, reset, call)
	}
	return s.median()
}

func onOneCore(measure func() float64) float64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	return measure()
}

// peerTime has the peer time some work on n elements of a type.
func peerTime(w *work.Space, name, element string, n int) (ms float64) {
	w.Do(func() error {
		command := exec.Command(*peerPath, name, element, strconv.Itoa(n))
		command.Stderr = os.Stderr
		printed, err := command.Output()
		if err != nil {
			return fmt.Errorf("-peer: %w", err)
		}
		ms, err = strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
		return err
	})
	return ms
}

// randomNumbers returns integers with uniform bits, or floats from 0 up to 1.
func randomNumbers[T ops.Number](n int, seed uint64) iter.Range[T] {
	return iter.Tabulate(n, func(i int) T {
		var generator rand.PCG
		generator.Seed(seed, uint64(i))
		if isFloat := T(1)/2 != 0; isFloat {
			return T(float64(generator.Uint64()>>11) * 0x1p-53)
		}
		return T(generator.Uint64())
	})
}

// runsOfSixteen returns keys in runs of random length, 16 on average.
func runsOfSixteen(n int) iter.Range[int32] {
	shifts := iter.Permute(randomNumbers[int32](n, 3), iter.Tabulate(n, func(i int) int { return i / 16 }))
	return iter.Map(iter.Zip(iter.Counting[int32](0, n), shifts),
		func(p iter.Pair[int32, int32]) int32 { return (p.First + p.Second&15) / 16 })
}
