// Neighbours moves particles through a periodic box and, at every step, counts each one's neighbours within a radius
// that keeps changing. It then does the same in plain Go on all cores, and compares the results and the times.
//
//	go run ./examples/neighbours [-n PARTICLES] [-steps N]
//
// By default there are ten million particles on a GPU and 100,000 on the CPU. WARPVEC_DEVICE chooses the device.
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// outcome is what the two versions must agree on.
type outcome struct {
	pairs      []int      // The number of pairs of neighbours at each step.
	particles  []particle // After the last step, in the order of their cells.
	neighbours []int32    // How many neighbours each of those particles has.
}

func (o outcome) equal(other outcome) bool {
	return slices.Equal(o.pairs, other.pairs) && slices.Equal(o.particles, other.particles) &&
		slices.Equal(o.neighbours, other.neighbours)
}

func compare(out io.Writer, dev *device.Device, n, steps int) error {
	particles, grids := scatter(n), schedule(n, steps)

	start := time.Now()
	var firstStep time.Duration
	got, err := searchOnDevice(dev, particles, grids, func(step int) {
		if step == 0 {
			firstStep = time.Since(start)
		}
	})
	if err != nil {
		return err
	}
	// Plain Go may take over a minute, so this is printed before it starts.
	if _, err := fmt.Fprintf(out, `device: %v
warpvec: %v with transfers, of which the first step, with any compiling, took %v
`, dev, time.Since(start).Round(time.Millisecond), firstStep.Round(time.Millisecond)); err != nil {
		return err
	}

	start = time.Now()
	want := searchInPlainGo(particles, grids)
	inPlainGo := time.Since(start)
	if !got.equal(want) {
		return errors.New("the result differs from plain Go's")
	}

	_, err = fmt.Fprintf(out, `plain Go on %d cores: %v
%d particles, %d steps: from %d to %d pairs of neighbours, the same in both
`, runtime.GOMAXPROCS(0), inPlainGo.Round(time.Millisecond), n, steps, slices.Min(got.pairs), slices.Max(got.pairs))
	return err
}

func main() {
	log.SetFlags(0)
	n := flag.Int("n", 0, "the number of particles, or 0 for one that suits the device")
	steps := flag.Int("steps", 100, "the number of steps")
	flag.Parse()
	if flag.NArg() > 0 || *n < 0 || *n > math.MaxInt32 || *steps < 1 || *steps > 1e6 {
		log.Fatal("usage: neighbours [-n PARTICLES] [-steps N], with fewer than 2^31 particles and 1 to a million steps")
	}
	dev, err := device.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	if *n == 0 {
		*n = 100_000
		if dev.Info().GPU {
			*n = 10_000_000
		}
	}
	if err := compare(os.Stdout, dev, *n, *steps); err != nil {
		log.Fatal(err)
	}
	if err := dev.Close(); err != nil {
		log.Fatal(err)
	}
}
