package plan

import (
	"slices"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// This file finds the kernels that a call needs at any length, by planning it for other lengths than it has.
//
// A call has up to two lengths that vary independently: that of the ranges in its Dst and Src, and that of those in its
// NoAlias. Each method of Plan that package algo calls starts by passing its ranges to suppose.

// supposition is the lengths for which a call is being planned.
type supposition struct {
	call    ranges.Call
	lengths [2]int
}

// longestSupposed is past every length at which the tuning changes.
const longestSupposed = 1 << 36

// suppose replaces each of the call's own ranges by one of the supposed length, if there is one. A range may be nil.
func (p *Plan) suppose(nodes ...**ranges.Node) {
	if p.supposed == nil {
		return
	}
	s := p.supposed
	for _, node := range nodes {
		switch n := *node; {
		case n == nil:
		case slices.Contains(s.call.Dst[:], n) || slices.Contains(s.call.Src[:], n):
			*node = withLength(n, s.lengths[0])
		case slices.Contains(s.call.NoAlias[:], n):
			*node = withLength(n, s.lengths[1])
		}
	}
}

// withLength returns a range like r of another length, which may lie beyond r's memory.
func withLength(r *ranges.Node, length int) *ranges.Node { return narrowed(r, memory.Whole(length)) }

// AtEveryLength returns a launch of each kernel that build may need if its call's ranges have other lengths. The launches
// are for compiling, and must not run.
func AtEveryLength(target Target, forced *force.Paths, call *ranges.Call, build func(*Plan)) []*Launch {
	p := withoutMemory()
	p.supposed = &supposition{call: *call}
	found := map[string]bool{}
	var launches []*Launch

	// keepNew keeps those of the plan's launches that are new, and returns what identifies all their kernels.
	keepNew := func() string {
		var keys []byte
		for i, l := range p.launches {
			keys = append(keys, l.Key()...)
			if !found[string(l.Key())] {
				found[string(l.Key())] = true
				launches = append(launches, l)
				p.launches[i] = nil // Otherwise the next Build would reuse it.
			}
		}
		return string(keys)
	}
	// kernelsAt does that for the call's plan at some lengths, and for the one that it falls back on if memory is short.
	kernelsAt := func(lengths [2]int) string {
		p.supposed.lengths = lengths
		if p.Build(target, forced, placeholderAddress, build) != nil {
			return "" // A real call of these lengths is refused too.
		}
		keys := keepNew()
		if p.tookOptionalScratch {
			p.rebuild(true, build)
			keys += keepNew()
		}
		return keys
	}

	hasTwoLengths := call.NoAlias[0] != nil && call.Dst[0] != nil
	if !hasTwoLengths {
		eachDistinct(func(n int) string { return kernelsAt([2]int{n, n}) })
		return launches
	}
	for other := 0; other <= longestSupposed; other = max(1, 2*other) {
		eachDistinct(func(n int) string { return kernelsAt([2]int{n, other}) })
		eachDistinct(func(n int) string { return kernelsAt([2]int{other, n}) })
	}
	return launches
}

// eachDistinct calls kernelsAt for each power of two. Where two neighbours give different results, it bisects the lengths
// between them, in which there may be others still.
func eachDistinct(kernelsAt func(n int) string) {
	var bisect func(lo, hi int, atLo, atHi string)
	bisect = func(lo, hi int, atLo, atHi string) {
		if atLo == atHi || hi-lo <= 1 {
			return
		}
		middle := lo + (hi-lo)/2
		atMiddle := kernelsAt(middle)
		bisect(lo, middle, atLo, atMiddle)
		bisect(middle, hi, atMiddle, atHi)
	}
	lo, atLo := 0, kernelsAt(0)
	for hi := 1; hi <= longestSupposed; hi *= 2 {
		atHi := kernelsAt(hi)
		bisect(lo, hi, atLo, atHi)
		lo, atLo = hi, atHi
	}
}
