package algo

import (
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/hashtable"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file estimates how many distinct keys a range has, from the hashes of a sample.

const (
	minSampledRows = 1 << 15 // Fewer rows are taken to be all different.
	firstSample    = 1 << 15
	lastSample     = 1 << 20
)

// estimateKeys returns a number that the distinct keys seldom exceed by much.
func estimateKeys[K comparable](scope *device.Scope, keys iter.Range[K]) (int, error) {
	n := keys.Len()
	if n < minSampledRows {
		return n, nil
	}
	c, err := takeCensus(scope, keys, min(firstSample, n/32))
	// Keys of very different frequencies need a longer sample. It costs little beside the work that many keys take.
	if longer := min(lastSample, n/256); err == nil && c.once > c.distinct/8 && longer > 2*firstSample {
		c, err = takeCensus(scope, keys, longer)
	}
	// By Chao's estimator, the sample has missed at least once*once / (2*twice) keys.
	return max(1, min(n, c.distinct+c.once+c.once*c.once/(c.twice+1))), err
}

// census counts the distinct keys of a sample, and those that it has just once and just twice.
type census struct{ distinct, once, twice int }

func (a census) plus(b census) census {
	return census{a.distinct + b.distinct, a.once + b.once, a.twice + b.twice}
}

func takeCensus[K comparable](scope *device.Scope, keys iter.Range[K], length int) (census, error) {
	rows := iter.Tabulate(length, ops.Bind(keys.Len(), sampledRow))
	hash := ops.Bind(hashtable.NewHasher[K](), hashOfSample[K])
	hashes, err := Collect(scope, iter.Map(iter.Zip(iter.Counting(0, length), iter.Permute(keys, rows)), hash))
	if err != nil {
		return census{}, err
	}
	defer hashes.Close()
	if err := Sort(scope, hashes); err != nil {
		return census{}, err
	}
	return Reduce(scope, iter.Tabulate(length, ops.Bind(hashes.Span(), censusOfRun)), census{}, census.plus)
}

// sampledRow picks rows at random, so that neither a period nor an order in the keys hides their repeats.
func sampledRow(n, i int) int { return ops.Random{}.IntN(i, n) }

func hashOfSample[K comparable](h hashtable.Hasher, sample iter.Pair[int, K]) uint32 {
	if !hashtable.EqualsItself(sample.Second) {
		return uint32(sample.First)
	}
	return uint32(hashtable.Hash(h, sample.Second) >> 32)
}

// censusOfRun counts the run of equal hashes that starts at i, if one does.
func censusOfRun(sorted device.Span[uint32], i int) census {
	repeats := func(j int) bool { return 0 <= j && j < sorted.Len() && sorted.At(j) == sorted.At(i) }
	switch {
	case repeats(i - 1):
		return census{}
	case !repeats(i + 1):
		return census{distinct: 1, once: 1}
	case !repeats(i + 2):
		return census{distinct: 1, twice: 1}
	}
	return census{distinct: 1}
}
