package translate

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/translate/lower"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// A func value is a small graph of objects: closures, the records of bound operators, and large captures. Their
// addresses, in the order that a reader meets them, are its bases. Base 0 is the closure of the func itself.
type pointer = unsafe.Pointer

// maxInlineBases is how many bases fit without allocating.
const maxInlineBases = 32

// location is a place in a func value.
type location struct{ base, offset int }

func (l location) plus(offset int) location { return location{l.base, l.offset + offset} }

func (l location) in(bases []pointer) pointer { return unsafe.Add(bases[l.base], l.offset) }

// plan is what all func values of one form have in common.
type plan struct {
	functor lower.Functor
	moves   []move
	spans   []heldSpan

	// untranslated means that all that is known is that the func holds no Span, which was found without its source.
	untranslated bool

	err     error
	library *source.Library // Another registration may cure a refusal.
}

// move copies held values into the functor.
type move struct {
	from     location
	to, size int
}

type heldSpan struct {
	location
	written bool
}

func (p *plan) appendState(state []byte, bases []pointer) []byte {
	start := len(state)
	state = slices.Grow(state, p.functor.Size)[:start+p.functor.Size]
	clear(state[start:])
	for _, m := range p.moves {
		copy(state[start+m.to:], unsafe.Slice((*byte)(m.from.in(bases)), m.size))
	}
	return state
}

func (p *plan) spansIn(bases []pointer) []memory.SpanUse {
	if len(p.spans) == 0 {
		return nil
	}
	uses := make([]memory.SpanUse, len(p.spans))
	for i, span := range p.spans {
		uses[i] = memory.SpanUse{Span: *(*memory.Span)(span.in(bases)), Written: span.written}
	}
	return uses
}

// step loads the next base.
type step struct {
	from       location
	identifies bool // Whether the first word there, code or a record's type, decides what comes next.
}

// take returns the base, and the word on which the rest of the form depends.
func (s step) take(bases []pointer) (pointer, uintptr) {
	base := *(*pointer)(s.from.in(bases))
	switch {
	case base == nil:
		return nil, 0
	case s.identifies:
		return base, *(*uintptr)(base)
	}
	return base, 1
}

// node is part of a tree that tells forms apart. A step is taken only after those before it have shown it to be safe.
type node struct {
	step
	next map[uintptr]*node
	plan *plan // In a leaf.
}

type root struct {
	funcType pointer
	code     uintptr
}

var (
	plans     = map[root]*node{}
	plansLock sync.RWMutex

	// translating is held for all work on source. It is apart from plansLock so that this holds up no launch.
	translating sync.Mutex
)

// need says how much of a plan the caller uses.
type need int

const (
	needSpans need = iota
	needFunctor
)

// find returns the plan for f, and appends its bases.
func find(f any, need need, bases []pointer) (*plan, []pointer) {
	closure := closureOf(f)
	if closure == nil {
		return &plan{err: &source.Refusal{Construct: fmt.Sprintf("this %T is nil or no func", f), Advice: "pass a function"}}, bases
	}
	key := root{interfaceWords(f)[0], *(*uintptr)(closure)}
	if p, bases := lookUp(key, need, append(bases, closure)); p != nil {
		return p, bases
	}

	translating.Lock()
	defer translating.Unlock()
	if p, bases := lookUp(key, need, append(bases, closure)); p != nil {
		return p, bases
	}
	signature := shape.Of(reflect.TypeOf(f))
	r := reader{bases: []pointer{closure}}
	p := &plan{untranslated: true}
	if need == needFunctor || r.mayHoldSpans(signature) {
		r = reader{library: source.Registered(), bases: []pointer{closure}}
		p = r.plan(func() held { return r.function(0, signature) })
	}
	remember(key, r.path, p)
	return p, r.bases
}

func lookUp(key root, need need, bases []pointer) (*plan, []pointer) {
	plansLock.RLock()
	n := plans[key]
	for n != nil && n.plan == nil {
		base, word := n.take(bases)
		bases, n = append(bases, base), n.next[word]
	}
	var p *plan
	if n != nil {
		p = n.plan
	}
	plansLock.RUnlock()
	if p == nil || p.untranslated && need == needFunctor || p.err != nil && p.library != source.Registered() {
		return nil, nil
	}
	return p, bases
}

// turn is a step that a reader took, and the word that it found.
type turn struct {
	step
	word uintptr
}

func remember(key root, path []turn, p *plan) {
	plansLock.Lock()
	defer plansLock.Unlock()
	if plans[key] == nil {
		plans[key] = &node{}
	}
	n := plans[key]
	for _, t := range path {
		if n.next == nil || n.step != t.step { // The latter only after a refusal that is now cured.
			*n = node{step: t.step, next: map[uintptr]*node{}}
		}
		if n.next[t.word] == nil {
			n.next[t.word] = &node{}
		}
		n = n.next[t.word]
	}
	*n = node{plan: p}
}
