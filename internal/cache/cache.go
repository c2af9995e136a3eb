// Package cache keeps compiled kernels on disk for later processes, one file to an entry. It takes no locks. An entry
// is renamed into place once it is complete, and carries a checksum, so whatever else happens to the directory costs at
// most a compilation.
package cache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// Cache is a directory of entries.
type Cache struct {
	Directory string
	Limit     int64 // The most bytes in all entries. Beyond it, the least recently used are removed.
}

// Key is a hash of all that an entry depends on.
type Key = [sha256.Size]byte

// ErrOff says that the user wants no cache.
var ErrOff = errors.New("WARPVEC_CACHE is off")

// Default returns the cache in the directory that WARPVEC_CACHE names, or else in the user's cache directory.
func Default() (Cache, error) {
	const limit = 256 << 20
	switch chosen := os.Getenv("WARPVEC_CACHE"); chosen {
	case "off":
		return Cache{}, ErrOff
	case "":
		parent, err := os.UserCacheDir()
		if err != nil {
			return Cache{}, fmt.Errorf("%w: set WARPVEC_CACHE to a directory", err)
		}
		return Cache{filepath.Join(parent, "warpvec"), limit}, nil
	default:
		return Cache{chosen, limit}, nil
	}
}

// ownName matches entries, and those still being written. The directory may hold the user's files too.
var ownName = regexp.MustCompile(`^[0-9a-f]{64}\.kernel\d*$`)

func (c Cache) path(key Key) string { return filepath.Join(c.Directory, fmt.Sprintf("%x.kernel", key)) }

// checksum covers the key as well as the data, so that a file is valid under one name only.
func checksum(key Key, data []byte) []byte {
	sum := sha256.Sum256(slices.Concat(key[:], data))
	return sum[:]
}

// Get returns what was put under key, or nil if that is absent or damaged.
func (c Cache) Get(key Key) []byte {
	entry, err := os.ReadFile(c.path(key))
	if err != nil || len(entry) < sha256.Size {
		return nil
	}
	sum, data := entry[:sha256.Size], entry[sha256.Size:]
	if !bytes.Equal(sum, checksum(key, data)) {
		return nil
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now()) // This notes the use. A read-only cache cannot, but is still valid.
	return data
}

// Put stores data under key, and keeps the cache within its limit.
func (c Cache) Put(key Key, data []byte) error {
	if err := os.MkdirAll(c.Directory, 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(c.Directory, filepath.Base(c.path(key)))
	if err != nil {
		return err
	}
	_, err = file.Write(slices.Concat(checksum(key, data), data))
	_ = file.Chmod(0o644) // One user may fill the cache for another, where the file system allows it.
	closeErr := file.Close()
	err = cmp.Or(err, closeErr)
	if err == nil {
		err = os.Rename(file.Name(), c.path(key))
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return c.evict()
}

// Usage returns the number of entries and their bytes.
func (c Cache) Usage() (count int, size int64, err error) {
	entries, size, err := c.list()
	return len(entries), size, err
}

func (c Cache) list() (entries []fs.FileInfo, size int64, err error) {
	files, err := os.ReadDir(c.Directory)
	for _, file := range files {
		if !ownName.MatchString(file.Name()) {
			continue
		}
		if entry, err := file.Info(); err == nil { // Otherwise another process has just removed it.
			entries = append(entries, entry)
			size += entry.Size()
		}
	}
	return entries, size, unlessAbsent(err)
}

// evict removes the least recently used entries until the rest fit in the limit.
func (c Cache) evict() error {
	entries, size, err := c.list()
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for ; err == nil && size > c.Limit; entries = entries[1:] {
		size -= entries[0].Size()
		err = unlessAbsent(os.Remove(filepath.Join(c.Directory, entries[0].Name())))
	}
	return err
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
