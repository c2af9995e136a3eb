package main

import (
	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// cellList is particles in the order of their cells, and where each cell starts among them.
type cellList struct {
	grid
	particles device.Span[particle]
	starts    device.Span[int32]
}

func countNeighbours(l cellList, p particle) int32 {
	count := int32(-1) // The loops count the particle itself too.
	home := l.locate(p.Position)
	for _, z := range l.around(home.Z) {
		for _, y := range l.around(home.Y) {
			row := l.number(point{0, y, z})
			for _, s := range l.intervalsAround(home.X) {
				for i, end := l.starts.At(int(row+s.from)), l.starts.At(int(row+s.to)); i < end; i++ {
					count += l.near(p.Position, l.particles.At(int(i)).Position)
				}
			}
		}
	}
	return count
}

func widen(x int32) int { return int(x) }

// searchOnDevice calls stepped after each step. The grid is a bound value, so a new one compiles nothing.
func searchOnDevice(dev *device.Device, start []particle, grids []grid, stepped func(step int)) (o outcome, _ error) {
	scope := device.NewScope(dev)
	defer scope.Close()
	particles, err := device.FromSlice(scope, start)
	if err != nil {
		return o, err
	}
	cells, err := device.NewUninitialized[uint32](scope, len(start))
	if err != nil {
		return o, err
	}
	starts, err := device.NewUninitialized[int32](scope, mostCells(grids)+1)
	if err != nil {
		return o, err
	}
	neighbours, err := device.NewUninitialized[int32](scope, len(start))
	if err != nil {
		return o, err
	}

	for step, g := range grids {
		if err := algo.Transform(dev, particles, particles, move); err != nil {
			return o, err
		}

		// Sort the particles by cell, and find where each cell starts.
		if err := algo.Transform(dev, cells, particles, ops.Bind(g, grid.cellOf)); err != nil {
			return o, err
		}
		if err := algo.RadixSortByKey(dev, cells, particles); err != nil {
			return o, err
		}
		if err := algo.LowerBound(dev, starts, cells, iter.Counting[uint32](0, starts.Len()), ops.Less); err != nil {
			return o, err
		}

		list := cellList{g, particles.Span(), starts.Span()}
		if err := algo.Transform(dev, neighbours, particles, ops.Bind(list, countNeighbours)); err != nil {
			return o, err
		}
		sum, err := algo.Reduce(dev, iter.Map(neighbours, widen), 0, ops.Plus)
		if err != nil {
			return o, err
		}
		o.pairs = append(o.pairs, sum/2)
		stepped(step)
	}

	o.particles, err = particles.ToSlice()
	if err != nil {
		return o, err
	}
	o.neighbours, err = neighbours.ToSlice()
	return o, err
}
