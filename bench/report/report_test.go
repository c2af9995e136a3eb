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
	{"MergeSort", "a<b", 16, 30 * µs, 20 * µs, 25 * µs, []Variant{{"other", 21 * µs}}},
	{"MergeSort", "a<b", 20, 500 * µs, 200 * µs, 210 * µs, []Variant{{"other", 300 * µs}}},
	{"Scan", "scan/int32", 16, 20 * µs, 10 * µs, 0, []Variant{{LaunchOff, 11 * µs}, {Chained, 8 * µs}, {ChainedLaunchOff, 9 * µs}}},
	{"Scan", "scan/int64", 16, 80 * µs, 10 * µs, 0, nil},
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
	assert.Contains(t, tables, "| a<b | **1.50** (20.0, 25.0) | **2.50** (200, 210) |")
	assert.Contains(t, tables, "| a<b | 2^20 | 500 | 200 | 300 |")
	assert.Contains(t, tables, "| Scan | 10.0 / 11.0, 8.0 / 9.0 |  |")
	assert.Contains(t, read(t, directory, "summary.md"), "| Scan | 2.00 / 8.00 |  |\n| Geometric mean | **4.00** |")

	var svg struct {
		Dots []struct{} `xml:"circle"`
	}
	require.NoError(t, xml.Unmarshal([]byte(read(t, directory, "mergesort.svg")), &svg))
	assert.Len(t, svg.Dots, 2+2, "the legend's and the results'")

	loaded, err := load(directory)
	require.NoError(t, err)
	assert.Equal(t, sample, loaded)
}

func TestLine(t *testing.T) {
	assert.Equal(t, "a<b                            2^20  2.50x  CUB 500 µs, ours 200, wall 210, scratch 1.016; other 300",
		sample.Cells[1].Line(1.016))
}

func TestDamagedTimesAreRefused(t *testing.T) {
	const columns = "workload,log2 n,measure,microseconds,algorithm\n"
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
		`mean 16`:                    "4.00",
		`meanOf "a<b|int32" 16`:      "1.73",
		`losses 0 2`:                 "\n\n| Workload | n | Ratio | CUB, µs | Ours, µs |\n|---|--:|--:|--:|--:|\n| a<b | 2^16 | 1.50 | 30.0 | 20.0 |\n\n",
	} {
		got, err := fillIn("It is <!--= "+call+" -->stale<!--/--> here.", sample.figures())
		require.NoError(t, err)
		assert.Equal(t, "It is <!--= "+call+" -->"+want+"<!--/--> here.", got)
	}
	for _, page := range []string{
		`<!--= ratio "a<b" 24 --><!--/-->`, `<!--= unknown --><!--/-->`, `<!--= headline "Unknown" --><!--/-->`,
		`<!--= meanOf "unknown" 16 --><!--/-->`, `<!--= ratioOver "unknown" "a<b" 16 --><!--/-->`,
		`<!--= mean 16 --> is not closed before <!--= mean 16 --><!--/-->`,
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
