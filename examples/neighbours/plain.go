package main

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// searchInPlainGo builds its cell lists with a counting sort.
func searchInPlainGo(start []particle, grids []grid) outcome {
	n := len(start)
	o := outcome{particles: slices.Clone(start), neighbours: make([]int32, n)}
	moved, cells := make([]particle, n), make([]uint32, n)
	order, room := make([]int32, n), make([]int32, mostCells(grids)+1)
	for _, g := range grids {
		onAllCores(n, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				moved[i] = move(o.particles[i])
				cells[i] = g.cellOf(moved[i])
			}
		})
		starts := room[:g.cells()+1]
		sortByCell(order, starts, cells)
		onAllCores(n, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				o.particles[i] = moved[order[i]]
			}
		})

		var sum atomic.Int64
		onAllCores(n, func(lo, hi int) {
			var own int64
			for i := lo; i < hi; i++ {
				o.neighbours[i] = neighboursOf(o.particles[i].Position, g, o.particles, starts)
				own += int64(o.neighbours[i])
			}
			sum.Add(own)
		})
		o.pairs = append(o.pairs, int(sum.Load()/2))
	}
	return o
}

// sortByCell lists the particles by cell, stably, and notes where each cell starts.
func sortByCell(order, starts []int32, cells []uint32) {
	clear(starts)
	for _, cell := range cells {
		starts[cell]++
	}
	for cell := 1; cell < len(starts); cell++ {
		starts[cell] += starts[cell-1]
	}
	for i, cell := range slices.Backward(cells) {
		starts[cell]--
		order[starts[cell]] = int32(i)
	}
}

func neighboursOf(p point, g grid, particles []particle, starts []int32) int32 {
	count := int32(-1)
	home := g.locate(p)
	for _, z := range g.around(home.Z) {
		for _, y := range g.around(home.Y) {
			row := g.number(point{0, y, z})
			for _, s := range g.intervalsAround(home.X) {
				count += countNear(p, g, particles[starts[row+s.from]:starts[row+s.to]])
			}
		}
	}
	return count
}

// countNear is not inlined, because apart from the loops around it this loop keeps its variables in registers.
//
//go:noinline
func countNear(p point, g grid, others []particle) (count int32) {
	for i := range others {
		count += g.near(p, others[i].Position)
	}
	return count
}

func onAllCores(n int, work func(lo, hi int)) {
	var group sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for core := range cores {
		group.Go(func() { work(n*core/cores, n*(core+1)/cores) })
	}
	group.Wait()
}
