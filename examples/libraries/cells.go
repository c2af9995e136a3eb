package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/golang/geo/s2"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
)

// scatter returns n points around Paris. A point is a unit vector, so finding its cell takes no trigonometry, and the
// GPU's counts are exactly Go's.
func scatter(n int) []s2.Point {
	points := make([]s2.Point, n)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range points {
		points[i] = s2.PointFromLatLng(s2.LatLngFromDegrees(48.86+8*random.NormFloat64(), 2.35+15*random.NormFloat64()))
	}
	return points
}

func reportCells(out io.Writer, dev *device.Device, n, level int) error {
	// The first bits of a cell's id are its face, and then two for each level.
	shift, cells := 2*(s2.MaxLevel-level)+1, 6<<(2*level)
	cellOf := func(p s2.Point) int { return int(s2.CellFromPoint(p).ID() >> shift) }

	points := scatter(n)
	onDevice, errPoints := device.FromSlice(dev, points)
	histogram, errHistogram := device.New[int](dev, cells)
	if err := errors.Join(errPoints, errHistogram); err != nil {
		return err
	}
	defer onDevice.Close()
	defer histogram.Close()

	fmt.Fprintf(out, "%d points by S2 cell of level %d, not counting the upload\n", n, level)
	var counts, want []int
	err := race(out, func() (err error) {
		if err := algo.HistogramEven(dev, histogram, iter.Map(onDevice, cellOf), 0, cells); err != nil {
			return err
		}
		counts, err = histogram.ToSlice()
		return err
	}, func() { want = countInGo(points, cells, cellOf) })
	if err != nil {
		return err
	}
	if !slices.Equal(counts, want) {
		return errors.New("the counts differ from those of plain Go")
	}
	fullest := slices.Index(counts, slices.Max(counts))
	id := s2.CellID(uint64(fullest) << shift).Parent(level)
	fmt.Fprintf(out, "  the fullest is %s, at %v, with %d\n", id.ToToken(), id.LatLng(), counts[fullest])
	return nil
}

func countInGo(points []s2.Point, cells int, cellOf func(s2.Point) int) []int {
	total := make([]int, cells)
	var adding sync.Mutex
	onAllCores(func(core, cores int) {
		counts := make([]int, cells)
		for _, p := range points[core*len(points)/cores : (core+1)*len(points)/cores] {
			counts[cellOf(p)]++
		}
		adding.Lock()
		defer adding.Unlock()
		for cell, count := range counts {
			total[cell] += count
		}
	})
	return total
}
