package main

import (
	"cmp"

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
	count, home := int32(-1), l.locate(p.Position) // It will meet itself.
	for _, z := range l.around(home.Z) {
		for _, y := range l.around(home.Y) {
			row := l.number(point{0, y, z})
			for _, s := range l.stretchesAround(home.X) {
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
	particles, err1 := device.FromSlice(dev, start)
	cells, err2 := device.NewUninitialized[uint32](dev, len(start))
	starts, err3 := device.NewUninitialized[int32](dev, mostCells(grids)+1)
	neighbours, err4 := device.NewUninitialized[int32](dev, len(start))
	defer particles.Close()
	defer cells.Close()
	defer starts.Close()
	defer neighbours.Close()
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return o, err
	}

	for step, g := range grids {
		list := cellList{g, particles.Span(), starts.Span()}
		if err := cmp.Or(
			algo.Transform(dev, particles, particles, move),
			algo.Transform(dev, cells, particles, ops.Bind(g, grid.cellOf)),
			algo.RadixSortByKey(dev, cells, particles),
			algo.LowerBound(dev, starts, cells, iter.Counting[uint32](0, starts.Len()), ops.Less),
			algo.Transform(dev, neighbours, particles, ops.Bind(list, countNeighbours)),
		); err != nil {
			return o, err
		}
		sum, err := algo.Reduce(dev, iter.Map(neighbours, widen), 0, ops.Plus)
		if err != nil {
			return o, err
		}
		o.pairs = append(o.pairs, sum/2)
		stepped(step)
	}

	o.particles, err1 = particles.ToSlice()
	o.neighbours, err2 = neighbours.ToSlice()
	return o, cmp.Or(err1, err2)
}
