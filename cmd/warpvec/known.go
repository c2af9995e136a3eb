package main

import (
	"errors"
	"fmt"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// knownCases are operators that some version of NVIDIA's compiler gets wrong, or hangs on, without our workarounds.
// Each has a kernel of its own, since the mistakes depend on the surrounding code.
var knownCases = []func(device.Executor) error{
	known("max(a, -b, c)", [3]int32{1, -9, 2}, func(a, b, c int32) int32 { return max(a, -b, c) }),
	known("min(-a, b, c)", [3]uint32{1, 7, 9}, func(a, b, c uint32) uint32 { return min(-a, b, c) }),
	known("max(0, min(max(0, min(a, -b)), c))", [3]int32{5, 2, 7},
		func(a, b, c int32) int32 { return max(0, min(max(0, min(a, -b)), c)) }),
	known("max(^c, max(-a, -b))", [3]int32{1, -9, 2}, func(a, b, c int32) int32 { return max(^c, max(-a, -b)) }),
	known("max(0, min(a, 23)) == b", [3]int32{30, 23}, func(a, b, _ int32) bool { return max(0, min(a, 23)) == b }),
	known("int32(-a)", [3]int16{math.MinInt16}, func(a, _, _ int16) int32 { return int32(-a) }),
	known("int32(0 - a)", [3]int16{math.MinInt16}, func(a, _, _ int16) int32 { return int32(0 - a) }),
	known("int32(a * -1)", [3]int16{math.MinInt16}, func(a, _, _ int16) int32 { return int32(a * -1) }),
	known("int32(^a + 1)", [3]int16{math.MinInt16}, func(a, _, _ int16) int32 { return int32(^a + 1) }),
	known("a+b == 0", [3]uint16{1 << 15, 1 << 15}, func(a, b, _ uint16) bool { return a+b == 0 }),
	known("-a < 0", [3]int64{2}, func(a, _, _ int64) bool { return -a < 0 }),
	known("float32(math.Abs(float64(a))) >= 0", [3]float32{float32(math.NaN())},
		func(a, _, _ float32) bool { return float32(math.Abs(float64(a))) >= 0 }),
	greatestMagnitude,
}

// checkKnownCases runs knownCases, each on a stream of its own so that they compile in parallel. Its error names each
// one that gives a wrong result.
func checkKnownCases(dev *device.Device) error {
	failures := make([]error, len(knownCases))
	var group errgroup.Group
	for i, check := range knownCases {
		group.Go(func() error {
			stream, err := dev.NewStream()
			if err != nil {
				return err
			}
			failures[i] = check(stream)
			return stream.Close()
		})
	}
	err := group.Wait()
	return errors.Join(append(failures, err)...)
}

// known returns a case that compares f of args on a device with the same call in Go. text describes f.
func known[T ops.Number, R comparable](text string, args [3]T, f func(a, b, c T) R) func(device.Executor) error {
	return func(ex device.Executor) error {
		src, err := device.FromSlice(ex, args[:])
		if err != nil {
			return err
		}
		dst, err := device.New[R](ex, 1)
		if err != nil {
			return err
		}
		if err := algo.Transform3(ex, dst, src.Slice(0, 1), src.Slice(1, 2), src.Slice(2, 3), f); err != nil {
			return err
		}
		got, err := dst.Get(0)
		if err != nil {
			return err
		}
		if want := f(args[0], args[1], args[2]); got != want {
			return fmt.Errorf("%s of %T %v is %v, but %v in Go", text, args[0], args, got, want)
		}
		return nil
	}
}

// greatestMagnitude is a case whose three-way max appears only once the compiler has inlined the Map's operator into
// the reduction's.
func greatestMagnitude(ex device.Executor) error {
	v, err := device.FromSlice(ex, []int32{-9, 1, 1, 1, 1, 1, 1, 1})
	if err != nil {
		return err
	}
	got, err := algo.Reduce(ex, iter.Map(v, func(x int32) int32 { return max(x, -x) }), 0, ops.Max)
	if err == nil && got != 9 {
		return fmt.Errorf("the greatest max(x, -x) of -9 and seven ones is %d", got)
	}
	return err
}
