// Package vectorsort sorts signed integers in place, by a quicksort that uses vector instructions. It has two kernels in assembly:
// one partitions, and one sorts a window of eight vectors by a network. The same text gives both for AVX2 and for AVX-512, and for
// keys of 4 and of 8 bytes.
package vectorsort

import (
	"math/bits"
	"slices"

	"github.com/warpvec/warpvec/internal/memory"
)

// Key is a type that can be sorted.
type Key interface{ int32 | int64 }

// InstructionSet has the kernels for one kind of processor.
type InstructionSet struct {
	Name         string
	narrow, wide kernels // For keys of 4 and of 8 bytes.
}

type kernels struct {
	lanes int // The keys in a vector.

	// partition moves the keys that are below the pivot to the front, and returns the number of their bytes. It takes whole vectors,
	// and at least a window of them.
	partition func(keys []byte, pivot int64) int
	// network sorts a window.
	network func(keys []byte, stages []laneStage)
	stages  []laneStage
}

const windowVectors, maxLanes = 8, 16

// Sort sorts keys in ascending order, on so many cores.
func Sort[K Key](set *InstructionSet, keys []K, cores int) {
	s := sorter[K]{kernels: &set.narrow, keys: keys}
	if len(memory.Bytes(keys)) == 8*len(keys) {
		s.kernels = &set.wide
	}
	const tasksPerCore = 4 // Pivots divide the keys only roughly as they should.
	tasks := 1
	if cores > 1 {
		tasks = cores * tasksPerCore
	}
	s.sortInParallel(tasks, 2*bits.Len(uint(len(keys))))
}

// sorter sorts some adjacent keys, and touches no others.
type sorter[K Key] struct {
	*kernels
	keys    []K
	covered int // Where the last window ended.
	sample  [windowVectors * maxLanes]K
}

func (s *sorter[K]) window() int { return windowVectors * s.lanes }

func (s *sorter[K]) of(keys []K) *sorter[K] { return &sorter[K]{kernels: s.kernels, keys: keys} }

// sort sorts the part from lo up to hi, all of whose keys lie between those before it and those after it. It gives up on a run of
// bad pivots after so many levels.
//
// A short part needs no padding. Its window takes in the keys that follow, which the network leaves within their own parts. Those
// of the parts that it covers whole are then sorted too.
func (s *sorter[K]) sort(lo, hi, levels int) {
	for ; hi > s.covered && hi-lo > 1; levels-- {
		switch {
		case levels == 0 || len(s.keys) < s.window():
			slices.Sort(s.keys[lo:hi])
			return
		case hi-lo <= s.window():
			s.covered = min(lo+s.window(), len(s.keys))
			s.network(memory.Bytes(s.keys[s.covered-s.window():s.covered]), s.stages)
			return
		}
		s.covered = 0 // The partition undoes what the last window did here.
		below, rest := divide(s.keys[lo:hi], s.pivot(s.keys[lo:hi]), s.partitionAny)
		s.sort(lo, lo+below, levels-1)
		lo += rest
	}
}

// divide partitions keys around a pivot, which is one of them. Those before `below` and those from `rest` on remain to be sorted.
func divide[K Key](keys []K, pivot K, partition func([]K, K) int) (below, rest int) {
	below = partition(keys, pivot)
	switch {
	case below > 0:
		return below, below
	case pivot+1 < pivot: // It is the least key, and the greatest that there can be.
		return 0, len(keys)
	}
	return 0, partition(keys, pivot+1) // It is the least key, so this sets all its copies aside.
}

// pivot returns a key near the median. There must be a window of them.
func (s *sorter[K]) pivot(keys []K) K {
	const minSampledWindows = 32
	if len(keys) < minSampledWindows*s.window() {
		step := len(keys) / 9
		medianAt := func(i int) K { return median(keys[i*step], keys[(i+3)*step], keys[(i+6)*step]) }
		return median(medianAt(0), medianAt(1), medianAt(2))
	}
	const goldenRatio = 0x9e3779b97f4a7c15 // Its multiples fall in step with no period of the keys.
	sample := s.sample[:s.window()]
	for i := range sample {
		at, _ := bits.Mul64(uint64(i)*goldenRatio, uint64(len(keys)))
		sample[i] = keys[at]
	}
	s.network(memory.Bytes(sample), s.stages)
	return sample[len(sample)/2]
}

func median[K Key](a, b, c K) K { return max(min(a, b), min(max(a, b), c)) }

// partitionAny is the kernel for any number of keys from a window on, and returns the number below the pivot.
func (s *sorter[K]) partitionAny(keys []K, pivot K) int {
	whole := len(keys) &^ (s.lanes - 1)
	below := len(memory.As[K](memory.Bytes(keys)[:s.partition(memory.Bytes(keys[:whole]), int64(pivot))]))
	for i := whole; i < len(keys); i++ {
		key := keys[i]
		keys[i], keys[below] = keys[below], key
		if key < pivot {
			below++
		}
	}
	return below
}
