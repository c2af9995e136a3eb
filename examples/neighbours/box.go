package main

import (
	"math"
	"math/rand/v2"
)

// boxSize is where a coordinate wraps around. Coordinates are uint32, so overflow makes the box periodic and distances
// are exact.
const boxSize = 1 << 32

type point struct{ X, Y, Z uint32 }

type particle struct{ Position, Velocity point }

func move(p particle) particle {
	p.Position = point{p.Position.X + p.Velocity.X, p.Position.Y + p.Velocity.Y, p.Position.Z + p.Velocity.Z}
	return p
}

// grid divides the box into cells at least as wide as the radius, so that neighbours are in adjacent cells.
type grid struct {
	radius uint64
	side   uint32 // Cells along an edge, 3 at least.
}

func (g grid) cells() int { return int(g.side) * int(g.side) * int(g.side) }

func (g grid) locate(p point) point {
	along := func(x uint32) uint32 { return uint32(uint64(x) * uint64(g.side) / boxSize) }
	return point{along(p.X), along(p.Y), along(p.Z)}
}

func (g grid) number(cell point) uint32 { return (cell.Z*g.side+cell.Y)*g.side + cell.X }

func (g grid) cellOf(p particle) uint32 { return g.number(g.locate(p.Position)) }

// around returns a cell's coordinate with the ones on each side.
func (g grid) around(x uint32) [3]uint32 {
	cells := [3]uint32{x - 1, x, x + 1}
	if x == 0 {
		cells[0] = g.side - 1
	}
	if x == g.side-1 {
		cells[2] = 0
	}
	return cells
}

// interval is the cells of a row from one coordinate up to another.
type interval struct{ from, to uint32 }

// intervalsAround returns the same cells as around, as intervals, since the particles of adjacent cells in a row are
// adjacent in memory. The second interval is empty unless the row wraps around.
func (g grid) intervalsAround(x uint32) [2]interval {
	switch x {
	case 0:
		return [2]interval{{0, 2}, {g.side - 1, g.side}}
	case g.side - 1:
		return [2]interval{{x - 1, x + 1}, {0, 1}}
	}
	return [2]interval{{x - 1, x + 2}, {0, 0}}
}

// near returns 1 if two points are closer than the radius, and else 0.
func (g grid) near(a, b point) int32 {
	x, y, z := int64(int32(a.X-b.X)), int64(int32(a.Y-b.Y)), int64(int32(a.Z-b.Z))
	if uint64(x*x+y*y+z*z) < g.radius*g.radius {
		return 1
	}
	return 0
}

// radiusFor returns the radius within which each of n particles has about so many neighbours.
func radiusFor(n int, neighbours float64) uint64 {
	return uint64(boxSize * min(1.0/3, math.Cbrt(neighbours/float64(n)*3/(4*math.Pi))))
}

// schedule returns each step's grid. The radius swings between 10 and 30 neighbours.
func schedule(n, steps int) []grid {
	grids := make([]grid, steps)
	for step := range grids {
		radius := radiusFor(n, 20+10*math.Sin(float64(step)/3))
		grids[step] = grid{radius, uint32(boxSize / radius)}
	}
	return grids
}

func mostCells(grids []grid) (cells int) {
	for _, g := range grids {
		cells = max(cells, g.cells())
	}
	return cells
}

// scatter returns particles at random places, which take about ten steps to cross a cell.
func scatter(n int) []particle {
	random := rand.New(rand.NewPCG(1, 2))
	limit := uint32(radiusFor(n, 20) / 5)
	speed := func() uint32 { return random.Uint32N(2*limit+1) - limit }
	particles := make([]particle, n)
	for i := range particles {
		particles[i].Position = point{random.Uint32(), random.Uint32(), random.Uint32()}
		particles[i].Velocity = point{speed(), speed(), speed()}
	}
	return particles
}
