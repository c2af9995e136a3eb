// Scale times package large on Go slices, beside the same bytes moved with no kernel. docs/scale.md describes the method.
//
//	scale [-huge]
//
// It needs about 30 GiB of the host's memory, and with -huge 100. The output is in the format of Go's benchmarks.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/host"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/large"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

const gibibyte = 1 << 27 // In elements.

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](x T, err error) T {
	check(err)
	return x
}

var ctx = context.Background()

// measure prints the median speed of some runs over n elements, after one that is not counted. reset may be nil.
func measure(name string, n, runs int, reset func(), call func() error) {
	var times []time.Duration
	for range 1 + runs {
		if reset != nil {
			reset()
		}
		start := time.Now()
		check(call())
		times = append(times, time.Since(start))
	}
	speed := func(elapsed time.Duration) float64 { return float64(8*n) / elapsed.Seconds() / 1e9 }
	slices.Sort(times[1:])
	fmt.Printf("BenchmarkScale/%-24s 1 %7.2f GB/s %7.2f first-GB/s\n", name, speed(times[1+runs/2]), speed(times[0]))
}

// newSlice returns ordinary Go memory whose pages exist.
func newSlice(n int) []uint64 {
	s := make([]uint64, n)
	host.InParallel(memory.Bytes(s), func(_ int, share []byte) { clear(share) })
	return s
}

// measureBus times each direction on a stream of its own, a gibibyte at a time.
func measureBus(dev *device.Device, src, dst []uint64) {
	scope := device.NewScope(dev)
	defer scope.Close()
	ups, downs := must(dev.NewStream()), must(dev.NewStream())
	defer ups.Close()
	defer downs.Close()
	in, out := must(device.New[uint64](ups, gibibyte)), must(device.New[uint64](downs, gibibyte))
	defer in.Close()
	defer out.Close()
	from, to := must(device.NewPinned[uint64](scope, gibibyte)), must(device.NewPinned[uint64](scope, gibibyte))

	// moving returns a call that makes some kinds of transfer at once, for all of src.
	moving := func(transfers ...func(lo int) error) func() error {
		return func() error {
			var directions errgroup.Group
			for _, transfer := range transfers {
				directions.Go(func() (err error) {
					for lo := 0; lo < len(src) && err == nil; lo += gibibyte {
						err = transfer(lo)
					}
					return err
				})
			}
			return errors.Join(directions.Wait(), ups.Sync(), downs.Sync())
		}
	}
	up := func(lo int) error { return in.CopyFrom(src[lo:][:gibibyte]) }
	down := func(lo int) error { return out.CopyTo(dst[lo:][:gibibyte]) }
	pinnedUp := func(int) error { return device.Upload(ups, in, from) }
	pinnedDown := func(int) error { return device.Download(downs, to, out) }
	measure("staged/upload", len(src), 3, nil, moving(up))
	measure("staged/round-trip", len(src), 3, nil, moving(up, down))
	measure("staged/two-round-trips", len(src), 3, nil, twice(moving(up, down)))
	measure("pinned/upload", len(src), 3, nil, moving(pinnedUp))
	measure("pinned/round-trip", len(src), 3, nil, moving(pinnedUp, pinnedDown))
	measure("pinned/two-round-trips", len(src), 1, nil, twice(moving(pinnedUp, pinnedDown)))
}

func twice(call func() error) func() error {
	return func() error { return errors.Join(call(), call()) }
}

func scramble(dev *device.Device, s []uint64) {
	check(large.Chunks(ctx, dev, s, s, func(ex device.Executor, out, _ *device.Vector[uint64], offset int) error {
		return algo.Transform(ex, out, iter.Counting(offset, out.Len()), ops.Random{}.Uint64)
	}))
}

// measureSort checks the last result's order and sum.
func measureSort(name string, dev *device.Device, s []uint64, runs int, sort func() error) {
	var before uint64
	measure(name, len(s), runs, func() {
		scramble(dev, s)
		before = must(large.Reduce(ctx, dev, s, 0, ops.Plus))
	}, sort)
	var checkers errgroup.Group
	for lo := 0; lo < len(s); lo += gibibyte {
		checkers.Go(func() error {
			if !slices.IsSorted(s[lo:min(lo+gibibyte+1, len(s))]) {
				return errors.New(name + ": the result is out of order")
			}
			return nil
		})
	}
	check(checkers.Wait())
	if must(large.Reduce(ctx, dev, s, 0, ops.Plus)) != before {
		log.Fatal(name, ": the result has other elements")
	}
}

func triple(x uint64) uint64 { return 3 * x }

// byHand takes a slice through a vector.
func byHand(dev *device.Device, s []uint64, call func(v *device.Vector[uint64]) error) error {
	v := must(device.FromSlice(dev, s))
	return errors.Join(call(v), v.CopyTo(s), v.Close())
}

func measureFitting(name string, dev *device.Device, s []uint64, runs int) {
	measureSort(name+"/Sort", dev, s, runs, func() error { return large.Sort(ctx, dev, s) })
	measureSort(name+"/Sort-by-hand", dev, s, runs, func() error {
		return byHand(dev, s, func(v *device.Vector[uint64]) error { return algo.Sort(dev, v) })
	})
	measure(name+"/Transform", len(s), runs, nil, func() error { return large.Transform(ctx, dev, s, s, triple) })
	measure(name+"/Transform-by-hand", len(s), runs, nil, func() error {
		return byHand(dev, s, func(v *device.Vector[uint64]) error { return algo.Transform(dev, v, v, triple) })
	})
}

func measureSlices(dev *device.Device) {
	src, dst := newSlice(8*gibibyte), newSlice(8*gibibyte)
	measureBus(dev, src, dst)
	measureFitting("1-GiB", dev, src[:gibibyte], 5)
	measureFitting("32-MiB", dev, src[:gibibyte/32], 21)
	measureFitting("1-MiB", dev, src[:gibibyte/1024], 21)

	check(dev.SetMemoryLimit(2 << 30))
	measure("8-GiB/Transform", len(src), 3, nil, func() error { return large.Transform(ctx, dev, dst, src, triple) })
	measure("8-GiB/Reduce", len(src), 3, nil, func() error {
		_, err := large.Reduce(ctx, dev, src, 0, ops.Plus)
		return err
	})
	measureSort("8-GiB/Sort", dev, src, 3, func() error { return large.Sort(ctx, dev, src) })
	check(dev.SetMemoryLimit(0))
}

func main() {
	log.SetFlags(0)
	huge := flag.Bool("huge", false, "also sort 48 GiB")
	flag.Parse()
	dev := must(device.Open("cuda"))
	defer dev.Close()
	fmt.Println("device:", dev)

	var pinned *device.Pinned[uint64]
	unpin := func() {
		check(pinned.Close())
		pinned = nil
		debug.FreeOSMemory()
	}
	measure("NewPinned", 2*gibibyte, 3, unpin, func() (err error) {
		pinned, err = device.NewPinned[uint64](dev, 2*gibibyte)
		return err
	})
	unpin()
	measureSlices(dev)
	if *huge {
		debug.FreeOSMemory()
		s := newSlice(48 * gibibyte)
		measureSort("48-GiB/Sort", dev, s, 1, func() error { return large.Sort(ctx, dev, s) })
	}
}
