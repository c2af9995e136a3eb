// Suffixarray sorts all the suffixes of a file, and compares the result and the time with index/suffixarray's.
//
//	go run ./examples/suffixarray [FILE]
//
// Without a file it makes up a text, of 100 MB on a GPU and 2 MB on the CPU. It needs about 35 bytes of device memory
// for each byte of the text. WARPVEC_DEVICE chooses the device.
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"index/suffixarray"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// firstDepth is how many bytes of each suffix the first round compares.
const firstDepth = 7

// firstKey orders suffixes by their first bytes. The key's last byte says how many those are, so that a short
// suffix comes before one that goes on with zeros.
func firstKey(text device.Span[byte], suffix int32) (key uint64) {
	length := min(firstDepth, text.Len()-int(suffix))
	for i := range length {
		key |= uint64(text.At(int(suffix)+i)) << (56 - 8*i)
	}
	return key | uint64(length)
}

// ranking holds the place of each suffix in the order of their first depth bytes. Those that tie share a place.
type ranking struct {
	ranks device.Span[int32]
	depth int
}

// nextKey orders suffixes by twice as many bytes.
func nextKey(r ranking, suffix int32) uint64 {
	key := uint64(r.ranks.At(int(suffix))) << 32
	if rest := int(suffix) + r.depth; rest < r.ranks.Len() {
		key |= uint64(r.ranks.At(rest)) + 1
	}
	return key
}

func ties(keys device.Span[uint64], i int) bool {
	return i > 0 && keys.At(i-1) == keys.At(i) || i+1 < keys.Len() && keys.At(i+1) == keys.At(i)
}

// sortSuffixes doubles the depth in each round, and goes on with only the suffixes that still tie. Once none does,
// the ranks are the inverse of the suffix array.
func sortSuffixes(dev *device.Device, text []byte) ([]int32, error) {
	n := len(text)
	if n > math.MaxInt32 {
		return nil, fmt.Errorf("the text has %d bytes, and the limit is %d", n, math.MaxInt32)
	}
	scope := device.NewScope(dev)
	defer scope.Close()
	bytes, err := device.FromSlice(scope, text)
	if err != nil {
		return nil, err
	}
	allKeys, err := device.NewUninitialized[uint64](scope, n)
	if err != nil {
		return nil, err
	}
	indices := iter.Counting[int32](0, n)
	allSuffixes, err := algo.Collect(scope, indices)
	if err != nil {
		return nil, err
	}
	allPlaces, err := algo.Collect(scope, indices)
	if err != nil {
		return nil, err
	}
	ranks, err := device.NewUninitialized[int32](scope, n)
	if err != nil {
		return nil, err
	}

	keyOf := ops.Bind(bytes.Span(), firstKey)
	for tied, depth := n, firstDepth; tied > 0; depth *= 2 {
		// The suffixes that tie, and the places that they share out among them.
		keys, suffixes, places := allKeys.Slice(0, tied), allSuffixes.Slice(0, tied), allPlaces.Slice(0, tied)
		if err := algo.Transform(dev, keys, suffixes, keyOf); err != nil {
			return nil, err
		}
		if err := algo.SortByKey(dev, keys, suffixes); err != nil {
			return nil, err
		}
		// Suffixes with equal keys all get the first of their places as their rank.
		err = algo.InclusiveScanByKey(dev, iter.Permute(ranks, suffixes), keys, places, ops.Equal, ops.Min)
		if err != nil {
			return nil, err
		}
		both := iter.Zip(suffixes, places)
		stillTie := iter.Tabulate(tied, ops.Bind(keys.Span(), ties))
		tied, err = algo.SelectFlagged(dev, both, both, stillTie)
		if err != nil {
			return nil, err
		}
		keyOf = ops.Bind(ranking{ranks.Span(), depth}, nextKey)
	}

	if err := algo.Scatter(dev, allSuffixes, indices, ranks); err != nil {
		return nil, err
	}
	return allSuffixes.ToSlice()
}

// agrees reports whether sorted is the index's array. The index does not expose that, but Lookup returns its matches
// in the array's order.
func agrees(sorted []int32, index *suffixarray.Index) bool {
	for first := range 256 {
		want := index.Lookup([]byte{byte(first)}, -1)
		if len(want) > len(sorted) ||
			!slices.EqualFunc(sorted[:len(want)], want, func(a int32, b int) bool { return int(a) == b }) {
			return false
		}
		sorted = sorted[len(want):]
	}
	return len(sorted) == 0
}

func compare(out io.Writer, dev *device.Device, text []byte) error {
	var sorted [2][]int32
	var onDevice [2]time.Duration
	for i := range onDevice {
		var err error
		start := time.Now()
		sorted[i], err = sortSuffixes(dev, text)
		if err != nil {
			return err
		}
		onDevice[i] = time.Since(start).Round(time.Millisecond)
	}

	start := time.Now()
	index := suffixarray.New(text)
	inPlainGo := time.Since(start).Round(time.Millisecond)
	if !slices.Equal(sorted[0], sorted[1]) || !agrees(sorted[0], index) {
		return errors.New("the result differs from index/suffixarray's")
	}
	_, err := fmt.Fprintf(out, `%d suffixes, in the same order as by index/suffixarray
device: %v
warpvec: %v with transfers, and %v the first time, with any compiling
index/suffixarray, which uses one core: %v
`, len(text), dev, onDevice[1], onDevice[0], inPlainGo)
	return err
}

// madeUpText is words that follow Zipf's law, and now and then a passage that came before.
func madeUpText(n int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for len(text) < n {
		text = append(strconv.AppendInt(text, int64(math.Exp(12*random.Float64()))*7919, 36), ' ')
		if random.IntN(1000) == 0 {
			from := random.IntN(len(text))
			text = append(text, text[from:min(len(text), from+random.IntN(2000))]...)
		}
	}
	return text[:n]
}

func run() error {
	dev, err := device.Open("auto")
	if err != nil {
		return err
	}
	defer dev.Close()
	var text []byte
	switch {
	case flag.NArg() == 1:
		text, err = os.ReadFile(flag.Arg(0))
		if err != nil {
			return err
		}
	case dev.Info().GPU:
		text = madeUpText(100_000_000)
	default:
		text = madeUpText(2_000_000)
	}
	return compare(os.Stdout, dev, text)
}

func main() {
	log.SetFlags(0)
	const usage = "usage: suffixarray [FILE]"
	flag.Usage = func() { log.Print(usage) }
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatal(usage)
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
