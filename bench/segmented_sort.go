package main

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
)

func init() {
	for _, layout := range []string{"mean-8", "mean-64", "mean-256", "mean-4096", "mean-65536", "few-large", "uneven"} {
		workloads = append(workloads, segmentedSorts[int32](layout)...)
		workloads = append(workloads, segmentedSorts[int64](layout)...)
	}
}

// sortOffsets cuts n elements into segments whose lengths are uniform around a mean. That is 256 for the layout
// "mean-256" and n/64 for "few-large". "uneven" has one segment of n/8, and then a mean of 16.
func sortOffsets(layout string, n int) []int32 {
	mean, _ := strconv.Atoi(strings.TrimPrefix(layout, "mean-"))
	offsets := []int32{0, 0}
	switch layout {
	case "few-large":
		mean = max(1, n/64)
	case "uneven":
		mean = 16
		offsets[1] = int32(n / 8)
	}
	for state, end := uint64(1), int(offsets[1]); end < n; {
		state = state*6364136223846793005 + 1442695040888963407
		end = min(n, end+int(state>>33)%(2*mean+1))
		offsets = append(offsets, int32(end))
	}
	return offsets
}

func segmentedSorts[T int32 | int64](layout string) []workload {
	element := reflect.TypeFor[T]()
	of := func(algorithm, name string, sort func(device.Executor, iter.Range[T], iter.Range[int32]) error) workload {
		prepare := func(w *work.Space, n int) job {
			bounds := sortOffsets(layout, n)
			keys, offsets := work.Allocate[T](w, n), work.Allocate[int32](w, len(bounds))
			w.Do(func() error { return offsets.CopyFrom(bounds) })
			return job{
				reset:    func() error { return fill(w.Ex, keys, randomBits{1, 1}, makeInteger[T]) },
				call:     func() error { return sort(w.Ex, keys, offsets) },
				checksum: func() (digest, error) { return checksum(w.Ex, keys) },
			}
		}
		return workload{
			algorithm: algorithm, name: name + "/" + element.Name() + "/" + layout, elementSize: int(element.Size()),
			slowPeer: layout == "uneven" && algorithm == "SegmentedRadixSort", prepare: prepare,
		}
	}
	byLess := func(ex device.Executor, keys iter.Range[T], offsets iter.Range[int32]) error {
		return algo.SegmentedSort(ex, keys, offsets, less[T])
	}
	both := []workload{
		of("SegmentedSort", "segmented-sort", byLess),
		of("SegmentedRadixSort", "segmented-radix-sort", algo.SegmentedRadixSort[T, int32]),
	}
	if layout == "mean-8" || layout == "mean-64" { // CUB's radix sort gives each segment a block, and is not meant for these.
		return both[:1]
	}
	return both
}
