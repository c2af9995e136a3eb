package main

import (
	"fmt"
	"runtime"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file has the cells of the CPU backend. The reference of each group is a loop over a Go map.

const cpuRows = 1 << 22

func cpuGroups() (groups []group) {
	number := func(key int32) int32 { return key * 0x2545f491 }
	record := func(key int32) padded { return padded{uint8(key), key >> 8} }
	for _, count := range []int{4, 1000, 100_000, cpuRows / 2} {
		groups = append(groups, cpuGrouping(fmt.Sprint(count, "-numbers"), count, number), cpuGrouping(fmt.Sprint(count, "-structs"), count, record))
	}
	for _, count := range []int{1000, cpuRows / 4} {
		groups = append(groups, cpuJoining(fmt.Sprint(count, "-numbers"), count, number), cpuJoining(fmt.Sprint(count, "-structs"), count, record))
	}
	return groups
}

// cpuKeys returns so many different keys, and cpuRows picks among them.
func cpuKeys[K any](w *work.Space, count int, keyOf func(int32) K) (distinct, picked *device.Vector[K]) {
	distinct = work.Collect(w, iter.Map(iter.Counting[int32](0, count), keyOf))
	return distinct, work.Collect(w, iter.Permute(distinct, iter.Tabulate(cpuRows, ops.Bind(count, randomBelow))))
}

func randomBelow(n, i int) int { return ops.Random{}.IntN(i, n) }

func onHost[T any](w *work.Space, v *device.Vector[T]) (s []T) {
	w.Do(func() (err error) {
		s, err = v.ToSlice()
		return err
	})
	return s
}

func cpuCell(name string, prepare func(w *work.Space) job) *cell {
	return &cell{name: "CPUTables/" + name, bytes: tableRows, prepare: prepare}
}

// withCores returns the reference, and cells that make a call on ever more cores.
func withCores(name string, inGo, prepare func(w *work.Space) job) group {
	g := group{cpuCell(name+"/Go-map", inGo)}
	for cores := 1; cores <= runtime.NumCPU(); cores *= 4 {
		g = append(g, cpuCell(fmt.Sprintf("%s/%d-cores", name, cores), func(w *work.Space) job {
			call := prepare(w).call
			return job{call: func() error {
				runtime.GOMAXPROCS(cores)
				defer runtime.SetDefaultGOMAXPROCS()
				return call()
			}}
		}))
	}
	return g
}

func cpuGrouping[K comparable](name string, count int, keyOf func(int32) K) group {
	return withCores("GroupBy/"+name, func(w *work.Space) job {
		_, picked := cpuKeys(w, count, keyOf)
		keys, values := onHost(w, picked), onHost(w, random[int32](w, cpuRows))
		return job{call: func() error {
			sums := map[K]int32{}
			for i, key := range keys {
				sums[key] += values[i]
			}
			return nil
		}}
	}, func(w *work.Space) job {
		_, keys := cpuKeys(w, count, keyOf)
		values := random[int32](w, cpuRows)
		return inScope(w, func(ex device.Executor) error { return ignoringAnswers(algo.GroupBy(ex, keys, values, sum)) })
	})
}

// cpuJoining's reference knows that right's keys are distinct, and how many pairs there will be.
func cpuJoining[K comparable](name string, count int, keyOf func(int32) K) group {
	return withCores("Join/"+name, func(w *work.Space) job {
		distinct, picked := cpuKeys(w, count, keyOf)
		left, right := onHost(w, picked), onHost(w, distinct)
		return job{call: func() error {
			rowOf := make(map[K]int, len(right))
			for row, key := range right {
				rowOf[key] = row
			}
			l, r := make([]int, 0, len(left)), make([]int, 0, len(left))
			for row, key := range left {
				if partner, found := rowOf[key]; found {
					l, r = append(l, row), append(r, partner)
				}
			}
			runtime.KeepAlive([][]int{l, r})
			return nil
		}}
	}, func(w *work.Space) job {
		right, left := cpuKeys(w, count, keyOf)
		return inScope(w, func(ex device.Executor) error { return ignoringAnswers(algo.Join(ex, left, right)) })
	})
}
