package cpu

import "math/bits"

// groupTable is a hash table with linear probing. An entry is 0, or one more than the index of a group.
type groupTable[K comparable, V any] struct {
	entries []uint32
	groups  []row[K, V]
	hashes  [256]uint64
}

func takeGroupTables[K comparable, V any](s *Scratch, count, capacity int) ([]groupTable[K, V], error) {
	// A collision costs a mispredicted branch, so a table that stays in the cache is sparse.
	length := max(2<<bits.Len(uint(capacity)), min(8<<bits.Len(uint(capacity)), 1<<14))
	entries, err := takeEach[uint32](s, count, func(int) int { return length })
	if err != nil {
		return nil, err
	}
	groups, err := takeEach[row[K, V]](s, count, func(int) int { return capacity })
	tables := make([]groupTable[K, V], count)
	for i := range tables {
		tables[i] = groupTable[K, V]{entries: entries[i], groups: groups[i]}
	}
	return tables, err
}

func (t *groupTable[K, V]) reset() {
	clear(t.entries)
	t.groups = t.groups[:0]
}

func (t *groupTable[K, V]) add(hashes []uint64, keys []K, values []V, combine func(a, b V) V, left *RowList[K, V]) {
rows:
	for i, hash := range hashes {
		mask := uint64(len(t.entries) - 1)
		at := (hash ^ hash>>32) & mask
		for ; t.entries[at] != 0; at = (at + 1) & mask {
			if group := &t.groups[t.entries[at]-1]; group.key == keys[i] {
				group.value = combine(group.value, values[i])
				continue rows
			}
		}
		t.start(at, row[K, V]{keys[i], values[i]}, left)
	}
}

// start starts a group at a vacant entry, or leaves the row for the next round if the table is full.
func (t *groupTable[K, V]) start(at uint64, r row[K, V], left *RowList[K, V]) {
	if len(t.groups) == cap(t.groups) {
		left.append(r)
		return
	}
	t.groups = append(t.groups, r)
	t.entries[at] = uint32(len(t.groups))
}
