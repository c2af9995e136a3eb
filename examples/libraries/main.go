// Libraries calls the standard library and an unmodified dependency from operators. It searches for a number whose
// SHA-256 starts with zeros, and counts points by S2 cell. It then does the same in plain Go on all cores, and compares
// the results and the times.
//
//	go run -C examples/libraries . [-bits BITS] [-points N] [-level LEVEL]
//
// By default the work is larger on a GPU. WARPVEC_DEVICE chooses the device.
package main

//go:generate go tool warpvec generate

import (
	"cmp"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

func main() {
	bits := flag.Int("bits", 0, "how many zero bits the hash must start with (default 28 on a GPU, 20 on the CPU)")
	points := flag.Int("points", 0, "how many points to count (default 100 million on a GPU, 2 million on the CPU)")
	level := flag.Int("level", 6, "the level of the cells, from 0 to 10")
	flag.Parse()
	dev, err := device.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	if !dev.Info().GPU {
		*bits, *points = cmp.Or(*bits, 20), cmp.Or(*points, 2e6)
	}
	err = run(os.Stdout, dev, cmp.Or(*bits, 28), cmp.Or(*points, 100e6), *level)
	if err := errors.Join(err, dev.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, dev *device.Device, bits, points, level int) error {
	if bits < 1 || bits > 48 || points < 1 || level < 0 || level > 10 {
		return errors.New("-bits must be from 1 to 48, -points positive, and -level from 0 to 10")
	}
	fmt.Fprintln(out, "on", dev)
	if err := reportSearch(out, dev, bits); err != nil {
		return err
	}
	return reportCells(out, dev, points, level)
}

// race times work on the device, once its kernels are compiled, and the same work in plain Go.
func race(out io.Writer, onDevice func() error, inGo func()) error {
	if err := onDevice(); err != nil {
		return err
	}
	start := time.Now()
	if err := onDevice(); err != nil {
		return err
	}
	ours := time.Since(start)
	start = time.Now()
	inGo()
	fmt.Fprintf(out, "  warpvec took %v, and plain Go on %d cores %v\n",
		ours.Round(time.Microsecond), runtime.GOMAXPROCS(0), time.Since(start).Round(time.Microsecond))
	return nil
}

// onAllCores calls work once for each core.
func onAllCores(work func(core, cores int)) {
	var all sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for core := range cores {
		all.Go(func() { work(core, cores) })
	}
	all.Wait()
}
