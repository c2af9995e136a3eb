package translate

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// maxInlineBases is how many bases fit in the caller's stack frame, so that a lookup need not allocate.
const maxInlineBases = 32

// load is the step from the bases so far to the next: it reads the pointer at a location.
type load struct {
	from location
	kind loadKind
}

// loadKind says what a load's pointer leads to, and so what the structure of the func value depends on.
type loadKind int

const (
	loadData   loadKind = iota // Only whether it is nil matters.
	loadObject                 // A closure or a record, whose first word, its code or its type, tells its structure.
	loadText                   // The bytes of a string, whose length decides how much room they get.
)

// run returns the next base, and the word on which the rest of the structure depends. That is 0 for a nil pointer.
func (l load) run(bases []pointer) (pointer, uintptr) {
	at := l.from.in(bases)
	switch base := *(*pointer)(at); {
	case l.kind == loadText:
		return base, uintptr(textRoom(len(*(*string)(at))))
	case base == nil:
		return nil, 0
	case l.kind == loadObject:
		return base, *(*uintptr)(base)
	default:
		return base, 1
	}
}

// textRoom returns the bytes that a string of this length gets in a functor. There are few sizes, so that few strings
// need a new kernel.
func textRoom(length int) int {
	room := 64
	for room < length {
		room *= 4
	}
	return room
}

// trieNode is a node of the trie in which translations are memoized. An inner node has a load, and a child for each
// word that the load has given so far. A load is memory-safe only because the words before it have matched.
type trieNode struct {
	load
	next        map[uintptr]*trieNode
	translation *translation // Set in a leaf.
}

// trieKey selects the trie for a func value.
type trieKey struct {
	funcType pointer
	code     uintptr
}

var (
	tries     = map[trieKey]*trieNode{}
	triesLock sync.RWMutex

	// translating is held for all work on source. It is separate from triesLock, so that a slow translation does not
	// delay operators that are already translated.
	translating sync.Mutex
)

// need says how much of a translation the caller uses.
type need int

const (
	needSpans need = iota
	needFunctor
)

// find returns the translation of f, which it makes if it must, and appends f's bases to bases.
func find(f any, need need, bases []pointer) (*translation, []pointer) {
	closure := closureOf(f)
	if closure == nil {
		refusal := &source.Refusal{Construct: fmt.Sprintf("this %T is nil or no func", f), Advice: "pass a function"}
		return &translation{err: refusal}, bases
	}
	key := trieKey{interfaceWords(f)[0], *(*uintptr)(closure)}
	if tr, bases := lookUp(key, need, append(bases, closure)); tr != nil {
		return tr, bases
	}

	translating.Lock()
	defer translating.Unlock()
	if tr, bases := lookUp(key, need, append(bases, closure)); tr != nil { // Another goroutine has just made it.
		return tr, bases
	}
	signature := shape.Of(reflect.TypeOf(f))
	ins := inspector{bases: []pointer{closure}}
	tr := &translation{untranslated: true}
	if need == needFunctor || ins.mayHoldSpans(signature) {
		ins = inspector{library: source.Registered(), bases: []pointer{closure}}
		tr = ins.translate(func() heldValue { return ins.function(0, signature) })
	}
	remember(key, ins.path, tr)
	return tr, ins.bases
}

// lookUp returns the memoized translation and all the bases, given the first. It returns nil if there is none that
// meets the need.
func lookUp(key trieKey, need need, bases []pointer) (*translation, []pointer) {
	triesLock.RLock()
	n := tries[key]
	for n != nil && n.translation == nil {
		base, word := n.run(bases)
		bases = append(bases, base)
		n = n.next[word]
	}
	var tr *translation
	if n != nil {
		tr = n.translation
	}
	triesLock.RUnlock()
	if tr == nil || !tr.meets(need) {
		return nil, nil
	}
	return tr, bases
}

// meets reports whether a memoized translation is good enough for a caller. A refusal lasts only until another package
// is registered, and a copy of package variables only until they change.
func (tr *translation) meets(need need) bool {
	if tr.untranslated {
		return need == needSpans
	}
	return (tr.err == nil || tr.library == source.Registered()) && (need == needSpans || tr.functor.Snapshot.IsCurrent())
}

// edge is an edge of the trie: a load that the inspector made, and the word that it found.
type edge struct {
	load
	word uintptr
}

// remember stores a translation at the end of a path in the trie.
func remember(key trieKey, path []edge, tr *translation) {
	triesLock.Lock()
	defer triesLock.Unlock()
	if tries[key] == nil {
		tries[key] = &trieNode{}
	}
	n := tries[key]
	for _, e := range path {
		if n.next == nil || n.load != e.load { // The loads differ only if an earlier refusal cut the path short.
			*n = trieNode{load: e.load, next: map[uintptr]*trieNode{}}
		}
		if n.next[e.word] == nil {
			n.next[e.word] = &trieNode{}
		}
		n = n.next[e.word]
	}
	*n = trieNode{translation: tr}
}
