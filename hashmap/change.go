package hashmap

import (
	"errors"
	"reflect"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/hashtable"
	"github.com/warpvec/warpvec/internal/queue"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Insert gives keys[i] the value values[i] for every i, as a loop over a Go map would: of repeated keys, the last wins.
// The ranges must be equally long. The map grows if the entries outnumber its capacity, to at least twice that.
//
// It waits, and takes scratch memory for two copies of the ranges and 9 bytes a key. With an error the entries do not change.
func (m *Map[K, V]) Insert(ex device.Executor, keys iter.Range[K], values iter.Range[V]) error {
	scope := device.NewScope(ex)
	defer scope.Close()
	rows, err := collectRows(scope, keys, values) // The ranges may read the map, so this comes before the lock.
	if err != nil {
		return named("Insert", err)
	}
	return m.changing("Insert", func() (err error) {
		if m.used+rows.Len() > m.table.MaxUsed() || queue.Of(ex).CompilesAhead() {
			rows, err = m.makeRoom(scope, rows)
		}
		if err != nil {
			return err
		}
		added, err := insertInto(scope, m.table, rows)
		m.length += added
		m.used += added
		return err
	})
}

// Delete removes the entries of the keys. A key that the map does not have is no error. It waits, and takes scratch memory
// as [Map.Insert] does. The map does not shrink.
func (m *Map[K, V]) Delete(ex device.Executor, keys iter.Range[K]) error {
	scope := device.NewScope(ex)
	defer scope.Close()
	var zero V
	rows, err := collectRows(scope, keys, iter.Constant(zero, ranges.Of(keys).Len()))
	if err != nil {
		return named("Delete", err)
	}
	return m.changing("Delete", func() error {
		removed, err := m.table.Delete(callsOn(scope), rows)
		m.length -= removed
		return err
	})
}

func callsOn(ex device.Executor) hashtable.Calls {
	return hashtable.Calls{Ex: ex, CopySlots: algo.Copy[int], CopyFlags: algo.Copy[bool], Count: algo.Count[bool]}
}

// collectRows copies keys and values. It waits for that, so that none of a failed range reaches the table.
func collectRows[K comparable, V any](
	scope *device.Scope, keys iter.Range[K], values iter.Range[V],
) (*device.Vector[iter.Pair[K, V]], error) {
	rows, err := algo.Collect(scope, iter.Zip(keys, values))
	if err != nil {
		return nil, err
	}
	_, err = rows.Slice(0, min(1, rows.Len())).ToSlice()
	return rows, err
}

// From these sizes a GPU gains by sorting rows by their region of the table, which then stays in its cache.
const minSortedRows, minSortedTableBytes = 1 << 20, 64 << 20

// insertInto may reorder rows, but keeps the order of those with equal keys.
func insertInto[K comparable, V any](
	scope *device.Scope, table *hashtable.Table[K, V], rows *device.Vector[iter.Pair[K, V]],
) (added int, _ error) {
	tableBytes := table.Contents().Len() * int(reflect.TypeFor[hashtable.Slot[K, V]]().Size())
	isLarge := rows.Len() >= minSortedRows && tableBytes >= minSortedTableBytes
	if scope.Device().Info().GPU && (isLarge || queue.Of(scope).CompilesAhead()) {
		if err := algo.SortBy(scope, rows, ops.Bind(table.View(), hashtable.Region[K, V])); err != nil {
			return 0, err
		}
	}
	return table.Insert(callsOn(scope), rows)
}

// makeRoom returns the last row of each key, and sees to it that the table has room for them. Repeated keys, and those that
// the map has, thus never make it grow.
func (m *Map[K, V]) makeRoom(scope *device.Scope, rows *device.Vector[iter.Pair[K, V]]) (*device.Vector[iter.Pair[K, V]], error) {
	keys, lastRows, err := algo.GroupBy(scope, iter.Map(rows, keyOf[K, V]), iter.Counting(0, rows.Len()), ops.Max)
	if err != nil {
		return nil, err
	}
	added, err := algo.Count(scope, keys, ops.Bind(m.table.View(), lacks[K, V]))
	if err != nil {
		return nil, err
	}
	distinct, err := algo.Collect(scope, iter.Permute(rows, lastRows))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(rows.Close(), keys.Close(), lastRows.Close()); err != nil {
		return nil, err
	}
	if m.used+added <= m.table.MaxUsed() && !queue.Of(scope).CompilesAhead() {
		return distinct, nil
	}

	entries, err := device.NewUninitialized[iter.Pair[K, V]](scope, m.length)
	if err != nil {
		return nil, err
	}
	defer entries.Close()
	if err := m.copyEntries(scope, entries); err != nil {
		return nil, err
	}
	switch {
	case m.used+added <= m.table.MaxUsed(): // The call is only being compiled.
		return distinct, algo.Copy(scope, iter.Take(m.table.Contents(), 0), iter.Take(m.table.Contents(), 0))
	case m.length+added > m.capacity:
		return distinct, m.grow(scope, entries, max(2*m.capacity, m.length+added))
	}
	return distinct, m.dropDeleted(scope, entries)
}

func keyOf[K comparable, V any](row iter.Pair[K, V]) K { return row.First }

func lacks[K comparable, V any](table hashtable.View[K, V], key K) bool {
	_, found := table.Get(key)
	return !found
}

// rebuilt returns a new table with the entries.
func (m *Map[K, V]) rebuilt(scope *device.Scope, entries *device.Vector[iter.Pair[K, V]], capacity int) (*hashtable.Table[K, V], error) {
	table, err := m.table.NewLike(hashtable.SlotsFor(capacity))
	if err != nil {
		return nil, err
	}
	if _, err := insertInto(scope, table, entries); err != nil {
		return nil, errors.Join(err, table.Close())
	}
	return table, nil
}

func (m *Map[K, V]) grow(scope *device.Scope, entries *device.Vector[iter.Pair[K, V]], capacity int) error {
	table, err := m.rebuilt(scope, entries, capacity)
	if err != nil {
		return err
	}
	old := m.table
	m.table, m.capacity, m.used = table, capacity, m.length
	return old.Close()
}

// dropDeleted empties the slots of deleted entries. The table keeps its memory, and so its views stay valid.
func (m *Map[K, V]) dropDeleted(scope *device.Scope, entries *device.Vector[iter.Pair[K, V]]) error {
	table, err := m.rebuilt(scope, entries, m.capacity)
	if err != nil {
		return err
	}
	defer table.Close()
	if err := algo.Copy(scope, m.table.Contents(), table.Contents()); err != nil {
		return err
	}
	m.used = m.length
	return nil
}
