package cuda

import (
	"cmp"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/logs"
	"github.com/warpvec/warpvec/internal/memory"
)

// A GPU copies only from and to pinned memory. The driver stages other memory through its own on one core, which is
// slower than the bus. Long transfers are therefore staged here, on several.
const (
	stageSize       = 2 << 20
	stagedFrom      = 2 * stageSize
	stagesATransfer = 12
	maxStages       = 16 // For all the transfers on a GPU.
)

// stage is pinned memory, with the event that says when the GPU is done with it.
type stage struct {
	driver.Pinned
	done driver.Event
}

func (g *gpu) newStage() (s *stage, err error) {
	s = new(stage)
	if s.Pinned, err = g.AllocatePinned(stageSize); err == nil {
		s.done, err = g.NewEvent()
	}
	return s, err
}

// Zero queues the clearing of dst.
func (b *Backend) Zero(dst memory.Region) error { return b.Stream.Zero(dst.Address(), dst.Size()) }

// Copy queues a copy between regions that do not overlap.
func (b *Backend) Copy(dst, src memory.Region) error {
	return b.Stream.Copy(dst.Address(), src.Address(), dst.Size())
}

// Upload copies from the host, and waits.
func (b *Backend) Upload(dst memory.Region, src []byte) error {
	return b.transfer(dst.Address(), src, func(address uint64, piece []byte, s *stage) error {
		if s == nil {
			return b.Stream.Upload(address, piece)
		}
		copy(s.Bytes, piece)
		return b.copyThrough(s, address, s.Address, len(piece))
	})
}

// Download copies to the host, and waits.
func (b *Backend) Download(dst []byte, src memory.Region) error {
	return b.transfer(src.Address(), dst, func(address uint64, piece []byte, s *stage) error {
		if s == nil {
			return b.Stream.Download(piece, address)
		}
		err := b.copyThrough(s, s.Address, address, len(piece))
		if err == nil {
			copy(piece, s.Bytes)
		}
		return err
	})
}

func (b *Backend) copyThrough(s *stage, to, from uint64, size int) error {
	return cmp.Or(b.Stream.Copy(to, from, size), b.Stream.Record(s.done), b.gpu.WaitFor(s.done))
}

// transfer has move copy each piece of host from or to its address: through a stage or, if that is nil, by the driver.
func (b *Backend) transfer(address uint64, host []byte, move func(uint64, []byte, *stage) error) error {
	// Stages are shared, the driver's too, so none is held while the stream is busy.
	if err := b.Wait(); err != nil {
		return err
	}
	if len(host) < stagedFrom {
		return move(address, host, nil)
	}
	var next atomic.Int64
	var workers errgroup.Group
	for range min(stagesATransfer, runtime.GOMAXPROCS(0), len(host)/stageSize) {
		workers.Go(func() (err error) {
			for err == nil {
				lo := int(next.Add(stageSize)) - stageSize
				if lo >= len(host) {
					break
				}
				piece := host[lo:min(lo+stageSize, len(host))]
				err = b.gpu.withStage(func(s *stage) error { return move(address+uint64(lo), piece, s) })
			}
			return err
		})
	}
	return workers.Wait()
}

// withStage calls use with a stage, or with nil if none can be made.
func (g *gpu) withStage(use func(*stage) error) error {
	g.staging <- struct{}{}
	defer func() { <-g.staging }()
	s, err := g.stages.take(g.newStage)
	if err != nil {
		logs.Logger().Warn("copying without pinned memory, which is slower", "cause", err)
		return use(nil)
	}
	defer g.stages.put(s)
	return use(s)
}
