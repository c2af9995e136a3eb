// Package hashtable has the hash table behind package hashmap and Join, and the perfect one behind GroupBy. They are
// written as operators, so both backends run the same code. The first uses open addressing with linear probing, and sets no key aside as a sentinel.
//
// Its terms:
//
//   - A slot holds one entry, and is empty, full or deleted. A key's home is the slot where its search starts.
//   - A batch is the rows that one call inserts or deletes.
//   - A claim is a word beside each slot, through which the rows of a batch agree which of them changes the slot.
//
// An entry may be too large for any atomic, and a GPU's atomics order no other access. So a batch takes two kernels. In the
// first the slots do not change, and rows only make claims. In the second each winner has its slot to itself.
package hashtable

import (
	"embed"
	"errors"
	"math/bits"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// Slot is one place in a table. The zero Slot is empty.
type Slot[K comparable, V any] struct {
	key   K
	state state
	value V
}

type state uint8

const (
	empty state = iota
	full
	deleted
)

// IsFull reports whether a slot holds an entry.
func IsFull[K comparable, V any](s Slot[K, V]) bool { return s.state == full }

// EntryOf returns the key and the value of a full slot.
func EntryOf[K comparable, V any](s Slot[K, V]) iter.Pair[K, V] {
	return iter.Pair[K, V]{First: s.key, Second: s.value}
}

// View is a table as operators read it. The zero View has no entries.
type View[K comparable, V any] struct {
	slots  device.Span[Slot[K, V]]
	hasher Hasher
}

// Get returns a key's value, and whether it has one.
func (t View[K, V]) Get(key K) (value V, found bool) {
	if t.slots.Len() == 0 {
		return value, false
	}
	for i := t.home(Hash(t.hasher, key)); ; i = t.after(i) {
		s := t.slots.At(i)
		if s.state == empty {
			return value, false
		}
		if s.key == key && s.state == full {
			return s.value, true
		}
	}
}

// home takes the hash's leading bits, so keys that are sorted by those have their homes in order.
func (t View[K, V]) home(hash uint64) int {
	i, _ := bits.Mul64(hash, uint64(t.slots.Len()))
	return int(i)
}

func (t View[K, V]) after(i int) int {
	if i+1 == t.slots.Len() {
		return 0
	}
	return i + 1
}

// Region returns which 256th of the table holds a row's home.
func Region[K comparable, V any](t View[K, V], row iter.Pair[K, V]) uint8 {
	return uint8(Hash(t.hasher, row.First) >> 56)
}

// Table is a hash table's memory. It never grows, and some slot must always stay empty.
type Table[K comparable, V any] struct {
	Slots  *device.Vector[Slot[K, V]]
	claims *device.Vector[uint32]
	hasher Hasher
}

// SlotsFor returns the slots for so many entries, which fill at most half of them.
func SlotsFor(entries int) int { return 2*entries + 8 }

// New returns an empty table of so many slots.
func New[K comparable, V any](ex device.Executor, slots int) (*Table[K, V], error) {
	t := &Table[K, V]{hasher: NewHasher[K]()}
	var err error
	t.Slots, err = device.New[Slot[K, V]](ex, slots)
	if err != nil {
		return nil, err
	}
	t.claims, err = device.New[uint32](ex, slots)
	return t.unless(err)
}

// NewLike returns an empty table whose memory is made as t's was, and so belongs to the same scope if that has one.
func (t *Table[K, V]) NewLike(slots int) (*Table[K, V], error) {
	// A slice that grows becomes a vector of its own.
	like := &Table[K, V]{Slots: t.Slots.Slice(0, 0), claims: t.claims.Slice(0, 0), hasher: t.hasher}
	if err := like.Slots.Resize(slots); err != nil {
		return nil, err
	}
	return like.unless(like.claims.Resize(slots))
}

// unless returns t, or closes it and returns err if that is not nil.
func (t *Table[K, V]) unless(err error) (*Table[K, V], error) {
	if err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// View returns the table for operators to read.
func (t *Table[K, V]) View() View[K, V] { return View[K, V]{t.Slots.Span(), t.hasher} }

// Close frees the table's memory.
func (t *Table[K, V]) Close() error { return errors.Join(t.Slots.Close(), t.claims.Close()) }
