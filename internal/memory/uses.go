package memory

import "slices"

// Point is a call's place on its queue, counted from 1.
type Point struct {
	Ledger *Ledger
	Call   uint64
}

// Queued reports whether the host is done with the call, so that its work has been queued.
func (p Point) Queued() bool { return p.Call <= p.Ledger.Queued.Load() }

// Ended reports whether the call's work is known to have ended.
func (p Point) Ended() bool { return p.Call <= p.Ledger.ended.Load() }

// Uses lists the calls that use a buffer and may not have ended, so that other queues can wait for them.
type Uses struct{ list []use }

// use says that no call on its queue after its own has touched elements lo up to hi, unless a later use says so.
type use struct {
	Point
	lo, hi int
	wrote  bool
}

// usesPerQueue bounds a list. Past it the oldest uses are merged, which can only add waiting.
const usesPerQueue = 16

func (r Region) bounds() (lo, hi int) {
	w := r.ascending()
	return w.First, w.last() + 1
}

// Use records that a call reads the region, or writes it. Even an empty one keeps the buffer from being freed.
func (r Region) Use(by Point, writing bool) {
	lo, hi := r.bounds()
	list, oldest, count := r.Buffer.Uses.list[:0], 0, 0
	for _, u := range r.Buffer.Uses.list {
		own := u.Ledger == by.Ledger
		if u.Ended() || own && lo <= u.lo && u.hi <= hi && (writing || !u.wrote) {
			continue
		}
		if own {
			if count++; count == 1 {
				oldest = len(list)
			}
		}
		list = append(list, u)
	}
	if count == usesPerQueue {
		first := list[oldest]
		list = slices.Delete(list, oldest, oldest+1)
		u := &list[slices.IndexFunc(list, func(u use) bool { return u.Ledger == by.Ledger })]
		u.lo, u.hi, u.wrote = min(u.lo, first.lo), max(u.hi, first.hi), u.wrote || first.wrote
	}
	list = append(list, use{by, lo, hi, writing})
	r.Buffer.Uses.list = list
}

// AppendConflicts adds the calls that a read or a write of the region must follow, but for those on the given
// queue. points holds the latest call of each queue.
func (r Region) AppendConflicts(points []Point, writing bool, except *Ledger) []Point {
	if r.Len == 0 {
		return points
	}
	lo, hi := r.bounds()
	for _, u := range r.Buffer.Uses.list {
		if u.Ledger != except && (writing || u.wrote) && u.lo < hi && lo < u.hi {
			points = u.join(points)
		}
	}
	return points
}

// Latest returns the last use on each queue.
func (uses *Uses) Latest() (points []Point) {
	for _, u := range uses.list {
		points = u.join(points)
	}
	return points
}

func (p Point) join(points []Point) []Point {
	if p.Ended() {
		return points
	}
	i := slices.IndexFunc(points, func(other Point) bool { return other.Ledger == p.Ledger })
	if i < 0 {
		return append(points, p)
	}
	points[i].Call = max(points[i].Call, p.Call)
	return points
}
