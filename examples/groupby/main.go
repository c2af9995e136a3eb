// Groupby computes statistics of each customer's purchases, and prints the customers who spent the most. A few
// customers make most of the purchases. It then does the same in plain Go on all cores, and compares the results and
// the times.
//
//	go run ./examples/groupby [-n ROWS] [-top K]
//
// By default there are 100 million rows on a GPU and 5 million on the CPU. WARPVEC_DEVICE chooses the device.
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// table has a row for each purchase.
type table struct {
	customers []uint32
	cents     []int32
}

// purchases returns n rows for up to n/10 customers, who follow Zipf's law and have arbitrary numbers.
func purchases(n int) table {
	t := table{make([]uint32, n), make([]int32, n)}
	random := rand.New(rand.NewPCG(1, 2))
	spread := math.Log(float64(n/10 + 2))
	for i := range n {
		rank := uint32(math.Exp(random.Float64() * spread))
		t.customers[i] = rank * 0x9e3779b1
		t.cents[i] = 1 + random.Int32N(int32(1000+rank%7*3000))
	}
	return t
}

// stats describes some purchases. It holds only integers, so the order in which they are combined does not matter.
type stats struct {
	Count, Sum, Squares int64
	Least, Most         int32
}

func single(cents int32) stats {
	return stats{1, int64(cents), int64(cents) * int64(cents), cents, cents}
}

func combine(a, b stats) stats {
	return stats{a.Count + b.Count, a.Sum + b.Sum, a.Squares + b.Squares, min(a.Least, b.Least), max(a.Most, b.Most)}
}

func (s stats) String() string {
	mean := float64(s.Sum) / float64(s.Count)
	deviation := math.Sqrt(max(0, float64(s.Squares)/float64(s.Count)-mean*mean))
	return fmt.Sprintf("%14d %10d %9.1f %9.1f %6d %6d", s.Sum, s.Count, mean, deviation, s.Least, s.Most)
}

// group is a customer's number and statistics.
type group = iter.Pair[uint32, stats]

func spentMore(a, b group) bool {
	return a.Second.Sum > b.Second.Sum || a.Second.Sum == b.Second.Sum && a.First < b.First
}

// groupOnDevice returns the k customers who spent the most, and how many customers there are.
func groupOnDevice(dev *device.Device, t table, k int) ([]group, int, error) {
	scope := device.NewScope(dev)
	defer scope.Close()
	customers, err := device.FromSlice(scope, t.customers)
	if err != nil {
		return nil, 0, err
	}
	cents, err := device.FromSlice(scope, t.cents)
	if err != nil {
		return nil, 0, err
	}
	distinct, totals, err := algo.GroupBy(scope, customers, iter.Map(cents, single), combine)
	if err != nil {
		return nil, 0, err
	}
	best, err := algo.CollectTopK(scope, iter.Zip(distinct, totals), k, spentMore)
	if err != nil {
		return nil, 0, err
	}
	top, err := best.ToSlice()
	return top, distinct.Len(), err
}

func compare(out io.Writer, dev *device.Device, t table, k int) error {
	start := time.Now()
	want, wantCount := groupInPlainGo(t, k)
	inPlainGo := time.Since(start)

	var onDevice [2]time.Duration
	for i := range onDevice {
		start = time.Now()
		got, count, err := groupOnDevice(dev, t, k)
		if err != nil {
			return err
		}
		onDevice[i] = time.Since(start).Round(time.Millisecond)
		if count != wantCount || !slices.Equal(got, want) {
			return errors.New("the result differs from plain Go's")
		}
	}

	report := fmt.Appendf(nil, "%10s %14s %10s %9s %9s %6s %6s\n",
		"customer", "cents", "purchases", "mean", "deviation", "least", "most")
	for _, g := range want {
		report = fmt.Appendf(report, "%10d %v\n", g.First, g.Second)
	}
	_, err := fmt.Fprintf(out, `%s%d rows of %d customers, with the same result as plain Go
device: %v
warpvec: %v with transfers, and %v the first time, with any compiling
plain Go on %d cores: %v
`, report, len(t.cents), wantCount,
		dev, onDevice[1], onDevice[0], runtime.GOMAXPROCS(0), inPlainGo.Round(time.Millisecond))
	return err
}

func main() {
	log.SetFlags(0)
	n := flag.Int("n", 0, "the number of rows, or 0 for one that suits the device")
	top := flag.Int("top", 10, "how many customers to print")
	flag.Parse()
	if flag.NArg() > 0 || *n < 0 || *n > math.MaxInt32 || *top < 1 {
		log.Fatal("usage: groupby [-n ROWS] [-top K], with fewer than 2^31 rows and K at least 1")
	}
	dev, err := device.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	if *n == 0 {
		*n = 5_000_000
		if dev.Info().GPU {
			*n = 100_000_000
		}
	}
	if err := compare(os.Stdout, dev, purchases(*n), *top); err != nil {
		log.Fatal(err)
	}
	if err := dev.Close(); err != nil {
		log.Fatal(err)
	}
}
