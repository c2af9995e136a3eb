package strvec_test

import (
	"embed"
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
	"github.com/warpvec/warpvec/strvec"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

func ExampleFromStrings() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	names, _ := strvec.FromStrings(dev, []string{"alder", "birch", "ash"})
	fmt.Println(algo.Count(dev, names, func(s string) bool { return s[0] == 'a' }))
	// Output: 2 <nil>
}

func ExampleFromOffsets() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	bytes, _ := device.FromSlice(dev, []byte("oakelm"))
	offsets, _ := device.FromSlice(dev, []int32{0, 3, 6})
	trees, _ := strvec.FromOffsets(dev, bytes, offsets)
	fmt.Println(trees.ToStrings())
	// Output: [oak elm] <nil>
}

func ExampleLines() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	text, _ := device.FromSlice(dev, []byte("one\r\n\nthree"))
	lines, _ := strvec.Lines(dev, text)
	got, _ := lines.ToStrings()
	fmt.Printf("%q\n", got)
	// Output: ["one" "" "three"]
}

func ExampleFields() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	text, _ := device.FromSlice(dev, []byte(" so  it\ngoes "))
	words, _ := strvec.Fields(dev, text)
	fmt.Println(words.ToStrings())
	// Output: [so it goes] <nil>
}

func ExampleFieldsFunc() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	text, _ := device.FromSlice(dev, []byte("a,b;;c"))
	parts, _ := strvec.FieldsFunc(dev, text, func(r rune) bool { return r == ',' || r == ';' })
	fmt.Println(parts.ToStrings())
	// Output: [a b c] <nil>
}

func ExampleCollect() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	months, _ := strvec.FromStrings(dev, []string{"January", "May"})
	short, _ := strvec.Collect(dev, iter.Map(months, func(s string) string { return s[:3] }))
	fmt.Println(short.ToStrings())
	// Output: [Jan May] <nil>
}

func ExampleArgSort() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	trees, _ := strvec.FromStrings(dev, []string{"oak", "ash", "elm"})
	order, _ := device.New[int](dev, trees.Len())
	_ = strvec.ArgSort(dev, order, trees)
	sorted, _ := strvec.Collect(dev, iter.Permute(trees, order))
	fmt.Println(sorted.ToStrings())
	// Output: [ash elm oak] <nil>
}

func ExampleEncode() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	words, _ := strvec.FromStrings(dev, []string{"to", "be", "or", "not", "to", "be"})
	codes, dictionary, _ := strvec.Encode(dev, words)
	counts, _ := device.New[int](dev, dictionary.Len())
	_ = algo.ReduceByIndex(dev, counts, codes, iter.Constant(1, codes.Len()), ops.Plus)
	fmt.Println(dictionary.ToStrings())
	fmt.Println(counts.ToSlice())
	// Output:
	// [be not or to] <nil>
	// [2 1 1 2] <nil>
}

func ExampleColumn_Span() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	column, _ := strvec.FromStrings(dev, []string{"a", "a", "b", "b", "b"})
	words := column.Span()
	repeats := func(i int) bool { return words.At(i) == words.At(i-1) }
	fmt.Println(algo.Count(dev, iter.Counting(1, words.Len()-1), repeats))
	// Output: 3 <nil>
}
