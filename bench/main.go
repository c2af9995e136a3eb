// Bench times warpvec through its public API beside CUB, on the same data and GPU, and prints CUB's time over
// ours. docs/performance.md describes the method, and scripts/gpu-kit builds both programs.
//
//	bench -peer PROGRAM -out DIRECTORY   # measures, and saves the results
//	bench -docs ROOT                     # writes the figures of ROOT/docs/results into the pages; needs no GPU
//
// The peer is the program in the directory cub, which times CUB. A workload is a call that can be timed at any length,
// and a cell is one workload at one length. A variant is another way to do a cell's work, timed for comparison.
package main

import (
	"embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/bench/report"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

var (
	peerPath = flag.String("peer", "", "the `program` built in cub/")
	only     = flag.String("run", "", "time only the cells whose names match this `regexp`")
	sizes    = flag.String("sizes", "2^16,66000,2^20,1100000,2^24,30000000,2^28", "the `lengths`, which must be even")
	variants = flag.Bool("variants", true, "at powers of two, also time each kernel and switch that the tuning does not choose")
	try      = flag.String("try", "", "for tuning: a JSON `file` that maps \"cell@length\" to force.Paths to time in place of its variants")
	outDir   = flag.String("out", "", "write the results and charts into this `directory`")
	docsRoot = flag.String("docs", "", "time nothing, and update the docs of the repository at this `root` from its docs/results")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if (*peerPath == "") == (*docsRoot == "") || flag.NArg() > 0 {
		return errors.New("usage: bench -peer PROGRAM [flags], or bench -docs ROOT; see -help")
	}
	if *docsRoot != "" {
		return report.UpdateDocs(*docsRoot)
	}
	cells, err := chosenCells()
	if err != nil {
		return err
	}
	peer, err := startPeer(*peerPath)
	if err != nil {
		return err
	}
	defer peer.stop()
	m, err := newMeter()
	if err != nil {
		return err
	}
	defer m.dev.Close()
	if err := compileAhead(cells); err != nil {
		return err
	}

	results := report.Run{Setting: fmt.Sprintf("%v, CUB %s", m.dev, peer.version)}
	fmt.Println(results.Setting)
	var failures error
	for _, c := range cells {
		times, scratch, err := m.compare(c, peer)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s at %v: %w", c.name, c.n, err))
			continue
		}
		fmt.Println(times.Line(scratch))
		results.Cells = append(results.Cells, times)
	}
	if *outDir == "" {
		return failures
	}
	return errors.Join(failures, report.Write(*outDir, results))
}

func chosenCells() ([]cell, error) {
	pattern, err := regexp.Compile(*only)
	if err != nil {
		return nil, fmt.Errorf("-run: %w", err)
	}
	trials, err := readTrials(*try)
	if err != nil {
		return nil, fmt.Errorf("-try: %w", err)
	}
	var cells []cell
	for _, w := range workloads {
		for text := range strings.SplitSeq(*sizes, ",") {
			n, err := report.ParseLength(text)
			if err != nil || n%2 != 0 || n > 1<<30 {
				return nil, fmt.Errorf("-sizes: %q is no even length up to 2^30", text)
			}
			c := cell{w, n}
			if slices.ContainsFunc(report.Families, func(f report.Family) bool { return f.Narrow[0] == w.name }) {
				c.variants = slices.Concat(w.variants, w.launchVariants())
			}
			if !*variants || trials != nil || !n.IsPowerOfTwo() {
				c.variants = nil
			}
			for i, forced := range trials[w.name+"@"+text] {
				c.variants = append(c.variants, variant{name: fmt.Sprint("#", i), forced: forced})
			}
			if pattern.MatchString(w.name) && c.fits() && (trials == nil || c.variants != nil) {
				cells = append(cells, c)
			}
		}
	}
	if cells == nil {
		return nil, errors.New("no cell matches -run and -sizes")
	}
	return cells, nil
}

// readTrials reads the file of -try. Without one it returns nil.
func readTrials(name string) (trials map[string][]force.Paths, err error) {
	if name == "" {
		return nil, nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &trials)
	return trials, err
}
