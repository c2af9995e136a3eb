package device_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

var soakTime = flag.Duration("soak", time.Second, "how long TestSoak runs on each device")

// soak is what its goroutines share. Any of them may close the stream or a vector, and put another in its place.
type soak struct {
	dev     *device.Device
	stream  atomic.Pointer[device.Stream]
	vectors [4]atomic.Pointer[device.Vector[int]] // Each call leaves all of a vector's elements equal.
}

const soakLength = 1 << 14

// A chore returns nil, ErrClosed where it races with a Close, or what went wrong.
type chore func(s *soak, ex device.Executor, random *rand.Rand) error

func expect(ok bool, err error) error {
	if err == nil && !ok {
		return errWrongData
	}
	return err
}

func (s *soak) shared(random *rand.Rand) *atomic.Pointer[device.Vector[int]] {
	return &s.vectors[random.IntN(len(s.vectors))]
}

func (s *soak) sort(ex device.Executor, random *rand.Rand) error {
	keys := random.Perm(soakLength)
	v, err := device.FromSlice(ex, keys)
	if err != nil {
		return err
	}
	if random.IntN(2) == 0 { // Or else it is forgotten.
		defer v.Close()
	}
	if err := algo.MergeSort(ex, v, ops.Less); err != nil {
		return err
	}
	if err := algo.Transform(s.stream.Load(), v, v, increment); err != nil {
		return err
	}
	err = v.CopyTo(keys)
	return expect(slices.IsSorted(keys) && keys[0] == 1 && len(slices.Compact(keys)) == soakLength, err)
}

func (s *soak) update(ex device.Executor, random *rand.Rand) error {
	v := s.shared(random).Load()
	return algo.Transform(ex, v, v, increment)
}

func (s *soak) inspect(ex device.Executor, random *rand.Rand) error {
	sum, err := algo.Reduce(ex, s.shared(random).Load(), 0, ops.Plus)
	values, readErr := s.shared(random).Load().ToSlice()
	return cmp.Or(expect(sum%soakLength == 0, err), expect(len(slices.Compact(values)) == 1, readErr))
}

func (s *soak) replace(ex device.Executor, random *rand.Rand) error {
	v, err := device.New[int](ex, soakLength)
	if err != nil {
		return err
	}
	if err := s.shared(random).Swap(v).Close(); err != nil || random.IntN(8) > 0 {
		return err
	}
	stream, err := s.dev.NewStream()
	if err != nil {
		return err
	}
	return s.stream.Swap(stream).Close()
}

func (s *soak) replay(ex device.Executor, random *rand.Rand) error {
	v := s.shared(random).Load()
	p, err := device.NewPinned[int](ex, soakLength)
	if err != nil {
		return err
	}
	g, err := s.dev.Record(func(ex device.Executor) error {
		if err := algo.Transform(ex, v, v, increment); err != nil {
			return err
		}
		if err := algo.MergeSort(ex, v, ops.Less); err != nil {
			return err
		}
		return device.Download(ex, p, v)
	})
	if err != nil {
		return err
	}
	for _, on := range []device.Executor{ex, s.dev} {
		if err := g.Run(on); err != nil {
			return err
		}
	}
	values, readErr := p.Elements()
	if random.IntN(2) == 0 {
		err = errors.Join(g.Close(), p.Close())
	}
	return expect(len(values) > 0 && values[0] >= 2 && len(slices.Compact(values)) == 1, cmp.Or(err, readErr))
}

// fail makes an operator panic on a stream of its own, and follows the failure to another.
func (s *soak) fail(_ device.Executor, random *rand.Rand) error {
	own, ownErr := s.dev.NewStream()
	other, otherErr := s.dev.NewStream()
	if err := cmp.Or(ownErr, otherErr); err != nil {
		return err
	}
	first := random.IntN(2) // With 0 it panics.
	v, err := device.New[int](own, 100)
	if err != nil {
		return err
	}
	early := algo.Transform(own, v, iter.Counting(first, 100), reciprocal)
	if err := algo.Transform(other, v, v, increment); err != nil {
		return err // The streams are forgotten.
	}
	_, readErr := algo.Reduce(s.dev, v, 0, ops.Plus)
	for _, err := range []error{readErr, errors.Join(early, own.Close()), other.Close()} {
		if errors.Is(err, device.ErrClosed) {
			return err
		}
		if first == 0 && !errors.Is(err, ops.ErrPanic) || first == 1 && err != nil {
			// If the device's Close has closed the stream first, that call has reported the failure.
			return cmp.Or(s.dev.Sync(), fmt.Errorf("%w: counting from %d gave %v", errWrongData, first, fmt.Sprint(err)))
		}
	}
	return nil
}

func (s *soak) wait(ex device.Executor, random *rand.Rand) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(random.IntN(100))*time.Microsecond)
	defer cancel()
	if err := ex.SyncContext(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

// run keeps 64 goroutines at random chores, and the collector busy, until ctx ends. It returns how many succeeded.
func (s *soak) run(ctx context.Context, t *testing.T) int64 {
	chores := []chore{
		(*soak).sort, (*soak).update, (*soak).inspect, (*soak).replace, (*soak).replay, (*soak).fail, (*soak).wait,
	}
	var succeeded atomic.Int64
	var goroutines sync.WaitGroup
	for id := range 64 {
		goroutines.Go(func() {
			random := rand.New(rand.NewPCG(uint64(id), 1))
			own, err := s.dev.NewStream()
			for round := 0; err == nil && (ctx.Err() == nil || round == 0); round++ {
				ex := []device.Executor{own, own, s.dev, s.stream.Load()}[random.IntN(4)]
				switch err := chores[random.IntN(len(chores))](s, ex, random); {
				case err == nil:
					succeeded.Add(1)
				case !errors.Is(err, device.ErrClosed):
					t.Error(err)
					return
				}
			}
			closeErr := own.Close()
			if err := cmp.Or(err, closeErr); err != nil {
				assert.ErrorIs(t, err, device.ErrClosed)
			}
		})
	}
	for ctx.Err() == nil {
		runtime.GC()
	}
	goroutines.Wait()
	return succeeded.Load()
}

func newSoak(t *testing.T, dev *device.Device) *soak {
	s := &soak{dev: dev}
	stream, err := dev.NewStream()
	require.NoError(t, err)
	s.stream.Store(stream)
	for i := range s.vectors {
		s.vectors[i].Store(rig.Zeros[int](t, dev, soakLength))
	}
	return s
}

func TestSoak(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		pooled := func() (bytes uint64) {
			require.NoError(t, dev.Trim())
			if gpu := rig.Backend(dev); gpu != nil {
				bytes, _, _ = gpu.Stream.Usage()
			}
			return bytes
		}
		require.NoError(t, rig.Stream(t, dev).Close()) // The device keeps a little from its first stream on.
		goroutines, bytes := runtime.NumGoroutine(), pooled()

		ctx, cancel := context.WithTimeout(t.Context(), *soakTime)
		defer cancel()
		succeeded := newSoak(t, dev).run(ctx, t)
		t.Log(succeeded, "chores succeeded")
		assert.Positive(t, succeeded)
		for tries := 0; pooled() > bytes || memoryOf(t, dev).InUse > 0 || runtime.NumGoroutine() > goroutines; tries++ {
			require.Less(t, tries, 100, "leaked: %+v, %d goroutines", memoryOf(t, dev), runtime.NumGoroutine()-goroutines)
			time.Sleep(10 * time.Millisecond) // For cleanups.
		}

		// And once more, with the device closed under their feet.
		s := newSoak(t, dev)
		ctx, cancel = context.WithCancel(t.Context())
		time.AfterFunc(*soakTime/20, func() {
			defer cancel()
			if err := dev.Close(); err != nil {
				assert.ErrorIs(t, err, ops.ErrPanic)
			}
		})
		s.run(ctx, t)
	})
}
