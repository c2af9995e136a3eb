package dense

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/warpvec/warpvec/device"
)

// Main is a command that runs batches of kernels on the device that its argument names. It prints each expression
// whose result is not Go's, and each kernel that fails or hangs, and then exits with status 1.
func Main(batches ...[]Kernel) {
	part := flag.Int("part", 0, "which part to check")
	parts := flag.Int("of", 1, "how many processes share the work")
	limit := flag.Duration("limit", 2*time.Minute, "how long a kernel may take to compile and run")
	flag.Parse()
	dev, err := device.Open(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}

	var mu sync.Mutex
	var expressions, wrong, failed int
	var group errgroup.Group
	group.SetLimit(max(1, runtime.GOMAXPROCS(0) / *parts))
	for i := *part; i < len(batches); i += *parts {
		for _, kernel := range batches[i] {
			group.Go(func() error {
				found, err := kernel.runWithin(dev, *limit)
				mu.Lock()
				defer mu.Unlock()
				if err != nil {
					failed++
					fmt.Printf("FAILED in %s: %v\n\t%s\n", kernel.place, err, strings.Join(kernel.expressions, "\n\t"))
					return nil
				}
				expressions += len(kernel.expressions)
				wrong += len(found)
				for _, index := range slices.Sorted(maps.Keys(found)) {
					fmt.Printf("WRONG in %s: %s %s\n", kernel.place, kernel.expressions[index], found[index])
				}
				return nil
			})
		}
	}
	_ = group.Wait() // The goroutines count their failures, and return no error.
	fmt.Printf("%d expressions ran on %v: %d were wrong, and %d kernels failed\n", expressions, dev, wrong, failed)
	if wrong+failed > 0 {
		os.Exit(1)
	}
}

// runWithin runs the kernel on a stream of its own, which it abandons after the limit.
func (k Kernel) runWithin(dev *device.Device, limit time.Duration) (mismatches, error) {
	stream, err := dev.NewStream()
	if err != nil {
		return nil, err
	}
	found := mismatches{}
	done := make(chan error, 1)
	go func() {
		defer stream.Close()
		done <- k.run(stream, found)
	}()
	select {
	case err := <-done:
		return found, err
	case <-time.After(limit):
		return nil, fmt.Errorf("it has not ended after %v", limit)
	}
}
