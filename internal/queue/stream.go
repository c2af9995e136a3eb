package queue

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/warpvec/warpvec/internal/memory"
)

// stream is a backend with its records. It refers to neither its Queue nor its device, so that they can be collected.
type stream struct {
	backend  Backend
	ledger   *memory.Ledger
	closed   atomic.Bool
	visitors sync.WaitGroup // Those who use the backend without holding calling. It is not closed until they leave.

	calling  sync.Mutex                // Held for a call.
	followed map[*memory.Ledger]uint64 // The latest call of each other stream that this one waits for already.

	settling sync.Mutex // Held to wait and read the fault slots.
	// The device's lock guards these two, which serve the waits that can be canceled.
	next       *settlement
	hasSettler bool

	marking sync.Mutex
	marks   [Events]uint64 // The call that each mark lies after.
}

func newStream(backend Backend) *stream {
	return &stream{backend: backend, ledger: new(memory.Ledger), followed: map[*memory.Ledger]uint64{}}
}

// visit is a call that has been queued on a stream, which stays open until the visitor leaves.
type visit struct {
	*stream
	call uint64
}

func leave(visits []visit) {
	for _, v := range visits {
		v.visitors.Done()
	}
}

// markEnd sets a mark after the given call, which is the latest.
func (s *stream) markEnd(call uint64) error {
	s.marking.Lock()
	defer s.marking.Unlock()
	_, err := s.moveOldestMark(call)
	return err
}

func (s *stream) moveOldestMark(call uint64) (mark int, err error) {
	mark = slices.Index(s.marks[:], slices.Min(s.marks[:]))
	if err = s.backend.RecordEvent(mark); err == nil {
		s.marks[mark] = call
	}
	return mark, err
}

// mark returns the earliest mark after the visit's call. Events cost time, so one is set only when it is wanted.
// Others may move it before it is used, but only to a later place.
func (v visit) mark() (mark int, err error) {
	v.marking.Lock()
	defer v.marking.Unlock()
	mark = -1
	for i, call := range v.marks {
		if call >= v.call && (mark < 0 || call < v.marks[mark]) {
			mark = i
		}
	}
	if mark < 0 {
		return v.moveOldestMark(v.ledger.Queued.Load())
	}
	return mark, nil
}

// precede makes another stream's later work wait for the visit's call.
func (v visit) precede(other *stream) error {
	mark, err := v.mark()
	if err != nil {
		return err
	}
	return other.backend.WaitEvent(v.backend, mark)
}

// follow makes the stream's later work wait for the visits' calls, and leaves them. The caller holds s.calling.
func (s *stream) follow(visits []visit) error {
	defer leave(visits)
	for _, v := range visits {
		if s.followed[v.ledger] >= v.call {
			continue
		}
		if err := v.precede(s); err != nil {
			return err
		}
		maps.DeleteFunc(s.followed, func(l *memory.Ledger, call uint64) bool {
			return memory.Point{Ledger: l, Call: call}.Ended()
		})
		s.followed[v.ledger] = v.call
	}
	return nil
}

// waitFor returns once the visits' calls have ended, and leaves them.
func waitFor(visits []visit) (err error) {
	defer leave(visits)
	for _, v := range visits {
		mark, markErr := v.mark()
		if err = cmp.Or(err, markErr); err == nil {
			err = v.backend.SynchronizeEvent(mark)
		}
		if err == nil {
			v.ledger.EndedUpTo(v.call)
		}
	}
	return err
}
