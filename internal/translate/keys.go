package translate

import (
	"slices"
	"sync"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/translate/formula"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/sortkey"
)

// Keys is what a comparator compares, with the values that it holds now. Package sortkey defines the terms.
type Keys struct {
	*keyOrder
	state []byte
	spans map[int]memory.Span // By their places in the state.
}

// keyOrder is what stays the same from call to call.
type keyOrder struct {
	*sortkey.Order
	ReadsSpans      bool
	MayDifferOnHost bool // Whether Go may have fused the comparator's multiplications and additions, as no formula does.
	Cost            int  // A rough count of the instructions that compute all the keys of one element.

	functors []Operator // One for each word.
}

// keyOrders memoizes the orders of one translation, which differ in their assumptions.
type keyOrders struct {
	mu     sync.Mutex
	recent []*keyOrder
}

const maxKeyOrders = 8

// KeysOf returns the keys of the comparator f, or nil unless it is proved to compare some.
func KeysOf(f any) *Keys {
	var room [maxInlineBases]pointer
	tr, bases := find(f, needFunctor, room[:0])
	if tr.err != nil {
		return nil
	}
	keys := &Keys{state: tr.appendState(nil, bases), spans: map[int]memory.Span{}}
	keys.keyOrder = tr.orderFor(keys.state)
	if keys.Words == nil {
		return nil
	}
	for _, span := range tr.spans {
		for _, m := range tr.moves {
			if within := span.offset - m.from.offset; span.base == m.from.base && within >= 0 && within < m.size {
				keys.spans[m.to+within] = *(*memory.Span)(span.in(bases))
			}
		}
	}
	return keys
}

func (tr *translation) orderFor(state []byte) *keyOrder {
	o := &tr.orders
	o.mu.Lock()
	defer o.mu.Unlock()
	if i := slices.IndexFunc(o.recent, func(order *keyOrder) bool { return order.Holds(state) }); i >= 0 {
		return o.recent[i]
	}
	translating.Lock()
	defer translating.Unlock()
	found := newKeyOrder(sortkey.Find(tr.operator, state), len(state))
	o.recent = append([]*keyOrder{found}, o.recent[:min(len(o.recent), maxKeyOrders-1)]...)
	return found
}

func newKeyOrder(found *sortkey.Order, stateSize int) *keyOrder {
	const callCost = 100
	o := &keyOrder{Order: found}
	for i, word := range found.Words {
		valid := formula.True
		if i == len(found.Words)-1 { // This one is computed first.
			valid = found.Regular
		}
		functor := Operator{Decl: formula.Functor(word.Term, valid, stateSize), CanFault: valid != formula.True}
		for _, step := range slices.Concat(formula.Steps(word.Term), formula.Steps(valid)) {
			switch n := step.Node(); {
			case n.Op == formula.Constant:
			case n.Op == formula.Call:
				functor.Instructions += callCost
			case n.Memory.Input == formula.Spans:
				functor.Spans, o.ReadsSpans = 1, true
			case n.Type.Kind == shape.Float && (n.Op == formula.Mul || n.Op == formula.Div):
				o.MayDifferOnHost = GoFuses()
				functor.Instructions++
			default:
				functor.Instructions++
			}
		}
		o.Cost += functor.Instructions
		o.functors = append(o.functors, functor)
	}
	return o
}

// MayBeIrregular reports whether any element could be.
func (k *Keys) MayBeIrregular() bool { return k.Regular != formula.True }

// IsWhole reports whether elements of this size are themselves the one key, and all regular.
func (k *Keys) IsWhole(size int) bool {
	n := k.Words[0].Node()
	return len(k.Words) == 1 && !k.MayBeIrregular() && n.Op == formula.Load && n.Inputs == formula.A && n.Memory.Input == formula.A &&
		n.Type.Size == size
}

// wordOperator is the operator that computes a word.
type wordOperator struct {
	Operator
	state []byte
}

// Operator returns what [Translate] takes for the func that computes word i of an element. That of the last word faults on an
// irregular element.
func (k *Keys) Operator(i int) any { return &wordOperator{k.functors[i], k.state} }

// Environment returns what the formulas load from on the CPU, but for the elements.
func (k *Keys) Environment() formula.Environment {
	env := formula.Environment{State: k.state, Spans: map[int][]byte{}}
	for at, span := range k.spans {
		if span.Host != nil {
			env.Spans[at] = span.Elements().HostBytes()
		}
	}
	return env
}

// OrderOf returns the order in which word i sorts.
func (k *Keys) OrderOf(i int) radix.Order {
	return radix.OrderOf(k.Words[i].Type().GoType(), k.Words[i].Descending)
}
