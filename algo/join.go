package algo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Join returns every pair of rows whose keys are equal: left[l[i]] == right[r[i]]. The pairs are ordered by l, and then by r.
// Read the rows' other columns with iter.Permute. Keys compare as in [GroupBy], so one that holds a NaN matches nothing.
// Keys may be strings, or hold them. It waits. See the package's notes on calls that allocate.
//
// It builds a hash table of right, so pass the shorter side there. That takes scratch memory for three copies of those keys
// and about 50 bytes each, and left takes up to 16 bytes a row. It counts the pairs before it makes any, so a result that
// cannot fit is quickly refused with device.ErrOutOfMemory.
func Join[K comparable](ex device.Executor, left, right iter.Range[K]) (l, r *device.Vector[int], err error) {
	pairs, err := join(ex, left, right, false)
	return pairs.keys, pairs.values, named("Join", err)
}

// LeftJoin is [Join] that also has a pair for each row of left that matches nothing, whose r is -1. Read right's other
// columns with iter.PermuteOr.
func LeftJoin[K comparable](ex device.Executor, left, right iter.Range[K]) (l, r *device.Vector[int], err error) {
	pairs, err := join(ex, left, right, true)
	return pairs.keys, pairs.values, named("LeftJoin", err)
}

// rowPairs has a join's left rows as its keys, and its right rows as its values.
type rowPairs = groups[int, int]

// joiner does one join.
type joiner struct {
	ex             device.Executor
	scope          *device.Scope
	keepsUnmatched bool
}

func join[K comparable](ex device.Executor, left, right iter.Range[K], keepsUnmatched bool) (rowPairs, error) {
	if err := cmp.Or(ranges.Of(left).Err, ranges.Of(right).Err); err != nil {
		return rowPairs{}, err
	}
	j := joiner{ex, device.NewScope(ex), keepsUnmatched}
	defer j.scope.Close()
	match := matchKeys[K]
	if ranges.Of(right).Unstorable != nil {
		match = matchHashes[K]
	}
	m, err := match(j.scope, left, right)
	if err != nil {
		return rowPairs{}, err
	}
	if queue.Of(ex).CompilesAhead() {
		if err := (joiner{j.scope, j.scope, keepsUnmatched}).tryEveryMethod(m); err != nil {
			return rowPairs{}, err
		}
	}
	if m.isDistinct {
		return j.toOne(m.left)
	}
	return j.toMany(m)
}

func isMatched(match int) bool                    { return match >= 0 }
func isMatchedPair(rows iter.Pair[int, int]) bool { return rows.Second >= 0 }

// notingMisses sets a flag if a row has no match, which spares the usual join a count of its matches.
func notingMisses(matches iter.Range[int], missed device.Span[int32]) iter.Range[int] {
	noted := iter.Map(matches, ops.Bind(missed, noteMiss))
	return ranges.ByBlocks(ranges.Of(noted), ranges.Of(matches), func(noted, matches []int) {
		copy(noted, matches)
		if slices.Contains(matches, -1) {
			noteMiss(missed, -1)
		}
	})
}

func noteMiss(missed device.Span[int32], match int) int {
	if match < 0 && device.AtomicLoad(missed, 0) == 0 {
		device.AtomicStore(missed, 0, 1)
	}
	return match
}

// toOne joins where each row of left has at most one partner, its match.
func (j joiner) toOne(leftMatches iter.Range[int]) (rowPairs, error) {
	n := leftMatches.Len()
	missed, err := device.New[int32](j.scope, 1)
	if err != nil {
		return rowPairs{}, err
	}
	partners, err := Collect(j.ex, notingMisses(leftMatches, missed.Span()))
	if err != nil {
		return rowPairs{}, err
	}
	count := n
	misses, err := missed.Get(0)
	if err == nil && !j.keepsUnmatched && (misses > 0 || queue.Of(j.ex).CompilesAhead()) {
		count, err = Count(j.ex, partners, isMatched)
	}
	if err != nil {
		return rowPairs{}, withClosed(err, partners)
	}
	if count < n {
		defer partners.Close()
		return j.matchedPairs(partners, count)
	}
	rows, err := Collect(j.ex, iter.Counting(0, n))
	if err != nil {
		return rowPairs{}, withClosed(err, partners)
	}
	return rowPairs{rows, partners}, nil
}

// matchedPairs returns the pairs of the count rows that have a partner.
func (j joiner) matchedPairs(partners *device.Vector[int], count int) (rowPairs, error) {
	return j.newPairs(count, func(pairs rowPairs) error {
		all := iter.Zip(iter.Counting(0, partners.Len()), partners)
		return SelectInto(j.ex, pairs.rows(), iter.Discard[int](1), all, isMatchedPair)
	})
}

// tryEveryMethod makes the calls that other keys would lead to, so that their kernels are compiled.
func (j joiner) tryEveryMethod(m matches) error {
	none, err := j.toOne(iter.Take(m.left, 0))
	if err != nil {
		return err
	}
	if _, err := j.matchedPairs(none.values, 0); err != nil {
		return err
	}
	_, err = j.toMany(matches{left: iter.Take(m.left, 0), right: m.right})
	return err
}

// newPairs returns n pairs that fill has written.
func (j joiner) newPairs(n int, fill func(rowPairs) error) (rowPairs, error) {
	pairs, err := filledGroups(j.ex, n, fill)
	if errors.Is(err, device.ErrOutOfMemory) {
		err = fmt.Errorf("the result has %d pairs: %w", n, err)
	}
	return pairs, err
}

// buckets has right's rows, sorted stably by their matches. Those whose match is m are rows[begins[m]:ends[m]].
type buckets struct{ rows, begins, ends device.Span[int] }

func (j joiner) bucketsOf(rightMatches iter.Range[int]) (buckets, error) {
	n := rightMatches.Len()
	sorted, err := Collect(j.scope, rightMatches)
	if err != nil {
		return buckets{}, err
	}
	defer sorted.Close()
	room, err := device.NewUninitialized[int](j.scope, 3*n)
	if err != nil {
		return buckets{}, err
	}
	rows := room.Slice(0, n)
	if err := Copy(j.scope, rows, iter.Counting(0, n)); err != nil {
		return buckets{}, err
	}
	if err := SortByKey(j.scope, sorted, rows); err != nil {
		return buckets{}, err
	}
	b := buckets{rows.Span(), room.Slice(n, 2*n).Span(), room.Slice(2*n, 3*n).Span()}
	return b, For(j.scope, n, ops.BindFor(sortedMatches{sorted.Span(), b}, markBucket))
}

type sortedMatches struct {
	matches device.Span[int]
	buckets buckets
}

// markBucket notes whether a bucket begins or ends at position i.
func markBucket(s sortedMatches, i int) {
	match := s.matches.At(i)
	if match >= 0 && (i == 0 || s.matches.At(i-1) != match) {
		s.buckets.begins.Set(match, i)
	}
	if match >= 0 && (i+1 == s.matches.Len() || s.matches.At(i+1) != match) {
		s.buckets.ends.Set(match, i+1)
	}
}

// expansion makes the pairs of a join from the matches of left's rows.
type expansion struct {
	buckets   buckets
	unmatched int // The pairs for a row that has no match.

	matches, offsets device.Span[int] // For each row of left. Its pairs start at its offset.
	left, right      device.Span[int]
}

func countPairs(e expansion, match int) int {
	if match < 0 {
		return e.unmatched
	}
	return e.buckets.ends.At(match) - e.buckets.begins.At(match)
}

// maxPairs is more than any memory holds, and few enough that their size does not overflow.
const maxPairs = math.MaxInt >> 8

func addCounts(a, b int) int { return min(a+b, maxPairs) }

func makePair(e expansion, row, i int) {
	partner := e.matches.At(row)
	if partner >= 0 {
		partner = e.buckets.rows.At(e.buckets.begins.At(partner) + i - e.offsets.At(row))
	}
	e.left.Set(i, row)
	e.right.Set(i, partner)
}

// toMany joins each row of left with its match's whole bucket.
func (j joiner) toMany(m matches) (rowPairs, error) {
	b, err := j.bucketsOf(m.right)
	if err != nil {
		return rowPairs{}, err
	}
	leftMatches, err := Collect(j.scope, m.left)
	if err != nil {
		return rowPairs{}, err
	}
	n := leftMatches.Len()
	offsets, err := device.New[int](j.scope, n+1)
	if err != nil {
		return rowPairs{}, err
	}
	e := expansion{buckets: b, unmatched: oneIf(j.keepsUnmatched)}
	if err := InclusiveScan(j.scope, offsets.Slice(1, n+1), iter.Map(leftMatches, ops.Bind(e, countPairs)), addCounts); err != nil {
		return rowPairs{}, err
	}
	count, err := Reduce(j.scope, offsets.Slice(n, n+1), 0, ops.Plus)
	if err != nil {
		return rowPairs{}, err
	}
	return j.newPairs(count, func(pairs rowPairs) error {
		e.matches, e.offsets = leftMatches.Span(), offsets.Span()
		e.left, e.right = pairs.keys.Span(), pairs.values.Span()
		return ForEachInSegments(j.ex, offsets, ops.BindFor2(e, makePair))
	})
}
