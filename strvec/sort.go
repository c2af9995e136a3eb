package strvec

import (
	"errors"
	"fmt"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/hashmap"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/hashtable"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// ArgSort sets dst to the indices of c's strings in ascending order, as Go compares strings, and those of equal strings in
// ascending order. dst must be as long as c. If I cannot hold every index, the call is refused with device.ErrTooLarge.
//
// It is a merge sort that keeps each string's first bytes beside its index, and takes scratch memory for 32 bytes a string.
// It does not wait, and can be recorded in a graph.
func ArgSort[I constraints.Integer](ex device.Executor, dst iter.Range[I], c *Column) error {
	if last := c.Len() - 1; last > 0 && int(I(last)) != last {
		return named("ArgSort", fmt.Errorf("%w: %v cannot hold the index %d", errs.TooLarge, ranges.Of(dst).Element, last))
	}
	return named("ArgSort", sortRows(ex, iter.MapOutput(dst, fromInt[I]), c, iter.Counting(0, c.Len())))
}

func fromInt[I constraints.Integer](x int) I { return I(x) }

// sortRows sets dst to some of c's rows, sorted stably by their strings.
func sortRows(ex device.Executor, dst iter.Range[int], c *Column, rows iter.Range[int]) error {
	prefixed := iter.Zip(iter.Map(iter.Permute(c, rows), prefixOf), rows)
	return algo.MergeSortCopy(ex, iter.MapOutput(dst, rowOf), prefixed, ops.Bind2(c.Span(), lessRow))
}

const prefixBytes = 7

// prefixOf returns a string's first bytes, and in the last place its length, or one more than they are if it goes on. So
// prefixes sort as their strings do, and short strings need no other comparison.
func prefixOf(s string) (prefix uint64) {
	for i := range min(len(s), prefixBytes) {
		prefix |= uint64(s[i]) << (8 * (prefixBytes - i))
	}
	return prefix | uint64(min(len(s), prefixBytes+1))
}

type prefixedRow = iter.Pair[uint64, int]

func rowOf(p prefixedRow) int { return p.Second }

func lessRow(s Span, a, b prefixedRow) bool {
	if a.First != b.First || uint8(a.First) <= prefixBytes {
		return a.First < b.First
	}
	return s.At(a.Second)[prefixBytes:] < s.At(b.Second)[prefixBytes:]
}

// Encode returns c's distinct strings in ascending order, and for each of c's strings its index among those. So the codes
// compare as their strings do, and can stand for them in any algorithm: iter.Permute(dictionary, codes) is c again.
//
// It groups the strings by a hash, sorts only the distinct ones, and then checks every code against its string. It takes
// scratch memory for up to about 100 bytes a string.
func Encode(ex device.Executor, c *Column) (codes *device.Vector[int], dictionary *Column, err error) {
	for {
		codes, dictionary, err = encodeByHash(ex, c, hashtable.NewHasher[string]())
		wrong := 0
		if err == nil {
			wrong, err = algo.Count(ex, iter.Zip(c, iter.Permute(dictionary, codes)), differ)
		}
		if err == nil && wrong == 0 {
			return codes, dictionary, nil
		}
		// Unless there is an error, two strings had one hash, and it is time for another hash function.
		if err := errors.Join(err, codes.Close(), dictionary.Close()); err != nil {
			return nil, nil, named("Encode", err)
		}
	}
}

func differ(p iter.Pair[string, string]) bool { return p.First != p.Second }

// encodeByHash is Encode that takes strings with equal hashes for equal. With an error, the caller closes what it returns.
func encodeByHash(ex device.Executor, c *Column, hasher hashtable.Hasher) (codes *device.Vector[int], dictionary *Column, _ error) {
	scope := device.NewScope(ex)
	defer scope.Close()
	hash := ops.Bind(hasher, hashtable.Hash[string])
	hashes, err := algo.Collect(scope, iter.Map(c, hash))
	if err != nil {
		return nil, nil, err
	}
	_, firstRows, err := algo.GroupBy(scope, hashes, iter.Counting(0, c.Len()), ops.Min)
	if err != nil {
		return nil, nil, err
	}
	if err := sortRows(scope, firstRows, c, firstRows); err != nil {
		return nil, nil, err
	}
	codeOf, err := hashmap.New[uint64, int](scope, firstRows.Len())
	if err != nil {
		return nil, nil, err
	}
	if err := codeOf.Insert(scope, iter.Permute(hashes, firstRows), iter.Counting(0, firstRows.Len())); err != nil {
		return nil, nil, err
	}

	dictionary, err = collect(ex, iter.Permute(c, firstRows))
	if err != nil {
		return nil, nil, err
	}
	codes, err = device.NewUninitialized[int](ex, c.Len())
	if err != nil {
		return nil, dictionary, err
	}
	return codes, dictionary, codeOf.Lookup(ex, codes, iter.Discard[bool](c.Len()), hashes)
}
