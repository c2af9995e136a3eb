// Wordcount prints a text file's most frequent words, each with its count. Words lie between white space. It then counts
// them in plain Go, and compares the results and the times.
//
//	go run ./examples/wordcount [-top N] FILE
//
// WARPVEC_DEVICE chooses the device.
package main

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
	"github.com/warpvec/warpvec/strvec"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// entry is a word and its count.
type entry = iter.Pair[string, int]

// countOnDevice returns the top most frequent words. Of equally frequent ones, those that sort first come first.
func countOnDevice(dev *device.Device, text []byte, top int) ([]entry, error) {
	scope := device.NewScope(dev)
	defer scope.Close()
	onDevice, err := device.FromSlice(scope, text)
	if err != nil {
		return nil, err
	}
	words, err := strvec.Fields(scope, onDevice)
	if err != nil {
		return nil, err
	}
	codes, dictionary, err := strvec.Encode(scope, words)
	if err != nil {
		return nil, err
	}
	counts, err := device.New[int](scope, dictionary.Len())
	if err != nil {
		return nil, err
	}
	if err := algo.HistogramEven(scope, counts, codes, 0, max(1, counts.Len())); err != nil {
		return nil, err
	}

	countOf := counts.Span()
	moreFrequent := func(a, b int) bool { return countOf.At(a) > countOf.At(b) }
	best, err := algo.CollectTopK(scope, iter.Counting(0, counts.Len()), top, moreFrequent)
	if err != nil {
		return nil, err
	}
	return download(scope, iter.Permute(dictionary, best), iter.Permute(counts, best))
}

func download(scope *device.Scope, words iter.Range[string], counts iter.Range[int]) (entries []entry, _ error) {
	wordColumn, wordsErr := strvec.Collect(scope, words)
	countVector, countsErr := algo.Collect(scope, counts)
	if err := errors.Join(wordsErr, countsErr); err != nil {
		return nil, err
	}
	hostWords, wordsErr := wordColumn.ToStrings()
	hostCounts, countsErr := countVector.ToSlice()
	if err := errors.Join(wordsErr, countsErr); err != nil {
		return nil, err
	}
	for i, word := range hostWords {
		entries = append(entries, entry{First: word, Second: hostCounts[i]})
	}
	return entries, nil
}

func countInPlainGo(text []byte, top int) (entries []entry) {
	counts := map[string]int{}
	for word := range bytes.FieldsSeq(text) {
		counts[string(word)]++
	}
	for word, count := range counts {
		entries = append(entries, entry{First: word, Second: count})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(b.Second-a.Second, cmp.Compare(a.First, b.First)) })
	return entries[:min(top, len(entries))]
}

func compare(out io.Writer, dev *device.Device, file []byte, top int) error {
	if bytes.HasPrefix(file, []byte{0xFF, 0xFE}) || bytes.HasPrefix(file, []byte{0xFE, 0xFF}) {
		return errors.New("the file is UTF-16; save it as UTF-8")
	}
	text := bytes.TrimPrefix(file, []byte("\uFEFF")) // A byte order mark is no part of the first word.
	start := time.Now()
	want := countInPlainGo(text, top)
	inPlainGo := time.Since(start).Round(time.Millisecond)

	var onDevice [2]time.Duration
	for i := range onDevice {
		start = time.Now()
		got, err := countOnDevice(dev, text, top)
		if err != nil {
			return err
		}
		onDevice[i] = time.Since(start).Round(time.Millisecond)
		if !slices.Equal(got, want) {
			return errors.New("the result differs from plain Go's")
		}
	}

	var report []byte
	for _, e := range want {
		report = fmt.Appendf(report, "%10d  %q\n", e.Second, e.First)
	}
	_, err := fmt.Fprintf(out, `%swords of %d bytes, with the same result as plain Go
device: %v
warpvec: %v with transfers, and %v the first time, with any compiling
a Go map on one core: %v
`, report, len(text), dev, onDevice[1], onDevice[0], inPlainGo)
	return err
}

func main() {
	log.SetFlags(0)
	top := flag.Int("top", 20, "how many words to print")
	flag.Parse()
	if flag.NArg() != 1 || *top < 1 {
		log.Fatal("usage: wordcount [-top N] FILE, with N at least 1")
	}
	file, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	dev, err := device.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	err = compare(os.Stdout, dev, file, *top)
	if err := errors.Join(err, dev.Close()); err != nil {
		log.Fatal(err)
	}
}
