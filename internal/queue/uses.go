package queue

import (
	"slices"

	"github.com/warpvec/warpvec/internal/memory"
)

// uses lists the calls that use one buffer and may not have ended, so that other streams can wait for them.
type uses struct{ list []use }

// use records the latest call on one stream that touched [lo, hi).
type use struct {
	callID
	lo, hi int
	wrote  bool
}

// maxUsesPerStream bounds the list. Past it a stream's oldest uses are merged, which can only add waiting.
const maxUsesPerStream = 16

// bounds returns the shortest interval [lo, hi) that holds a window.
func bounds(w memory.Window) (lo, hi int) {
	last := w.Last()
	return min(w.First, last), max(w.First, last) + 1
}

// add records that a call reads a window, or writes it. Even an empty one keeps the buffer from being freed.
func (us *uses) add(by callID, w memory.Window, writing bool) {
	lo, hi := bounds(w)
	// This is slices.DeleteFunc spelled out, as every call comes here for each of its ranges.
	list, kept, own := us.list, 0, 0
	for i := range list {
		u := &list[i]
		isOwn := u.stream == by.stream
		// Whoever would have to wait for a superseded use must wait for the new one too.
		isSuperseded := isOwn && lo <= u.lo && u.hi <= hi && (writing || !u.wrote)
		if isSuperseded || u.isEnded() {
			continue
		}
		if isOwn {
			own++
		}
		if kept < i {
			list[kept] = *u
		}
		kept++
	}
	us.list = us.list[:kept]
	if own == maxUsesPerStream {
		us.mergeOldest(by.stream)
	}
	// It is filled in place, since a literal would be built on the stack and copied, which stalls the processor.
	us.list = append(us.list, use{})
	added := &us.list[len(us.list)-1]
	added.callID = by
	added.lo, added.hi = lo, hi
	added.wrote = writing
}

// mergeOldest merges a stream's oldest use into its next.
func (us *uses) mergeOldest(of *stream) {
	isOwn := func(u use) bool { return u.stream == of }
	i := slices.IndexFunc(us.list, isOwn)
	oldest := us.list[i]
	us.list = slices.Delete(us.list, i, i+1)
	next := &us.list[slices.IndexFunc(us.list, isOwn)]
	next.lo, next.hi = min(next.lo, oldest.lo), max(next.hi, oldest.hi)
	next.wrote = next.wrote || oldest.wrote
}

// appendConflicts adds to calls those that a read or a write of a window must follow, but for those on one stream.
// It keeps only the latest call of each stream.
func (us *uses) appendConflicts(calls []callID, w memory.Window, writing bool, except *stream) []callID {
	if w.Len == 0 {
		return calls
	}
	lo, hi := bounds(w)
	for i := range us.list {
		u := &us.list[i]
		if u.stream != except && (writing || u.wrote) && u.lo < hi && lo < u.hi {
			calls = keepLatest(calls, u.callID)
		}
	}
	return calls
}

// latest returns each stream's last call that uses the buffer.
func (us *uses) latest() (calls []callID) {
	for _, u := range us.list {
		calls = keepLatest(calls, u.callID)
	}
	return calls
}

// keepLatest adds a call that may not have ended to a list that has one call for each stream.
func keepLatest(calls []callID, id callID) []callID {
	if id.isEnded() {
		return calls
	}
	i := slices.IndexFunc(calls, func(other callID) bool { return other.stream == id.stream })
	if i < 0 {
		return append(calls, id)
	}
	calls[i].number = max(calls[i].number, id.number)
	return calls
}
