// Bfs finds every vertex's distance from the first, in a graph where a few vertices have most of the edges. It searches
// in two ways: with a loop over each vertex's edges, and with algo.ForEachInSegments, which shares the edges out evenly.
// It checks both against plain Go, and prints the times.
//
//	go run ./examples/bfs [-n VERTICES]
//
// By default the graph is larger on a GPU. WARPVEC_DEVICE chooses the device.
package main

import (
	"cmp"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

const maxVertices = 1 << 26

func main() {
	log.SetFlags(0)
	n := flag.Int("n", 0, "the number of vertices (default 4 million on a GPU, 200,000 on the CPU)")
	flag.Parse()
	dev, err := device.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	if !dev.Info().GPU {
		*n = cmp.Or(*n, 200_000)
	}
	err = run(os.Stdout, dev, cmp.Or(*n, 4_000_000))
	if err := errors.Join(err, dev.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, dev *device.Device, n int) error {
	if n < 1 || n > maxVertices {
		return fmt.Errorf("-n must be from 1 to %d", maxVertices)
	}
	g := skewedGraph(n)
	start := time.Now()
	want := g.distances()
	report := fmt.Sprintf("%d vertices and %d edges, up to %d from the first\ndevice: %v\nplain Go on one core: %v\n",
		n, len(g.targets), slices.Max(want), dev, time.Since(start).Round(time.Microsecond))

	s, err := newSearch(dev, g)
	if err != nil {
		return err
	}
	defer s.scope.Close()
	for _, way := range []struct {
		name   string
		expand expander
	}{{"by vertex", s.expandByVertex}, {"by edge", s.expandByEdge}} {
		elapsed, err := timeSearch(s, way.expand, want)
		if err != nil {
			return fmt.Errorf("%s: %w", way.name, err)
		}
		report += fmt.Sprintf("%s: %v\n", way.name, elapsed.Round(time.Microsecond))
	}
	_, err = io.WriteString(out, report)
	return err
}

// timeSearch returns the time of a search whose kernels are compiled, and checks its result.
func timeSearch(s *search, expand expander, want []int32) (time.Duration, error) {
	if err := s.run(expand); err != nil {
		return 0, err
	}
	start := time.Now()
	if err := s.run(expand); err != nil {
		return 0, err
	}
	elapsed := time.Since(start)
	got, err := s.distances.ToSlice()
	if err == nil && !slices.Equal(got, want) {
		err = errors.New("the distances differ from those of plain Go")
	}
	return elapsed, err
}

// graph is directed. The edges from vertex v lead to targets[firstEdges[v]:firstEdges[v+1]].
type graph struct {
	firstEdges []int
	targets    []int32
}

// skewedGraph returns a random graph whose degrees follow Zipf's law. The first vertex has edges to a quarter of all.
func skewedGraph(n int) graph {
	random := rand.New(rand.NewPCG(1, 2))
	g := graph{firstEdges: []int{0}}
	for v := range n {
		for range 2 + n/4/(v+1) {
			g.targets = append(g.targets, int32(random.IntN(n)))
		}
		g.firstEdges = append(g.firstEdges, len(g.targets))
	}
	return g
}

const unreached = -1

// distances searches in plain Go.
func (g graph) distances() []int32 {
	distances := slices.Repeat([]int32{unreached}, len(g.firstEdges)-1)
	distances[0] = 0
	for queue := []int32{0}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		for _, next := range g.targets[g.firstEdges[v]:g.firstEdges[v+1]] {
			if distances[next] == unreached {
				distances[next] = distances[v] + 1
				queue = append(queue, next)
			}
		}
	}
	return distances
}
