package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADamagedEntryIsAbsent(t *testing.T) {
	c := Cache{filepath.Join(t.TempDir(), "new"), 1 << 20}
	key, data := Key{1}, []byte("a kernel")
	assert.Nil(t, c.Get(key))
	require.NoError(t, c.Put(key, data))
	assert.Equal(t, data, c.Get(key))

	entry, err := os.ReadFile(c.path(key))
	require.NoError(t, err)
	for i := range entry {
		flipped := slices.Clone(entry)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{entry[:i], flipped} {
			require.NoError(t, os.WriteFile(c.path(key), damaged, 0o600))
			assert.Nil(t, c.Get(key))
		}
	}
	require.NoError(t, os.WriteFile(c.path(Key{2}), entry, 0o600))
	assert.Nil(t, c.Get(Key{2}), "another key's entry")

	require.NoError(t, c.Put(key, data))
	assert.Equal(t, data, c.Get(key))
}

func TestTheLeastRecentlyUsedAreEvicted(t *testing.T) {
	c := Cache{t.TempDir(), 3500}
	data := make([]byte, 1000)
	foreign := filepath.Join(c.Directory, "notes.kernel")
	require.NoError(t, os.WriteFile(foreign, make([]byte, 9000), 0o600))
	for i := range byte(3) {
		require.NoError(t, c.Put(Key{i}, data))
		require.NoError(t, os.Chtimes(c.path(Key{i}), time.Time{}, time.Unix(int64(i)+1, 0)))
	}
	require.NotNil(t, c.Get(Key{0}))
	require.NoError(t, c.Put(Key{3}, data))

	for i, kept := range []bool{true, false, true, true} {
		assert.Equal(t, kept, c.Get(Key{byte(i)}) != nil, i)
	}
	count, size, err := c.Usage()
	require.NoError(t, err)
	assert.Equal(t, 3, count)
	assert.LessOrEqual(t, size, c.Limit)
	assert.FileExists(t, foreign)
}

func TestWritersShareADirectory(t *testing.T) {
	c := Cache{t.TempDir(), 50_000}
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for i := range byte(20) {
				data := bytes.Repeat([]byte{i}, 10_000)
				_ = c.Put(Key{i}, data) // Another writer may evict it while it is half written.
				if got := c.Get(Key{i}); got != nil {
					assert.Equal(t, data, got)
				}
			}
		})
	}
	writers.Wait()
	require.NoError(t, c.Put(Key{99}, []byte{1}))
	_, size, err := c.Usage()
	require.NoError(t, err)
	assert.LessOrEqual(t, size, c.Limit)
}

func TestAnUnusableDirectoryIsAnError(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	c := Cache{filepath.Join(file, "below"), 1 << 20}
	assert.Error(t, c.Put(Key{}, []byte{1}))
	assert.Nil(t, c.Get(Key{}))
}

func TestTheEnvironmentMovesOrDisablesTheCache(t *testing.T) {
	t.Setenv("WARPVEC_CACHE", "off")
	_, err := Default()
	assert.ErrorIs(t, err, ErrOff)

	t.Setenv("WARPVEC_CACHE", "elsewhere")
	c, err := Default()
	require.NoError(t, err)
	assert.Equal(t, "elsewhere", c.Directory)
}
