//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sync/errgroup"
)

// countRecords checks the input, and that the output is another file.
func countRecords(input, output string) (int, error) {
	in, err := os.Stat(input)
	if err != nil {
		return 0, err
	}
	for _, name := range []string{output, output + partialSuffix} {
		if out, err := os.Stat(name); err == nil && os.SameFile(in, out) {
			return 0, fmt.Errorf("%s would overwrite the input, %s", name, input)
		}
	}
	if !in.Mode().IsRegular() {
		return 0, fmt.Errorf("%s is not a regular file", input)
	}
	if rest := in.Size() % recordSize; rest != 0 {
		return 0, fmt.Errorf("%s is truncated: its last record has %d of %d bytes", input, rest, recordSize)
	}
	return int(in.Size() / recordSize), nil
}

// readRecords reads on several cores, since most of the time goes to the pages that it writes.
func readRecords(name string, first int, records []record, progress func(done, total int64)) error {
	const batch = 1 << 18
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	var readers errgroup.Group
	readers.SetLimit(8)
	for lo := 0; lo < len(records); lo += batch {
		progress(int64(lo), int64(len(records)))
		some := records[lo:min(lo+batch, len(records))]
		readers.Go(func() error {
			_, err := file.ReadAt(unsafe.Slice(&some[0].key[0], len(some)*recordSize), int64(first+lo)*recordSize)
			return err
		})
	}
	defer progress(1, 1)
	if err := readers.Wait(); err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	return nil
}

// mapRecords maps some of a file's records. mode is os.O_RDONLY or os.O_RDWR.
func mapRecords(name string, mode, first, count int) (records []record, unmap func(), _ error) {
	if count == 0 {
		return nil, func() {}, nil
	}
	file, err := os.OpenFile(name, mode, 0)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	access := syscall.PROT_READ
	if mode == os.O_RDWR {
		access |= syscall.PROT_WRITE
	}
	lead := first * recordSize % os.Getpagesize()
	bytes, err := syscall.Mmap(int(file.Fd()), int64(first*recordSize-lead), lead+count*recordSize, access, syscall.MAP_SHARED)
	if err != nil {
		return nil, nil, fmt.Errorf("mapping %s: %w", name, err)
	}
	return unsafe.Slice((*record)(unsafe.Pointer(&bytes[lead])), count), func() { _ = syscall.Munmap(bytes) }, nil
}

const partialSuffix = ".partial"

const keepExisting, replaceExisting = false, true

// writeWhole has each rank fill its share of a new file, which gets its name only when all have.
func (j job) writeWhole(name string, records int, mayReplace bool, fill func(first int, share []record) error) error {
	partial := name + partialSuffix
	err := j.onRank0(func() error {
		if _, err := os.Lstat(name); err == nil && !mayReplace {
			return fmt.Errorf("%s exists already", name)
		}
		return reserve(partial, records)
	})
	if err != nil {
		return err
	}
	if j.comm.Rank() == 0 {
		defer os.Remove(partial)
	}

	first, count := j.share(records)
	share, unmap, err := mapRecords(partial, os.O_RDWR, first, count)
	if err == nil {
		defer unmap()
	}
	if err := j.together(err); err != nil {
		return err
	}
	err = fill(first, share)
	if err == nil {
		err = flush(partial)
	}
	if err := j.together(err); err != nil {
		return err
	}
	return j.onRank0(func() error { return os.Rename(partial, name) })
}

// reserve makes a file with all its blocks, since a write to a mapping on a full disk would crash the program.
func reserve(name string, records int) error {
	if records > math.MaxInt/recordSize {
		return fmt.Errorf("%d records are too many for a file", records)
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if records == 0 {
		return nil
	}
	if err := syscall.Fallocate(int(file.Fd()), 0, 0, int64(records)*recordSize); err != nil {
		return errors.Join(fmt.Errorf("reserving %d bytes for %s: %w", records*recordSize, name, err), os.Remove(name))
	}
	return nil
}

// flush lets the ranks on other nodes see what this one has written.
func flush(name string) error {
	file, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// progressBar redraws one line of a terminal.
type progressBar struct{ terminal io.Writer }

func (p progressBar) of(step string) func(done, total int64) {
	const width = 40
	drawn := int64(-1)
	return func(done, total int64) {
		percent := int64(100)
		if done < total {
			percent = 100 * done / total
		}
		if percent == drawn {
			return
		}
		drawn = percent
		fmt.Fprintf(p.terminal, "\r%-10s [%-*s] %3d%%", step, width, strings.Repeat("#", int(percent*width/100)), percent)
		if done == total {
			fmt.Fprintln(p.terminal)
		}
	}
}
