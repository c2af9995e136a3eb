package large

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/host"
	"github.com/warpvec/warpvec/internal/memory"
)

// table is keys on the host, with a value for each. V is noValue if there are none.
type table[K, V any] struct {
	keys   []K
	values []V
}

type noValue = struct{}

func keysAlone[K any](keys []K) table[K, noValue] {
	return table[K, noValue]{keys, make([]noValue, len(keys))}
}

func (t table[K, V]) len() int     { return len(t.keys) }
func (t table[K, V]) rowSize() int { return sizeOf[K]() + sizeOf[V]() }

func (t table[K, V]) slice(lo, hi int) table[K, V] {
	return table[K, V]{t.keys[lo:hi], t.values[lo:hi]}
}

func (t table[K, V]) copyFrom(src table[K, V]) {
	copyInParallel(memory.Bytes(t.keys), memory.Bytes(src.keys))
	copyInParallel(memory.Bytes(t.values), memory.Bytes(src.values))
}

func copyInParallel(dst, src []byte) {
	host.InParallel(src, func(offset int, share []byte) { copy(dst[offset:], share) })
}

// columns is a table on the device. values is nil if there are none.
type columns[K, V any] struct {
	keys   *device.Vector[K]
	values *device.Vector[V]
}

// uploadTables returns the rows of all the parts, one after the other.
func uploadTables[K, V any](s step, parts ...table[K, V]) (c columns[K, V], err error) {
	keys, values := make([][]K, len(parts)), make([][]V, len(parts))
	for i, part := range parts {
		keys[i], values[i] = part.keys, part.values
	}
	c.keys, err = upload(s, keys...)
	if err == nil && sizeOf[V]() > 0 {
		c.values, err = upload(s, values...)
	}
	return c, err
}

func (c columns[K, V]) downloadTo(s step, dst table[K, V]) error {
	if err := download(s, dst.keys, c.keys); err != nil || c.values == nil {
		return err
	}
	return download(s, dst.values, c.values)
}

// spareMemory is memory on the host or in the job's directory, which lasts until it is released.
type spareMemory struct {
	directory string
	releases  []func() error
}

func (m *spareMemory) release() (err error) {
	for _, release := range m.releases {
		err = errors.Join(err, release())
	}
	return err
}

func spareSlice[T any](m *spareMemory, n int) ([]T, error) {
	const minMapped = 1 << 16 // A process may have only so many mappings.
	if n*sizeOf[T]() < minMapped && m.directory == "" || n*sizeOf[T]() == 0 {
		return make([]T, n), nil
	}
	bytes, release, err := host.Map(n*sizeOf[T](), m.directory)
	if err != nil {
		return nil, err
	}
	m.releases = append(m.releases, release)
	return memory.As[T](bytes), nil
}

func spareTable[K, V any](m *spareMemory, n int) (table[K, V], error) {
	keys, keysErr := spareSlice[K](m, n)
	values, valuesErr := spareSlice[V](m, n)
	err := cmp.Or(keysErr, valuesErr)
	if errors.Is(err, device.ErrOutOfMemory) {
		err = fmt.Errorf("a spare copy, which WithTempDir would put in a file: %w", err)
	}
	return table[K, V]{keys, values}, err
}
