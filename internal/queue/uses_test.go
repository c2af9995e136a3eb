package queue

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/memory"
)

// A call follows every conflicting one on another stream, however many uses have been merged.
func TestConflictsAreNeverMissed(t *testing.T) {
	type access struct {
		id     callID
		window memory.Window
		writes bool
	}
	random := rand.New(rand.NewPCG(3, 3))
	for range 100 {
		var us uses
		var history []access
		streams := make([]stream, 3)
		for range 200 {
			s := &streams[random.IntN(len(streams))]
			w, _ := randomWindow(random)
			w.Len = min(w.Len, 1+random.IntN(3))
			now := access{callID{s, s.queued.Add(1)}, w, random.IntN(3) == 0}
			follows := us.appendConflicts(nil, w, now.writes, s)
			for _, earlier := range history {
				conflicts := earlier.id.stream != s && (earlier.writes || now.writes) && earlier.window.Intersects(w)
				covers := func(id callID) bool { return id.stream == earlier.id.stream && id.number >= earlier.id.number }
				if conflicts && !earlier.id.isEnded() && !slices.ContainsFunc(follows, covers) {
					t.Fatalf("%v does not follow %v", now, earlier)
				}
			}
			us.add(now.id, w, now.writes)
			history = append(history, now)
			if random.IntN(100) == 0 {
				s.noteEnded(now.id.number)
			}
			require.LessOrEqual(t, len(us.list), len(streams)*maxUsesPerStream)
		}
	}
}

func TestReadersAndDisjointPartsDoNotConflict(t *testing.T) {
	var a, b stream
	var us uses
	low, high := window(0, 1, 5), window(9, -1, 5)
	us.add(callID{&a, 1}, low, true)
	us.add(callID{&a, 2}, high, false)
	require.Empty(t, us.appendConflicts(nil, high, false, &b))
	require.Equal(t, []callID{{&a, 1}}, us.appendConflicts(nil, low, true, &b))
	require.Equal(t, []callID{{&a, 2}}, us.appendConflicts(nil, high, true, &b))
}
