package cuda

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/logs"
	"github.com/warpvec/warpvec/internal/memory"
)

// A GPU copies only from and to pinned memory. The driver stages other memory through pinned buffers of its own on one
// core, which is slower than the bus. Long transfers are therefore staged here, on several cores.
const (
	stagingSize       = 2 << 20
	minStagedTransfer = 2 * stagingSize
	maxStagingWorkers = 12 // For one transfer.
	maxStagingBuffers = 16 // For all the transfers on a GPU.
)

// stagingBuffer is pinned memory, with the event that says when the GPU is done with it.
type stagingBuffer struct {
	driver.Pinned
	done driver.Event
}

func (g *gpu) newStagingBuffer() (*stagingBuffer, error) {
	pinned, err := g.AllocatePinned(stagingSize)
	if err != nil {
		return nil, err
	}
	done, err := g.NewEvent()
	return &stagingBuffer{pinned, done}, err
}

// Zero queues the clearing of dst.
func (b *Backend) Zero(dst memory.Region) error { return b.Stream.Zero(dst.Address(), dst.Size()) }

// Copy queues a copy between regions that do not overlap.
func (b *Backend) Copy(dst, src memory.Region) error {
	return b.Stream.Copy(dst.Address(), src.Address(), dst.Size())
}

// Upload copies from the host, and waits.
func (b *Backend) Upload(dst memory.Region, src []byte) error { return b.Gather(dst, [][]byte{src}) }

// Gather is Upload from several slices, one after the other.
func (b *Backend) Gather(dst memory.Region, src [][]byte) error {
	all := memory.Concatenate(src)
	return b.transfer(dst.Size(), func(lo, hi int, s *stagingBuffer) error {
		for at, part := range all.Between(lo, hi) {
			if s != nil {
				copy(s.Bytes[at-lo:], part)
			} else if err := b.Stream.Upload(dst.Address()+uint64(at), part); err != nil {
				return err
			}
		}
		if s == nil {
			return nil
		}
		return b.copyThrough(s, dst.Address()+uint64(lo), s.Address, hi-lo)
	})
}

// Download copies to the host, and waits.
func (b *Backend) Download(dst []byte, src memory.Region) error {
	return b.transfer(len(dst), func(lo, hi int, s *stagingBuffer) error {
		if s == nil {
			return b.Stream.Download(dst[lo:hi], src.Address()+uint64(lo))
		}
		err := b.copyThrough(s, s.Address, src.Address()+uint64(lo), hi-lo)
		if err == nil {
			copy(dst[lo:hi], s.Bytes)
		}
		return err
	})
}

// copyThrough copies from or to a staging buffer, and waits for that copy alone.
func (b *Backend) copyThrough(s *stagingBuffer, to, from uint64, size int) error {
	if err := b.Stream.Copy(to, from, size); err != nil {
		return err
	}
	if err := b.Stream.RecordEvent(s.done); err != nil {
		return err
	}
	return b.gpu.SynchronizeEvent(s.done)
}

// transfer divides so many bytes into pieces, and calls move with the bounds of each and a staging buffer. If the buffer is nil,
// move leaves the staging to the driver.
func (b *Backend) transfer(size int, move func(lo, hi int, s *stagingBuffer) error) error {
	// All streams share the staging buffers, and the driver's too. Holding one behind a long kernel would stall others.
	if err := b.Synchronize(); err != nil {
		return err
	}
	if size < minStagedTransfer {
		return move(0, size, nil)
	}
	var taken atomic.Int64
	var workers errgroup.Group
	for range min(maxStagingWorkers, runtime.GOMAXPROCS(0), size/stagingSize) {
		workers.Go(func() error {
			for {
				lo := int(taken.Add(stagingSize)) - stagingSize
				if lo >= size {
					return nil
				}
				err := b.gpu.withStagingBuffer(func(s *stagingBuffer) error { return move(lo, min(lo+stagingSize, size), s) })
				if err != nil {
					return err
				}
			}
		})
	}
	return workers.Wait()
}

// withStagingBuffer calls use with a staging buffer, or with nil if none can be made.
func (g *gpu) withStagingBuffer(use func(*stagingBuffer) error) error {
	g.stagingInUse <- struct{}{}
	defer func() { <-g.stagingInUse }()
	s, err := g.idleStaging.take(g.newStagingBuffer)
	if err != nil {
		logs.Logger().Warn("copying without pinned memory, which is slower", "cause", err)
		return use(nil)
	}
	defer g.idleStaging.put(s)
	return use(s)
}
