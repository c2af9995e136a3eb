package queue

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCausesAreReportedOnce(t *testing.T) {
	cause, consequence := errors.New("cause"), errors.New("consequence")
	var s stream
	first := s.addPending(nil)
	derived := s.addPending([]*outcome{first})
	good := s.addPending(nil)
	repeated := s.addPending(nil)
	for _, o := range s.pendingWithInputs() {
		o.resolve(map[int]error{0: cause, 1: consequence, 3: errors.New("cause")}[o.slot])
	}

	require.Equal(t, cause, derived.err)
	require.NoError(t, good.err)
	require.Error(t, repeated.err)
	require.EqualError(t, s.faults.report(), "cause")
	require.NoError(t, s.faults.report())
}

func TestSkippedCallsAreReportedAwayFromTheirCause(t *testing.T) {
	var a, b stream
	failed := a.addPending(nil)
	derived := b.addPending([]*outcome{failed})
	back := a.addPending([]*outcome{derived})
	failed.resolve(errors.New("cause"))
	derived.resolve(nil)
	back.resolve(nil)
	b.faults.noteSkipped(back)
	require.EqualError(t, a.faults.report(), "cause")
	require.EqualError(t, b.faults.report(), "a call was skipped, as its input failed on another stream: cause")
	require.NoError(t, b.faults.report())
}

func TestPendingOutcomesComeAfterTheirInputsOnOtherStreams(t *testing.T) {
	var a, b stream
	first := b.addPending(nil)
	unrelated := a.addPending(nil)
	second := a.addPending([]*outcome{first})
	third := b.addPending([]*outcome{second})
	fourth := b.addPending([]*outcome{second, third})
	require.Equal(t, []*outcome{first, second, third, fourth}, b.pendingWithInputs())
	require.Equal(t, []*outcome{unrelated, first, second}, a.pendingWithInputs())
}
