package main

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/cache"
	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/mpi"
	"github.com/warpvec/warpvec/internal/nccl"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// doctor describes the machine, and reports whether it has a GPU and every device works.
func doctor(w io.Writer) (healthy bool) {
	// report prints a line with the finding, or else with the problem, and returns whether there was none.
	report := func(subject string, finding any, problem error) bool {
		if problem != nil {
			finding = "PROBLEM: " + problem.Error()
		}
		_, _ = fmt.Fprintf(w, "%-8s%v\n", subject, finding)
		return problem == nil
	}
	report("go", fmt.Sprint(runtime.Version(), " on ", runtime.GOOS, "/", runtime.GOARCH), nil)

	major := nvrtc.Newest
	var gpus int
	version, err := driver.Load()
	if err == nil {
		major = version.Major()
		gpus, err = driver.Count()
	}
	healthy = report("driver", fmt.Sprintf("for CUDA %v; GPUs: %d", version, gpus), err) && gpus > 0

	var found string
	compiler, err := nvrtc.Load(major)
	if err == nil {
		found = fmt.Sprintf("%v, from %s", compiler, compiler.Path)
	}
	report("nvrtc", found, err)

	found, err = describeCache()
	report("cache", found, err) // A machine without a cache is still healthy: programs only start more slowly.

	// Only package distributed uses these two, so their absence is no problem.
	launcher, _ := mpi.FindLauncher()
	report("mpi", orAbsence(mpi.Load(launcher)), nil)
	report("nccl", orAbsence(nccl.Load()), nil)

	names := []string{"cpu"}
	for ordinal := range gpus {
		names = append(names, fmt.Sprint("cuda:", ordinal))
	}
	for _, name := range names {
		found, err = examine(name)
		healthy = report(name, found, err) && healthy
	}
	return healthy
}

func orAbsence[T fmt.Stringer](library T, err error) string {
	if err != nil {
		return "none, which only matters to jobs of several processes: " + err.Error()
	}
	return library.String()
}

func describeCache() (string, error) {
	disk, err := cache.Default()
	if errors.Is(err, cache.ErrOff) {
		return err.Error(), nil
	}
	if err != nil {
		return "", err
	}
	count, size, err := disk.Usage()
	if err == nil {
		err = checkWritable(disk.Directory)
	}
	if err != nil {
		return "", fmt.Errorf("new kernels cannot be kept (%w): set WARPVEC_CACHE to a writable directory", err)
	}
	return fmt.Sprintf("%s; %d kernels in %.1f of %d MiB",
		disk.Directory, count, float64(size)/(1<<20), disk.Limit>>20), nil
}

func checkWritable(directory string) error {
	if err := os.MkdirAll(directory, 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(directory, "doctor")
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// examine opens a device, tests it and describes it.
func examine(name string) (string, error) {
	dev, err := device.Open(name)
	if err != nil {
		return "", err
	}
	defer dev.Close()
	start := time.Now()
	stats, err := dev.Memory()
	if err == nil {
		err = selfTest(dev)
	}
	if err == nil {
		err = checkKnownCases(dev)
	}
	if err != nil {
		return "", fmt.Errorf("the self-test failed on %v: %w", dev, err)
	}
	return fmt.Sprintf("%v with %.1f GiB; the self-test passed in %v",
		dev, float64(stats.Total)/(1<<30), time.Since(start).Round(time.Millisecond)), nil
}

func scramble(x int) int { return x * x % 1009 }

// selfTest takes data through a translated operator and a sort, and makes an operator panic.
func selfTest(dev *device.Device) error {
	want := rand.Perm(100_000)
	v, err := device.FromSlice(dev, want)
	if err != nil {
		return err
	}
	got := make([]int, len(want))
	if err := algo.Transform(dev, v, v, scramble); err != nil {
		return err
	}
	if err := algo.MergeSort(dev, v, ops.Less); err != nil {
		return err
	}
	if err := v.CopyTo(got); err != nil {
		return err
	}
	for i, x := range want {
		want[i] = scramble(x)
	}
	slices.Sort(want)
	if !slices.Equal(got, want) {
		return errors.New("a Transform and a sort gave the wrong result")
	}
	err = algo.Transform(dev, v, v, func(x int) int { return 1 / x })
	if err == nil {
		err = dev.Sync()
	}
	switch {
	case err == nil:
		return errors.New("a division by zero went unnoticed")
	case errors.Is(err, ops.ErrPanic):
		return nil
	}
	return err
}
