// Ngrams prints a file's most frequent 8-byte sequences, each with its count.
//
//	go run ./examples/ngrams [-top N] FILE
//
// It needs about 17 bytes of device memory for each byte of the file. WARPVEC_DEVICE chooses the device.
package main

import (
	"embed"
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"sort"
	"time"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

const gramSize = 8

// gramAt packs the bytes from i on, the first one highest, so that numbers sort as the bytes do.
func gramAt(text device.Span[byte], i int) (gram uint64) {
	for offset := range gramSize {
		gram = gram<<8 | uint64(text.At(i+offset))
	}
	return gram
}

// sortedGrams returns all of text's overlapping grams, in order.
func sortedGrams(dev *device.Device, text []byte) (*device.Vector[uint64], error) {
	bytes, err := device.FromSlice(dev, text)
	if err != nil {
		return nil, err
	}
	defer bytes.Close()
	grams, err := device.NewUninitialized[uint64](dev, max(0, len(text)-gramSize+1))
	if err != nil {
		return nil, err
	}
	if err := algo.Transform(dev, grams, iter.Counting(0, grams.Len()), ops.Bind(bytes.Span(), gramAt)); err != nil {
		return nil, err
	}
	return grams, algo.MergeSort(dev, grams, ops.Less)
}

type run struct {
	gram  uint64
	count int
}

// longestRuns returns the limit longest runs of equal grams, the earlier first among equally long ones.
func longestRuns(grams *device.Vector[uint64], limit int) ([]run, error) {
	var longest []run
	var current run
	rank := func() {
		if current.count > 0 && (len(longest) < limit || longest[limit-1].count < current.count) {
			i := sort.Search(len(longest), func(i int) bool { return longest[i].count < current.count })
			longest = slices.Insert(longest, i, current)[:min(limit, len(longest)+1)]
		}
	}
	for gram, err := range grams.Values() {
		if err != nil {
			return nil, err
		}
		if gram != current.gram {
			rank()
			current = run{gram: gram}
		}
		current.count++
	}
	rank()
	return longest, nil
}

func report(out io.Writer, dev *device.Device, text []byte, top int) error {
	grams, err := sortedGrams(dev, text)
	if err != nil {
		return err
	}
	defer grams.Close()
	runs, err := longestRuns(grams, top)
	if err != nil {
		return err
	}
	for _, r := range runs {
		if _, err := fmt.Fprintf(out, "%10d  %q\n", r.count, binary.BigEndian.AppendUint64(nil, r.gram)); err != nil {
			return err
		}
	}
	return nil
}

func main() {
	log.SetFlags(0)
	top := flag.Int("top", 20, "how many sequences to print")
	flag.Parse()
	if flag.NArg() != 1 || *top < 1 {
		log.Fatal("usage: ngrams [-top N] FILE, with N at least 1")
	}
	text, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	if len(text) < gramSize {
		log.Printf("%s has %d bytes, too few for a sequence of %d", flag.Arg(0), len(text), gramSize)
		return
	}
	dev, err := device.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	start := time.Now()
	if err := report(os.Stdout, dev, text, *top); err != nil {
		log.Fatal(err)
	}
	log.Printf("%d bytes in %v on %v", len(text), time.Since(start).Round(time.Millisecond), dev)
}
