package main

import (
	"errors"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// search holds a graph on a device, and the state of a search. A frontier is the vertices at one distance.
type search struct {
	scope              *device.Scope
	firstEdges         *device.Vector[int]
	targets, distances *device.Vector[int32]
	queue              *device.Vector[int32] // The vertices reached so far, one frontier after another.
	queued             *device.Vector[int]   // Its one element is their number.
	offsets            *device.Vector[int]   // Where each vertex's edges start among those of its frontier.
}

func newSearch(dev *device.Device, g graph) (*search, error) {
	n := len(g.firstEdges) - 1
	s := &search{scope: device.NewScope(dev)}
	var errs [6]error
	s.firstEdges, errs[0] = device.FromSlice(s.scope, g.firstEdges)
	s.targets, errs[1] = device.FromSlice(s.scope, g.targets)
	s.distances, errs[2] = device.New[int32](s.scope, n)
	s.queue, errs[3] = device.New[int32](s.scope, n)
	s.queued, errs[4] = device.New[int](s.scope, 1)
	s.offsets, errs[5] = device.New[int](s.scope, n+1)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, errors.Join(err, s.scope.Close())
	}
	return s, nil
}

// An expander calls follow with each edge that leaves a frontier.
type expander func(frontier *device.Vector[int32], follow func(edge int)) error

func (s *search) run(expand expander) error {
	if err := algo.Fill(s.scope, s.distances, unreached); err != nil {
		return err
	}
	if err := errors.Join(s.distances.Set(0, 0), s.queue.Set(0, 0), s.queued.Set(0, 1)); err != nil {
		return err
	}
	for begin, end, distance := 0, 1, int32(1); begin < end; distance++ {
		if err := expand(s.queue.Slice(begin, end), s.follower(distance)); err != nil {
			return err
		}
		queued, err := s.queued.Get(0)
		if err != nil {
			return err
		}
		begin, end = end, queued
	}
	return nil
}

// follower returns the operator that follows an edge, and queues its target if that is new.
func (s *search) follower(distance int32) func(edge int) {
	targets, distances, queue, queued := s.targets.Span(), s.distances.Span(), s.queue.Span(), s.queued.Span()
	return func(edge int) {
		target := targets.At(edge)
		if device.AtomicCompareAndSwap(distances, int(target), unreached, distance) == unreached {
			queue.Set(device.AtomicAdd(queued, 0, 1), target)
		}
	}
}

// expandByVertex leaves one thread with all the edges of a vertex, while the others wait.
func (s *search) expandByVertex(frontier *device.Vector[int32], follow func(edge int)) error {
	firstEdges := s.firstEdges.Span()
	return algo.ForEach(s.scope, frontier, func(v int32) {
		for edge := firstEdges.At(int(v)); edge < firstEdges.At(int(v)+1); edge++ {
			follow(edge)
		}
	})
}

// expandByEdge numbers the frontier's edges by a scan of the degrees, and makes each vertex a segment of them.
func (s *search) expandByEdge(frontier *device.Vector[int32], follow func(edge int)) error {
	firstEdges, vertices, offsets := s.firstEdges.Span(), frontier.Span(), s.offsets.Span()
	degrees := iter.Map(frontier, func(v int32) int { return firstEdges.At(int(v)+1) - firstEdges.At(int(v)) })
	ends := s.offsets.Slice(1, frontier.Len()+1) // The first offset stays 0.
	if err := algo.InclusiveScan(s.scope, ends, degrees, ops.Plus); err != nil {
		return err
	}
	return algo.ForEachInSegments(s.scope, s.offsets.Slice(0, frontier.Len()+1), func(segment, i int) {
		follow(firstEdges.At(int(vertices.At(segment))) + i - offsets.At(segment))
	})
}
