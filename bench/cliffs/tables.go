package main

import (
	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/math32"
	"github.com/warpvec/warpvec/ops"
	"github.com/warpvec/warpvec/strvec"
)

// This file has the calls on tables. The reference of each group is the way to do without them, or a bound on their speed.

const tableRows = 1 << 28

func tableGroups() (groups []group) {
	for _, count := range []int{4, 64, 1000, 8000, 30_000, 100_000, 1_000_000, 10_000_000, tableRows} {
		groups = append(groups, groupingGroup(count))
	}
	groups = append(groups, keyKindsGroup(1000), keyKindsGroup(1_000_000), distinctKindsGroup())
	return append(groups, insertGroup(), findGroup(), wideMapGroup(), joinGroup(), joinKindsGroup(), argSortGroup(), wordCountGroup(),
		queryGroup(), columnsGroup(), centroidGroup(),
		segmentedScanGroup("short", 4, 0), segmentedScanGroup("long", 1<<16, 0), segmentedScanGroup("uneven", 64, 1<<20))
}

// tableCell returns a cell whose slowdown is simply its time over its reference's.
func tableCell(name string, prepare func(w *work.Space) job) *cell {
	return &cell{name: "Tables/" + name, bytes: tableRows, prepare: prepare}
}

// inScope returns a job for a call that allocates, which frees what that makes.
func inScope(w *work.Space, call func(ex device.Executor) error) job {
	return job{call: func() error {
		scope := device.NewScope(w.Ex)
		defer scope.Close()
		return call(scope)
	}}
}

func argSortGroup() group {
	floats := func(w *work.Space) *device.Vector[float32] {
		return work.Collect(w, iter.Tabulate(tableRows, ops.Random{}.Float32))
	}
	return group{
		tableCell("argsort/SortByKey", func(w *work.Space) job {
			unsorted, keys, rows := floats(w), work.Allocate[float32](w, tableRows), work.Allocate[int32](w, tableRows)
			return job{func() error { return algo.Copy(w.Ex, keys, unsorted) }, func() error { return algo.SortByKey(w.Ex, keys, rows) }}
		}),
		tableCell("argsort/ArgSort", func(w *work.Space) job {
			keys, rows := floats(w), work.Allocate[int32](w, tableRows)
			return job{call: func() error { return algo.ArgSort(w.Ex, rows, keys) }}
		}),
	}
}

// wordByte returns byte i of a text whose words follow Zipf's law, among a million. Each 12 bytes hold two words.
func wordByte(i int) byte {
	pair, at := i/12, i%12
	split := 3 + pair%7 // Where the second word starts.
	if at == split-1 || at == 11 {
		return ' '
	}
	word := 2 * pair
	if at >= split {
		word, at = word+1, at-split
	}
	rank := uint64(math32.Pow(1e6, ops.Random{}.Float32(word)))
	return 'a' + byte(rank*0x9e3779b97f4a7c15>>(5*at+16)&31)%26
}

func wordCountGroup() group {
	withText := func(name string, call func(ex device.Executor, text *device.Vector[byte]) error) *cell {
		return tableCell("words/"+name, func(w *work.Space) job {
			text := work.Collect(w, iter.Tabulate(256<<20, wordByte))
			return inScope(w, func(ex device.Executor) error { return call(ex, text) })
		})
	}
	return group{
		withText("Fields", func(ex device.Executor, text *device.Vector[byte]) error {
			return ignoringAnswer(strvec.Fields(ex, text))
		}),
		withText("count", func(ex device.Executor, text *device.Vector[byte]) error {
			words, err := strvec.Fields(ex, text)
			if err != nil {
				return err
			}
			codes, dictionary, err := strvec.Encode(ex, words)
			if err != nil {
				return err
			}
			counts, err := device.New[int](ex, dictionary.Len())
			if err != nil {
				return err
			}
			return algo.HistogramEven(ex, counts, codes, 0, max(1, counts.Len()))
		}),
	}
}

// segmentedScanGroup scans segments of one length. If merged is not 0, every other stretch of so many elements is one segment.
func segmentedScanGroup(name string, length, merged int) group {
	startOf := func(i int) int {
		if merged != 0 && i/merged%2 == 1 {
			return i / merged * merged
		}
		return i / length * length
	}
	name = "scan-" + name + "/"
	return group{
		tableCell(name+"InclusiveScanByKey", func(w *work.Space) job {
			dst, src := work.Allocate[int32](w, tableRows), random[int32](w, tableRows)
			keys := work.Collect(w, iter.Tabulate(tableRows, func(i int) int32 { return int32(startOf(i)) }))
			return job{call: func() error { return algo.InclusiveScanByKey(w.Ex, dst, keys, src, ops.Equal, sum) }}
		}),
		tableCell(name+"SegmentedInclusiveScan", func(w *work.Space) job {
			dst, src := work.Allocate[int32](w, tableRows), random[int32](w, tableRows)
			offsets := work.Collect(w, iter.Tabulate(tableRows/length+1, func(i int) int32 { return int32(startOf(i * length)) }))
			return job{call: func() error { return algo.SegmentedInclusiveScan(w.Ex, dst, src, offsets, sum) }}
		}),
	}
}
