package queue

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

// fakeDevice logs what its streams are asked to do. It is for one goroutine.
type fakeDevice struct {
	account memory.Account
	streams int
	log     []string
}

// fakeStream is a Backend whose work never runs. A test writes its fault slots.
type fakeStream struct {
	Backend // Nil: the tests use no other methods.
	device  *fakeDevice
	name    string
	slots   map[int]error
}

func (d *fakeDevice) open() *fakeStream {
	d.streams++
	return &fakeStream{device: d, name: fmt.Sprint("stream ", d.streams), slots: map[int]error{}}
}

func (s *fakeStream) logf(format string, args ...any) error {
	s.device.log = append(s.device.log, s.name+" "+fmt.Sprintf(format, args...))
	return nil
}

func (s *fakeStream) Fork() (Backend, error)               { return s.device.open(), nil }
func (s *fakeStream) Account() *memory.Account             { return &s.device.account }
func (s *fakeStream) Capacity() (int64, int64, error)      { return 0, 1 << 30, nil }
func (s *fakeStream) OnHost() bool                         { return false }
func (s *fakeStream) Lost() error                          { return nil }
func (s *fakeStream) Trim() error                          { return nil }
func (s *fakeStream) Close() error                         { return nil }
func (s *fakeStream) Allocate(*memory.Buffer, bool) error  { return nil }
func (s *fakeStream) Free(uint64) error                    { return s.logf("frees") }
func (s *fakeStream) Download([]byte, memory.Region) error { return s.logf("downloads") }
func (s *fakeStream) Synchronize() error                   { return s.logf("synchronizes") }
func (s *fakeStream) RecordEvent(int) error                { return s.logf("records an event") }
func (s *fakeStream) SynchronizeEvent(int) error           { return s.logf("synchronizes an event") }

func (s *fakeStream) WaitEvent(of Backend, _ int) error {
	return s.logf("waits for %s", of.(*fakeStream).name)
}

func (s *fakeStream) ClearFault(slot int) error {
	delete(s.slots, slot)
	return nil
}

func (s *fakeStream) Faults(of Backend, slots []int) (map[int]error, error) {
	owner, faults := of.(*fakeStream), map[int]error{}
	for _, slot := range slots {
		if err := owner.slots[slot]; err != nil {
			faults[slot] = err
		}
	}
	return faults, s.logf("reads the slots of %s", owner.name)
}

// fixture is a fake device with two queues. The first is "stream 1" and the second "stream 3", as the device opens one
// of its own in between.
type fixture struct {
	*testing.T
	device        fakeDevice
	first, second *Queue
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{T: t}
	f.first = New(f.device.open())
	second, err := f.first.Fork(Backend.Fork)
	require.NoError(t, err)
	f.second = second
	t.Cleanup(func() { _ = f.first.Close() }) // Some tests leave faults unreported.
	return f
}

// region returns a new buffer of ten elements, with no work queued on it.
func (f *fixture) region() memory.Region {
	b, err := f.first.Allocate(reflect.TypeFor[byte](), 10, false)
	require.NoError(f, err)
	f.Cleanup(func() { _ = f.first.Free(b, errors.ErrUnsupported) }) // No collection frees it during the test.
	require.NoError(f, f.first.Sync(f.Context()))
	f.takeLog()
	return b.Whole()
}

func (f *fixture) takeLog() []string {
	log := f.device.log
	f.device.log = nil
	return log
}

func reads(r memory.Region) ranges.Access  { return ranges.Access{Region: r, Reads: true} }
func writes(r memory.Region) ranges.Access { return ranges.Access{Region: r, Writes: true} }

// launch makes a call whose kernel can fault, and does so unless fault is nil.
func (f *fixture) launch(q *Queue, fault error, accesses ...ranges.Access) {
	require.NoError(f, q.Do(&ranges.Call{Checked: accesses}, func(slot int) (Effect, error) {
		s := q.Backend.(*fakeStream)
		if fault != nil {
			s.slots[slot] = fault
		}
		return MayFault, s.logf("launches")
	}))
}

func TestOnlyConflictingCallsWaitForEachOther(t *testing.T) {
	f := newFixture(t)
	r := f.region()
	low, high := r, r
	low.Window, high.Window = window(0, 1, 5), window(5, 1, 5)

	f.launch(f.first, nil, writes(low), reads(high))
	f.launch(f.second, nil, reads(high))
	assert.Equal(t, []string{"stream 1 launches", "stream 3 launches"}, f.takeLog())

	f.launch(f.second, nil, reads(low))
	assert.Equal(t, []string{"stream 1 records an event", "stream 3 waits for stream 1", "stream 3 launches"}, f.takeLog())

	f.launch(f.second, nil, writes(r))
	assert.Equal(t, []string{"stream 3 launches"}, f.takeLog(), "it waits for that call already")
}

func TestAFaultReachesAReaderOnAnotherStream(t *testing.T) {
	f, fault := newFixture(t), errors.New("fault")
	x, y := f.region(), f.region()
	f.launch(f.first, fault, writes(x))
	f.launch(f.second, nil, reads(x), writes(y))

	require.ErrorIs(t, f.second.Download(make([]byte, 10), y), fault)
	log := f.takeLog()
	assert.Contains(t, log, "stream 3 reads the slots of stream 1")
	assert.NotContains(t, log, "stream 3 downloads")
	assert.NotContains(t, log, "stream 1 synchronizes", "that would wait for its later work")

	assert.EqualError(t, f.second.Sync(t.Context()), "a call was skipped, as its input failed on another stream: fault")
	assert.EqualError(t, f.first.Sync(t.Context()), "fault")
	assert.NoError(t, f.first.Sync(t.Context()))
}

func TestAKnownFailureSkipsReadersUntilItIsOverwritten(t *testing.T) {
	f, fault := newFixture(t), errors.New("fault")
	x, y := f.region(), f.region()
	f.launch(f.first, fault, writes(x))
	require.ErrorIs(t, f.first.Sync(t.Context()), fault)
	f.takeLog()

	f.launch(f.first, nil, reads(x), writes(y))
	assert.Empty(t, f.takeLog())
	assert.ErrorIs(t, f.first.Download(make([]byte, 10), y), fault)

	f.launch(f.first, nil, writes(x))
	f.launch(f.first, nil, reads(x), writes(y))
	assert.NoError(t, f.first.Download(make([]byte, 10), y))
}

func TestFaultSlotsAreReusedOnlyOnceRead(t *testing.T) {
	f, fault := newFixture(t), errors.New("fault")
	bad, good := f.region(), f.region()
	f.launch(f.first, fault, writes(bad))
	for range FaultSlots - 1 {
		f.launch(f.first, nil, writes(good))
	}
	assert.NotContains(t, f.takeLog(), "stream 1 reads the slots of stream 1")

	f.launch(f.first, nil, writes(good)) // It gets the slot of the call that faulted.
	assert.Equal(t, []string{"stream 1 reads the slots of stream 1", "stream 1 launches"}, f.takeLog())
	assert.NoError(t, f.first.Download(make([]byte, 10), good))
	assert.ErrorIs(t, f.first.Download(make([]byte, 10), bad), fault)
}

func TestFreeingFollowsEveryUserAndDelaysNone(t *testing.T) {
	f, closed := newFixture(t), errors.New("closed")
	own, shared := f.region(), f.region()
	f.launch(f.first, nil, reads(shared))
	f.launch(f.second, nil, reads(shared), writes(own))
	f.takeLog()

	require.NoError(t, f.first.Free(own.Buffer, closed))
	assert.Equal(t, []string{"stream 3 frees"}, f.takeLog())

	require.NoError(t, f.first.Free(shared.Buffer, closed))
	assert.Equal(t, []string{
		"stream 1 records an event", "stream 2 waits for stream 1",
		"stream 3 records an event", "stream 2 waits for stream 3",
		"stream 2 frees",
	}, f.takeLog())

	inUse, _, _ := f.device.account.Balance()
	assert.Zero(t, inUse)
	assert.ErrorIs(t, f.first.Download(make([]byte, 10), shared), closed)
}
