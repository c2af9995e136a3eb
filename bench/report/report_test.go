package report

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const µs = time.Microsecond

var sample = Run{"some GPU", []Cell{
	{"MergeSort", "a<b", 1 << 16, Times{30 * µs, 50 * µs}, Times{20 * µs, 25 * µs}, []Variant{{"other", 21 * µs}}},
	{"MergeSort", "a<b", 1 << 20, Times{500 * µs, 630 * µs}, Times{200 * µs, 210 * µs}, []Variant{{"other", 300 * µs}}},
	{"MergeSort", "a<b", 1_100_000, Times{100 * µs, 110 * µs}, Times{200 * µs, 220 * µs}, nil},
	{"Scan", "scan/int32", 1 << 16, Times{20 * µs, 27 * µs}, Times{10 * µs, 18 * µs},
		[]Variant{{LaunchOff, 11 * µs}, {Chained, 8 * µs}, {ChainedLaunchOff, 9 * µs}}},
	{"Scan", "scan/int64", 1 << 16, Times{80 * µs, 89 * µs}, Times{10 * µs, 20 * µs}, nil},
	{"SegmentedRadixSort", "segmented-radix-sort/int32/mean-256", 1 << 16, Times{900 * µs, 900 * µs}, Times{10 * µs, 10 * µs}, nil},
	{"SegmentedRadixSort", "segmented-radix-sort/int64/mean-256", 1 << 16, Times{900 * µs, 900 * µs}, Times{10 * µs, 10 * µs}, nil},
}}

func read(t *testing.T, directory, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(directory, name))
	require.NoError(t, err)
	return string(text)
}

func TestWrite(t *testing.T) {
	directory := t.TempDir()
	require.NoError(t, Write(directory, sample))

	tables := read(t, directory, "tables.md")
	assert.Contains(t, tables, "| a<b | **1.50** (20.0; 50.0 / 25.0) | **2.50** (200; 630 / 210) | **0.50** (200; 110 / 220) |")
	assert.Contains(t, tables, "| a<b | 2^20 | 500 | 200 | 300 |")
	assert.Contains(t, tables, "| Scan | 10.0 / 11.0, 8.0 / 9.0 |  |")
	summary := read(t, directory, "summary.md")
	assert.Contains(t, summary, "| All cells | 2^16 | 2^20 | 1,100,000 | All |")
	assert.Contains(t, summary, "| Median | **2.00** | **2.50** | **0.50** | **2.00** |")
	assert.Contains(t, summary, "| SegmentedRadixSort | 90.00 / 90.00 |  |\n| Median | **5.00** |  |\n| Geometric mean | 4.00 |",
		"a repeat is shown and not counted")

	var svg struct {
		Dots []struct{} `xml:"circle"`
	}
	require.NoError(t, xml.Unmarshal([]byte(read(t, directory, "mergesort.svg")), &svg))
	assert.Len(t, svg.Dots, 3+3, "the legend's and the results'")

	loaded, err := load(directory)
	require.NoError(t, err)
	assert.Equal(t, sample, loaded)
}

func TestLine(t *testing.T) {
	assert.Equal(t, "a<b                                  2^20  2.50x  CUB 500 µs, ours 200; wall 630, 210, scratch 1.016; other 300",
		sample.Cells[1].Line(1.016))
}

func TestDamagedTimesAreRefused(t *testing.T) {
	const columns = "workload,n,measure,microseconds,algorithm\n"
	for _, times := range []string{"", "other,columns\n", columns + "a,16\n", columns + "a,x,CUB,1,A\n", columns + "a,16,CUB,x,A\n"} {
		directory := t.TempDir()
		require.NoError(t, writeFiles(directory, map[string]string{settingFile: "", timesFile: times}))
		_, err := load(directory)
		assert.ErrorContains(t, err, timesFile, "%q", times)
	}
}

func TestFiguresAreFilledIn(t *testing.T) {
	for call, want := range map[string]string{
		`ratio "a<b" 20`:             "2.50",
		`ours "a<b" 16`:              "20.0",
		`ratioOver "other" "a<b" 20`: "1.50",
		`median`:                     "2.00",
		`wallMedian`:                 "2.00",
		`worst`:                      "0.50",
		`cells`:                      "5",
		`cellsUnder 1.6`:             "2",
		`meanOf "a<b|n/int32" 16`:    "1.73",
		`overheads 16`:               "\n\n| Wall time less device time, µs | CUB | Ours |\n|---|--:|--:|\n| MergeSort | 20.0 | 5.0 |\n| Scan | 8.0 | 9.0 |\n\n",
		`losses 1`:                   "\n\n| Workload | n | Ratio | CUB, µs | Ours, µs |\n|---|--:|--:|--:|--:|\n| a<b | 1,100,000 | 0.50 | 100 | 200 |\n\n",
	} {
		got, err := fillIn("It is <!--= "+call+" -->stale<!--/--> here.", sample.figures())
		require.NoError(t, err)
		assert.Equal(t, "It is <!--= "+call+" -->"+want+"<!--/--> here.", got)
	}
	for _, page := range []string{
		`<!--= ratio "a<b" 24 --><!--/-->`, `<!--= unknown --><!--/-->`, `<!--= headline "Unknown" --><!--/-->`,
		`<!--= meanOf "unknown" 16 --><!--/-->`, `<!--= ratioOver "unknown" "a<b" 16 --><!--/-->`,
		`<!--= median --> is not closed before <!--= median --><!--/-->`,
	} {
		_, err := fillIn(page, sample.figures())
		assert.Error(t, err, page)
	}
}

func TestTheDocsShowTheSavedRun(t *testing.T) {
	const root = "../.."
	files, err := docs(root)
	require.NoError(t, err)
	for name, want := range files {
		assert.Equal(t, want, read(t, root, name), "%s is out of date: run `go run ./bench -docs .`", name)
	}
}
