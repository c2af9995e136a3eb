package queue

import (
	"slices"

	"github.com/google/btree"

	"github.com/warpvec/warpvec/internal/memory"
)

// taint records that an ascending window of a buffer is valid only if the outcome is a success.
type taint struct {
	memory.Window
	outcome *outcome
}

// isCleared reports whether the call has turned out to succeed, so that the taint can be dropped.
func (t taint) isCleared() bool { return t.outcome.isResolved && t.outcome.err == nil }

// taints is the taints of one buffer. There may be tens of thousands, so they are indexed, and an access looks only at
// those near it.
type taints struct {
	trees   []taintTree
	count   int
	pruneAt int // The count at which to drop all that are cleared.
}

// taintTree holds the taints that were left by writes with one step. They are disjoint, and are ordered by their
// remainder modulo the step and then by position. So each column of a matrix is one stretch of the tree.
type taintTree struct {
	step int
	*btree.BTreeG[taint]
}

func (ts *taints) treeFor(step int) taintTree {
	if i := slices.IndexFunc(ts.trees, func(tree taintTree) bool { return tree.step == step }); i >= 0 {
		return ts.trees[i]
	}
	const degree = 8
	tree := taintTree{step, btree.NewG(degree, func(a, b taint) bool {
		if a.First%step != b.First%step {
			return a.First%step < b.First%step
		}
		return a.Last() < b.Last()
	})}
	ts.trees = append(ts.trees, tree)
	return tree
}

// visitNear visits at least the taints that share a position with an ascending window, until visit returns false.
func (tree taintTree) visitNear(w memory.Window, visit func(taint) bool) {
	// The window's first few positions have all the remainders that it has. Each takes one search.
	remainders := min(w.Len, tree.step/gcd(w.Step, tree.step))
	if remainders >= tree.Len() {
		tree.Ascend(visit)
		return
	}
	more := true
	for i := 0; more && i < remainders; i++ {
		first := w.At(i)
		tree.AscendGreaterOrEqual(taint{Window: memory.Window{First: first, Step: 1, Len: 1}}, func(t taint) bool {
			if t.First%tree.step != first%tree.step || t.First > w.Last() {
				return false
			}
			more = visit(t)
			return more
		})
	}
}

func (ts *taints) insert(tree taintTree, t taint) {
	if t.Len > 0 {
		tree.ReplaceOrInsert(t)
		ts.count++
	}
}

func (ts *taints) remove(tree taintTree, list []taint) {
	for _, t := range list {
		tree.Delete(t)
	}
	ts.count -= len(list)
}

// prune drops the cleared taints. It runs each time the count has doubled, so its cost for each taint is constant.
func (ts *taints) prune() {
	for _, tree := range ts.trees {
		var cleared []taint
		tree.Ascend(func(t taint) bool {
			if t.isCleared() {
				cleared = append(cleared, t)
			}
			return true
		})
		ts.remove(tree, cleared)
	}
	ts.trees = slices.DeleteFunc(ts.trees, func(tree taintTree) bool { return tree.Len() == 0 })
	ts.pruneAt = 2*ts.count + 2
}

// outcomesOf returns the outcomes that taint a region, as appendOutcomes does.
func outcomesOf(r memory.Region) []*outcome {
	return stateOf(r.Buffer).taints.appendOutcomes(nil, r.Window)
}

// appendOutcomes appends the outcomes that taint a window and are pending or failures. It stops after the first failure.
func (ts *taints) appendOutcomes(outcomes []*outcome, w memory.Window) []*outcome {
	failed := false
	for _, tree := range ts.trees {
		var cleared []taint
		tree.visitNear(w.Ascending(), func(t taint) bool {
			repeats := len(outcomes) > 0 && outcomes[len(outcomes)-1] == t.outcome
			switch {
			case t.isCleared():
				cleared = append(cleared, t)
			case !repeats && w.Intersects(t.Window):
				outcomes = append(outcomes, t.outcome)
				failed = t.outcome.err != nil
			}
			return !failed
		})
		ts.remove(tree, cleared)
		if failed {
			break
		}
	}
	return outcomes
}

// overwrite records that a call wrote all of a window. Its outcome is nil if it cannot fail. A strided write that hits
// only some of a taint's positions between its own ends leaves that taint whole, which errs on the safe side.
func (ts *taints) overwrite(w memory.Window, result *outcome) {
	if w.Len == 0 {
		return
	}
	written := w.Ascending()
	for _, tree := range ts.trees {
		covered := make([]taint, 0, 4)
		tree.visitNear(written, func(t taint) bool {
			if _, within, _ := t.Split(written); contains(written, within) {
				covered = append(covered, t)
			}
			return true
		})
		ts.remove(tree, covered)
		for _, t := range covered {
			before, _, after := t.Split(written)
			ts.insert(tree, taint{before, t.outcome})
			ts.insert(tree, taint{after, t.outcome})
		}
	}
	if result == nil {
		return
	}
	ts.insert(ts.treeFor(written.Step), taint{written, result})
	if ts.count >= ts.pruneAt {
		ts.prune()
	}
}

// contains reports whether inner has some positions, and outer has them all. Both ascend, and inner lies between the ends
// of outer.
func contains(outer, inner memory.Window) bool {
	return inner.Len > 0 && (inner.First-outer.First)%outer.Step == 0 && (inner.Len == 1 || inner.Step%outer.Step == 0)
}
