package main

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
)

// hashOf returns the SHA-256 of a greeting and a number.
func hashOf(nonce uint64) [sha256.Size]byte {
	var message [16]byte
	copy(message[:], "warpvec:")
	binary.BigEndian.PutUint64(message[8:], nonce)
	return sha256.Sum256(message[:])
}

func reportSearch(out io.Writer, dev *device.Device, bits int) error {
	startsWithZeros := func(nonce uint64) bool {
		hash := hashOf(nonce)
		return binary.BigEndian.Uint64(hash[:])>>(64-bits) == 0
	}
	fmt.Fprintf(out, "the first SHA-256 that starts with %d zero bits\n", bits)
	var found, want uint64
	err := race(out,
		func() (err error) { found, err = search(dev, startsWithZeros); return err },
		func() { want = searchInGo(startsWithZeros) })
	if err != nil {
		return err
	}
	if found != want {
		return fmt.Errorf("found %d, but plain Go found %d", found, want)
	}
	fmt.Fprintf(out, "  %d gives %x\n", found, hashOf(found))
	return nil
}

// search returns the least number that matches.
func search(dev *device.Device, matches func(uint64) bool) (uint64, error) {
	const batch = 1 << 26
	for first := uint64(0); ; first += batch {
		i, err := algo.Find(dev, iter.Counting(first, batch), matches)
		if err != nil || i >= 0 {
			return first + uint64(i), err
		}
	}
}

func searchInGo(matches func(uint64) bool) uint64 {
	var least atomic.Uint64
	var updating sync.Mutex
	least.Store(math.MaxUint64)
	onAllCores(func(core, cores int) {
		for nonce := uint64(core); nonce < least.Load(); nonce += uint64(cores) {
			if matches(nonce) {
				updating.Lock()
				least.Store(min(least.Load(), nonce))
				updating.Unlock()
			}
		}
	})
	return least.Load()
}
