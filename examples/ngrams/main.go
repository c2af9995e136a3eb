// Ngrams prints a file's most frequent 8-byte sequences, each with its count.
//
//	go run ./examples/ngrams [-top N] FILE
//
// It needs 17 to 25 bytes of device memory for each byte of the file. WARPVEC_DEVICE chooses the device.
package main

import (
	"embed"
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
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
	return grams, algo.Sort(dev, grams)
}

// run is a gram and its count.
type run = iter.Pair[uint64, int]

func longer(a, b run) bool { return a.Second > b.Second }

// longestRuns returns the limit longest runs of equal grams, the earlier first among equally long ones.
func longestRuns(dev *device.Device, grams *device.Vector[uint64], limit int) ([]run, error) {
	count, err := algo.Unique(dev, iter.Discard[uint64](grams.Len()), grams, ops.Equal)
	if err != nil {
		return nil, err
	}
	distinct, err := device.NewUninitialized[uint64](dev, count)
	if err != nil {
		return nil, err
	}
	defer distinct.Close()
	counts, err := device.NewUninitialized[int](dev, count)
	if err != nil {
		return nil, err
	}
	defer counts.Close()
	longest, err := device.NewUninitialized[run](dev, min(limit, count))
	if err != nil {
		return nil, err
	}
	defer longest.Close()
	if _, err := algo.RunLengthEncode(dev, distinct, counts, grams); err != nil {
		return nil, err
	}
	if err := algo.TopK(dev, longest, iter.Zip(distinct, counts), longer); err != nil {
		return nil, err
	}
	return longest.ToSlice()
}

func report(out io.Writer, dev *device.Device, text []byte, top int) error {
	grams, err := sortedGrams(dev, text)
	if err != nil {
		return err
	}
	defer grams.Close()
	runs, err := longestRuns(dev, grams, top)
	if err != nil {
		return err
	}
	for _, r := range runs {
		if _, err := fmt.Fprintf(out, "%10d  %q\n", r.Second, binary.BigEndian.AppendUint64(nil, r.First)); err != nil {
			return err
		}
	}
	return nil
}

func main() {
	log.SetFlags(0)
	top := flag.Int("top", 20, "how many sequences to print")
	const usage = "usage: ngrams [-top N] FILE, with N at least 1"
	flag.Usage = func() {
		log.Print(usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 1 || *top < 1 {
		log.Fatal(usage)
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
