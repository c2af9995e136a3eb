// Package hashmap is a hash map in a device's memory. Whole ranges of keys are inserted, deleted and looked up at once,
// and operators look up single keys through a [View].
//
// Keys are any comparable element and compare as by ==, so padding is ignored and -0 equals +0. As in a Go map, a key that
// holds a NaN can be inserted, but is never found or deleted. No key or value is reserved.
//
// To group or join rows once, algo.GroupBy and algo.Join are simpler. A Map suits a table that lasts, or changes.
package hashmap

import (
	"embed"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/hashtable"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// Map maps keys to values. It is safe to use from any goroutine, and with any executor of the device that it was made on.
type Map[K comparable, V any] struct {
	mu       sync.RWMutex
	table    *hashtable.Table[K, V]
	capacity int
	length   int
	used     int // The slots that are not empty. Those of deleted entries count, until the table is rebuilt.
}

// New returns an empty map that holds at least capacity entries before it grows. It takes memory for twice that many
// entries, each with a few bytes more. If ex is a device.Scope, the map is closed with that.
func New[K comparable, V any](ex device.Executor, capacity int) (*Map[K, V], error) {
	switch {
	case capacity < 0:
		return nil, named("New", fmt.Errorf("%w: negative capacity %d", errs.Argument, capacity))
	case capacity > math.MaxInt/4:
		return nil, named("New", fmt.Errorf("%w: the size of %d entries overflows", errs.TooLarge, capacity))
	}
	table, err := hashtable.New[K, V](ex, hashtable.SlotsFor(capacity))
	if err != nil {
		return nil, named("New", err)
	}
	return &Map[K, V]{table: table, capacity: capacity}, nil
}

var errNoMap = fmt.Errorf("%w: nil or zero Map; use New", errs.Argument)

// reading calls f with the map locked against changes, and names its error.
func (m *Map[K, V]) reading(name string, f func() error) error {
	if m == nil {
		return named(name, errNoMap)
	}
	return m.locking(name, m.mu.RLocker(), f)
}

// changing is reading for a function that changes the map.
func (m *Map[K, V]) changing(name string, f func() error) error {
	if m == nil {
		return named(name, errNoMap)
	}
	return m.locking(name, &m.mu, f)
}

func (m *Map[K, V]) locking(name string, lock sync.Locker, f func() error) error {
	lock.Lock()
	defer lock.Unlock()
	if m.table == nil {
		return named(name, errNoMap)
	}
	return named(name, f())
}

func named(name string, err error) error {
	if err != nil {
		return fmt.Errorf("hashmap.%s: %w", name, err)
	}
	return nil
}

// Len returns the number of entries.
func (m *Map[K, V]) Len() (n int) {
	_ = m.reading("Len", func() error { // A nil Map has none.
		n = m.length
		return nil
	})
	return n
}

// View gives operators access to a map's entries, as a device.Span does to a vector's elements. An operator gets one by
// capturing it or through ops.Bind. It sees later insertions and deletions, until the map grows or is closed. A call whose
// operator holds it then fails with device.ErrClosed. The zero View has no entries.
type View[K comparable, V any] struct{ table hashtable.View[K, V] }

// Get returns a key's value and true, or a zero and false if the map does not have the key. It is for use inside operators.
func (v View[K, V]) Get(key K) (V, bool) { return v.table.Get(key) }

// View returns the map for use inside operators.
func (m *Map[K, V]) View() (v View[K, V]) {
	_ = m.reading("View", func() error { // A nil Map has the zero View.
		v.table = m.table.View()
		return nil
	})
	return v
}

// Lookup sets values[i] and found[i] to what [View.Get] returns for keys[i]. The ranges must be equally long. Pass an
// iter.Discard for one that is not wanted. It does not wait, and can be recorded in a graph.
func (m *Map[K, V]) Lookup(ex device.Executor, values iter.Range[V], found iter.Range[bool], keys iter.Range[K]) error {
	return m.reading("Lookup", func() error {
		return algo.Copy(ex, iter.Zip(values, found), m.table.Lookup(keys))
	})
}

// Entries returns new vectors of the keys and of their values, in any order. It reads the whole table, and waits.
func (m *Map[K, V]) Entries(ex device.Executor) (keys *device.Vector[K], values *device.Vector[V], err error) {
	err = m.reading("Entries", func() (err error) {
		keys, err = device.NewUninitialized[K](ex, m.length)
		if err != nil {
			return err
		}
		values, err = device.NewUninitialized[V](ex, m.length)
		if err != nil {
			return err
		}
		return m.copyEntries(ex, iter.Zip(keys, values))
	})
	if err != nil {
		return nil, nil, errors.Join(err, keys.Close(), values.Close())
	}
	return keys, values, nil
}

func (m *Map[K, V]) copyEntries(ex device.Executor, dst iter.Range[iter.Pair[K, V]]) error {
	_, err := algo.Select(ex, iter.MapOutput(dst, hashtable.EntryOf[K, V]), m.table.Contents(), hashtable.IsFull[K, V])
	return err
}

// Close frees the map's memory, once the work queued on it has ended. Later uses of it and of its views fail with
// device.ErrClosed. Closing again does nothing.
func (m *Map[K, V]) Close() error {
	if m == nil {
		return nil
	}
	return m.changing("Close", func() error {
		m.length = 0
		return m.table.Close()
	})
}
