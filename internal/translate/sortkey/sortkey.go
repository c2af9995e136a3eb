// Package sortkey finds the keys that a comparator compares, so that a sort can compute each once and use their digits.
//
// It takes two steps. The first runs the comparator's source on unknown elements a and b, with each call inlined, each loop
// unrolled and both sides of each branch taken. That gives the comparator as one formula, or fails if it is not pure. The second
// proves that the formula compares some keys in turn, by trying each way in which those keys can stand to each other. So how the
// comparator is spelled does not matter, and one that only looks right, such as a.X <= b.X, fails the proof.
//
// Its terms:
//
//   - A key is a formula of one element whose value is compared with the same formula of the other.
//   - A word is one key, or several that are packed into an integer, by which one radix sort can order the elements.
//   - An element is regular if the proof holds for it. It is not if a key would panic, or is a NaN that < cannot order.
//   - An assumption is a condition on the values that the comparator holds, such as a flag for descending order. The keys are
//     found anew for values that do not meet it.
package sortkey

import (
	"slices"

	"github.com/warpvec/warpvec/internal/translate/formula"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Limits, which keep the time to read a comparator bounded. docs/fast-operators.md states them.
const (
	maxSteps = 20_000 // Statements and expressions that are run, and cases that are tried.
	maxDepth = 64     // Calls within calls.
	maxWords = 4
)

// Order is what a comparator does to regular elements, while its assumptions hold.
type Order struct {
	Words   []Word       // The most significant first. There are none if the comparator is not known to compare keys.
	Regular formula.Term // Whether an element is regular.

	assumptions []formula.Term
}

// Word is a number that is compared as by cmp.Compare.
type Word struct {
	formula.Term
	Descending bool
}

// Find returns the order of the comparator whose type is t and whose state has these bytes. It returns a bool that says
// whether a goes before b, or an int that is then negative. The caller holds the translator's lock.
func Find(t *shape.Type, state []byte) (order *Order) {
	r := &reader{state: state, regular: formula.True}
	order = &Order{}
	defer func() {
		if problem := recover(); problem != nil && problem != (unreadable{}) {
			panic(problem)
		}
		order.assumptions = r.assumptions
	}()

	a, b := r.load(whole(formula.Memory{Input: formula.A}), t.Params[0]), r.load(whole(formula.Memory{Input: formula.B}), t.Params[1])
	less := r.load(whole(formula.Memory{Input: formula.Held}), t).call(formula.True, []value{a, b})[0].number()
	if less.Type() != formula.Bool {
		less = formula.Binary(formula.Less, less, formula.Integer(less.Type(), 0))
	}
	words := pack(r.prove(less))
	require(len(words) <= maxWords)
	return &Order{Words: words, Regular: r.regular}
}

// Holds reports whether the order is that of the comparator when its state has these bytes.
func (o *Order) Holds(state []byte) bool {
	return !slices.ContainsFunc(o.assumptions, func(t formula.Term) bool { return valueOf(t, state) == formula.False })
}

// valueOf computes a term that depends only on the state.
func valueOf(t formula.Term, state []byte) formula.Term {
	return formula.Integer(t.Type(), formula.NewProgram(t, 1).Run(&formula.Environment{State: state}, 1)[0])
}

// reader is the state of one Find.
type reader struct {
	state        []byte
	assumptions  []formula.Term
	regular      formula.Term
	steps, depth int
}

// unreadable is what this package panics with, and Find recovers, where it cannot follow the comparator or prove its order.
type unreadable struct{}

func require(condition bool) {
	if !condition {
		panic(unreadable{})
	}
}

func must[T any](result T, err error) T {
	require(err == nil)
	return result
}

// step counts work against the limit.
func (r *reader) step() {
	r.steps++
	require(r.steps <= maxSteps)
}

// settle returns t, or its present value if it depends only on the state. That value is then an assumption.
func (r *reader) settle(t formula.Term) formula.Term {
	if t.Inputs() != formula.Held {
		return t
	}
	present := valueOf(t, r.state)
	bits := t.Type().Unsigned()
	assumption := formula.Binary(formula.Equal, formula.As(formula.Bitcast, bits, t), formula.As(formula.Bitcast, bits, present))
	if !slices.Contains(r.assumptions, assumption) {
		r.assumptions = append(r.assumptions, assumption)
	}
	return present
}

// isMixed reports whether a term depends on both elements.
func isMixed(t formula.Term) bool { return t.Inputs()&(formula.A|formula.B) == formula.A|formula.B }

// expect notes that an element is regular only if a condition on it holds, or if the code that needs that is not reached.
func (r *reader) expect(condition, reached formula.Term) {
	condition = r.settle(condition)
	if unless := formula.Binary(formula.Or, formula.Not(reached), condition); !isMixed(unless) {
		condition = unless
	}
	require(!isMixed(condition) && condition != formula.False)
	if condition.Inputs()&formula.B != 0 {
		condition = formula.Mirror(condition)
	}
	r.regular = formula.Binary(formula.And, r.regular, condition)
}
