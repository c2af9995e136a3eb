// Ngrams prints a file's most frequent 8-byte sequences, each with its count.
//
//	go run ./examples/ngrams [-top N] FILE
//
// It needs up to 33 bytes of device memory for each byte of the file. WARPVEC_DEVICE chooses the device.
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

// counted is a gram and its count.
type counted = iter.Pair[uint64, int]

func moreFrequent(a, b counted) bool {
	return a.Second > b.Second || a.Second == b.Second && a.First < b.First
}

// mostFrequent counts all of text's overlapping grams, and returns the first top of them by moreFrequent.
func mostFrequent(dev *device.Device, text []byte, top int) ([]counted, error) {
	scope := device.NewScope(dev)
	defer scope.Close()
	bytes, err := device.FromSlice(scope, text)
	if err != nil {
		return nil, err
	}
	n := max(0, len(text)-gramSize+1)
	grams, counts, err := algo.GroupBy(scope, iter.Tabulate(n, ops.Bind(bytes.Span(), gramAt)), iter.Constant(1, n), ops.Plus)
	if err != nil {
		return nil, err
	}
	best, err := algo.CollectTopK(scope, iter.Zip(grams, counts), top, moreFrequent)
	if err != nil {
		return nil, err
	}
	return best.ToSlice()
}

func report(out io.Writer, dev *device.Device, text []byte, top int) error {
	grams, err := mostFrequent(dev, text, top)
	if err != nil {
		return err
	}
	for _, g := range grams {
		if _, err := fmt.Fprintf(out, "%10d  %q\n", g.Second, binary.BigEndian.AppendUint64(nil, g.First)); err != nil {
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
