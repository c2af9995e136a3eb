// Package hashtable has the hash table behind package hashmap and Join. It is written as operators, so both backends run the
// same code. It uses open addressing with linear probing.
//
// Its terms:
//
//   - A slot holds a key and its value and nothing else, so that a search mostly makes one access to memory. It is vacant if
//     its key is zero. A key's home is the slot where its search starts.
//   - The zero key itself has a slot apart, so no key is set aside as a sentinel.
//   - A mark is a word beside each slot. It says what a zero key cannot: that the slot's entry was deleted, or is the zero key's.
//   - A batch is the rows that one call inserts or deletes.
//   - A claim is the part of a mark through which the rows of a batch agree which of them changes the slot.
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

// Slot is one place in a table.
type Slot[K comparable, V any] = iter.Pair[K, V]

// The parts of a mark.
const (
	wasDeleted   = 1 << 31
	holdsZeroKey = 1 << 30
	claimBits    = holdsZeroKey - 1
)

// Two slots follow those that are searched. The first is the zero key's. The mark of the second says whether any entry was deleted.
const extraSlots = 2

// Marked is a slot and its mark.
type Marked[K comparable, V any] = iter.Pair[Slot[K, V], uint32]

// IsFull reports whether a slot holds an entry.
func IsFull[K comparable, V any](m Marked[K, V]) bool {
	return !isZero(m.First.First) || m.Second&holdsZeroKey != 0
}

// EntryOf returns the key and the value of a full slot.
func EntryOf[K comparable, V any](m Marked[K, V]) iter.Pair[K, V] { return m.First }

func isZero[K comparable](key K) bool {
	var zero K
	return key == zero
}

// View is a table as operators read it. The zero View has no entries.
type View[K comparable, V any] struct {
	slots  device.Span[Slot[K, V]]
	marks  device.Span[uint32]
	hasher Hasher
}

// Get returns a key's value, and whether it has one.
func (t View[K, V]) Get(key K) (V, bool) {
	var none V
	if t.slots.Len() == 0 {
		return none, false
	}
	if isZero(key) {
		return t.slots.At(t.zeroSlot()).Second, t.marks.At(t.zeroSlot())&holdsZeroKey != 0
	}
	i := t.home(Hash(t.hasher, key))
	s := t.slots.At(i)
	for s.First != key && (!isZero(s.First) || t.isDeleted(i)) {
		i = t.after(i)
		s = t.slots.At(i)
	}
	return s.Second, s.First == key // A vacant slot's value is zero.
}

// isDeleted reads a slot's mark only if it must, since that is a second random access.
func (t View[K, V]) isDeleted(i int) bool {
	return t.marks.At(t.summarySlot()) != 0 && t.marks.At(i)&wasDeleted != 0
}

func (t View[K, V]) zeroSlot() int    { return t.slots.Len() - extraSlots }
func (t View[K, V]) summarySlot() int { return t.slots.Len() - 1 }

func (t View[K, V]) home(hash uint64) int { return homeAmong(t.zeroSlot(), hash) }

// homeAmong takes the hash's leading bits, so keys that are sorted by those have their homes in order.
func homeAmong(slots int, hash uint64) int {
	i, _ := bits.Mul64(hash, uint64(slots))
	return int(i)
}

func (t View[K, V]) after(i int) int {
	if i+1 == t.zeroSlot() {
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
	slots  *device.Vector[Slot[K, V]]
	marks  *device.Vector[uint32]
	hasher Hasher
}

// SlotsFor returns the slots for so many entries, which fill at most half of them.
func SlotsFor(entries int) int { return 2*entries + 8 + extraSlots }

// New returns an empty table of so many slots.
func New[K comparable, V any](ex device.Executor, slots int) (*Table[K, V], error) {
	t := &Table[K, V]{hasher: NewHasher[K]()}
	var err error
	t.slots, err = device.New[Slot[K, V]](ex, slots)
	if err != nil {
		return nil, err
	}
	t.marks, err = device.New[uint32](ex, slots)
	return t.unless(err)
}

// NewLike returns an empty table whose memory is made as t's was, and so belongs to the same scope if that has one.
func (t *Table[K, V]) NewLike(slots int) (*Table[K, V], error) {
	// A slice that grows becomes a vector of its own.
	like := &Table[K, V]{slots: t.slots.Slice(0, 0), marks: t.marks.Slice(0, 0), hasher: t.hasher}
	if err := like.slots.Resize(slots); err != nil {
		return nil, err
	}
	return like.unless(like.marks.Resize(slots))
}

// unless returns t, or closes it and returns err if that is not nil.
func (t *Table[K, V]) unless(err error) (*Table[K, V], error) {
	if err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// Contents returns all that the table holds.
func (t *Table[K, V]) Contents() iter.Range[Marked[K, V]] { return iter.Zip(t.slots, t.marks) }

// MaxUsed returns how many slots may be full or deleted, if searches are to stay short.
func (t *Table[K, V]) MaxUsed() int { return (t.slots.Len() - extraSlots) / 4 * 3 }

// View returns the table for operators to read.
func (t *Table[K, V]) View() View[K, V] { return View[K, V]{t.slots.Span(), t.marks.Span(), t.hasher} }

// Close frees the table's memory.
func (t *Table[K, V]) Close() error { return errors.Join(t.slots.Close(), t.marks.Close()) }
