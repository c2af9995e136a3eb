// Programs times whole kernels, written in the Go that comes first to mind, beside the same in plain CUDA, and checks
// that the two agree. docs/performance.md describes the method.
//
//	programs -peer PROGRAM [-run REGEXP]
//
// The peer is built from peer/programs.cu. The output is in the format of Go's benchmarks.
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// program is one way to write a computation. The peer knows it by the part of its name before any slash.
type program struct {
	name    string
	prepare func(w *work.Space) job
}

// job is a program with its data.
type job struct {
	call   func() error
	result *device.Vector[float32]
}

func main() {
	log.SetFlags(0)
	peerPath := flag.String("peer", "", "the `program` built from peer/programs.cu")
	only := flag.String("run", "", "time only the programs whose names match this `regexp`")
	flag.Parse()
	if err := run(*peerPath, *only); err != nil {
		log.Fatal(err)
	}
}

func run(peerPath, only string) error {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("-run: %w", err)
	}
	peer, err := runPeer(peerPath)
	if err != nil {
		return err
	}
	dev, err := device.Open("cuda")
	if err != nil {
		return err
	}
	defer dev.Close()
	fmt.Println("device:", dev)

	var failures error
	for _, p := range programs {
		if !pattern.MatchString(p.name) {
			continue
		}
		peerName, _, _ := strings.Cut(p.name, "/")
		ours, err := measure(dev, p)
		theirs := peer[peerName]
		if err == nil {
			err = compare(ours.samples, theirs.samples)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", p.name, err))
			continue
		}
		fmt.Printf("BenchmarkProgram/%-24s 1 %8.3f ms %8.3f CUDA-ms %5.2f ratio\n",
			p.name, ours.milliseconds, theirs.milliseconds, theirs.milliseconds/ours.milliseconds)
	}
	return failures
}

// measurement is a program's time, and evenly spaced elements of its result.
type measurement struct {
	milliseconds float64
	samples      []float32
}

// Each side takes the median of so many rounds, after one that warms up. A round is so many calls and a wait.
const rounds, callsPerRound = 5, 10

func measure(dev *device.Device, p program) (m measurement, err error) {
	w := work.Space{Ex: dev}
	defer func() { err = errors.Join(err, w.Close()) }()
	j := p.prepare(&w)
	var times []float64
	for range 1 + rounds {
		start := time.Now()
		for range callsPerRound {
			w.Do(j.call)
		}
		w.Do(dev.Sync)
		times = append(times, time.Since(start).Seconds()*1e3/callsPerRound)
	}
	slices.Sort(times[1:])
	return measurement{times[1+rounds/2], sample(&w, j.result)}, nil
}

// compare allows for the multiply-adds that CUDA fuses, and for sums whose terms cancel.
func compare(ours, theirs []float32) error {
	if len(ours) != len(theirs) {
		return fmt.Errorf("the peer gave %d samples, and not %d", len(theirs), len(ours))
	}
	var mean float64
	for _, x := range theirs {
		mean += math.Abs(float64(x)) / float64(len(theirs))
	}
	for i := range ours {
		if difference := math.Abs(float64(ours[i] - theirs[i])); !(difference <= 1e-3*mean) {
			return fmt.Errorf("sample %d is %v, and CUDA's is %v", i, ours[i], theirs[i])
		}
	}
	return nil
}
