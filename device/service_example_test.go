package device_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

func ExampleStream() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	producer, _ := dev.NewStream()
	consumer, _ := dev.NewStream()

	v, _ := device.FromSlice(producer, []int{3, 1, 2})
	_ = algo.MergeSort(producer, v, ops.Less)
	_ = algo.InclusiveScan(consumer, v, v, ops.Plus) // It runs after the sort, because it uses the same elements.
	fmt.Println(v.ToSlice())
	// Output: [1 3 6] <nil>
}

func ExampleDevice_NewStream() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	handle := func(request []int) (int, error) { // Any number of goroutines may be here at once.
		s, err := dev.NewStream()
		if err != nil {
			return 0, err
		}
		defer s.Close()
		v, err := device.FromSlice(s, request)
		if err != nil {
			return 0, err
		}
		defer v.Close()
		return algo.Reduce(s, v, 0, ops.Plus)
	}
	fmt.Println(handle([]int{1, 2, 3}))
	// Output: 6 <nil>
}

func ExampleDevice_SyncContext() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	v, _ := device.FromSlice(dev, []int{2, 1})
	_ = algo.MergeSort(dev, v, ops.Less)

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := dev.SyncContext(ctx); err != nil {
		fmt.Println("gave up:", err)
		return
	}
	fmt.Println(v.ToSlice()) // There is no work left to wait for.
	// Output: [1 2] <nil>
}

// Each piece goes up, is computed on and comes down on one of two streams, so that the steps of different pieces overlap.
func ExampleNewPinned() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	second, _ := dev.NewStream()
	executors := []device.Executor{dev, second}

	const n, piece = 8, 2
	host, _ := device.NewPinned[int](dev, n)
	v, _ := device.NewUninitialized[int](dev, n)
	elements, _ := host.Elements()
	copy(elements, []int{1, 2, 3, 4, 5, 6, 7, 8})

	for lo := 0; lo < n; lo += piece {
		ex, h, w := executors[lo/piece%2], host.Slice(lo, lo+piece), v.Slice(lo, lo+piece)
		_ = device.Upload(ex, w, h)
		_ = algo.Transform(ex, w, w, ops.Negate)
		_ = device.Download(ex, h, w)
	}
	fmt.Println(host.Elements())
	// Output: [-1 -2 -3 -4 -5 -6 -7 -8] <nil>
}

func ExampleDevice_Record() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	v, _ := device.New[int](dev, 3)

	graph, _ := dev.Record(func(ex device.Executor) error {
		if err := algo.MergeSort(ex, v, ops.Less); err != nil {
			return err
		}
		return algo.InclusiveScan(ex, v, v, ops.Plus)
	})
	defer graph.Close()
	for _, request := range [][]int{{3, 1, 2}, {10, 30, 20}} {
		_ = v.CopyFrom(request)
		_ = graph.Run(dev)
		fmt.Println(v.ToSlice())
	}

	_, err := dev.Record(func(ex device.Executor) error {
		_, err := algo.Reduce(ex, v, 0, ops.Plus) // ReduceInto could be recorded.
		return err
	})
	fmt.Println(errors.Is(err, device.ErrNotRecordable))
	// Output:
	// [1 3 6] <nil>
	// [10 30 60] <nil>
	// true
}

func ExampleDevice_Warm() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	fmt.Println(dev.Warm(func(ex device.Executor) error {
		keys, err := device.New[float32](ex, 100_000_000) // It takes no memory, and nothing runs.
		if err != nil {
			return err
		}
		return algo.MergeSort(ex, keys, ops.Less)
	}))
	// Output: <nil>
}

func ExampleDevice_SetMemoryLimit() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	_ = dev.SetMemoryLimit(1000)
	v, _ := device.New[int64](dev, 100)
	defer v.Close()

	_, err := device.New[int64](dev, 100)
	if sizes, ok := errors.AsType[*device.OutOfMemoryError](err); ok {
		fmt.Println(sizes.Requested, sizes.Available)
	}
	fmt.Println(err)
	// Output:
	// 800 200
	// out of memory: 800 bytes are needed, and 200 are available under the device's limit
}

func ExampleDevice_Memory() {
	dev, _ := device.Open("auto")
	defer dev.Close()
	_, _ = device.New[byte](dev, 1000) // Forgotten.

	_ = dev.Trim()
	stats, _ := dev.Memory()
	fmt.Println(stats.InUse, stats.Peak)
	// Output: 0 1000
}

func ExampleSetLogger() {
	device.SetLogger(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	defer device.SetLogger(nil)

	dev, _ := device.Open("auto") // If this falls back to the CPU, the log says why.
	defer dev.Close()
	v, _ := device.FromSlice(dev, []int{1, 2, 3})
	_ = algo.Transform(dev, v, v, ops.Negate) // If this compiles a kernel, the log says how long that took.
	fmt.Println(v.ToSlice())
	// Output: [-1 -2 -3] <nil>
}
