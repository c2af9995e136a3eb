// Bench times warpvec through its public API beside CUB, on the same data and GPU, and prints CUB's time over
// ours. docs/performance.md describes the method, and scripts/gpu-kit builds both programs.
package main

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

var (
	peerPath = flag.String("peer", "", "the `program` built in cub/")
	only     = flag.String("run", "", "time only the cells whose names match this `regexp`")
	sizes    = flag.String("sizes", "16,20,24,28", "lengths, as `powers` of two")
	variants = flag.Bool("variants", true, "also time each kernel and switch that the tuning does not choose")
	try      = flag.String("try", "", "for tuning: a JSON `file` that maps \"cell@power\" to force.Paths to time in place of its variants")
	outDir   = flag.String("out", "", "write the results and charts into this `directory`")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if *peerPath == "" || flag.NArg() > 0 {
		return errors.New("usage: bench -peer PROGRAM [flags]; see -help")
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

	setting := fmt.Sprintf("%v, CUB %s", m.dev, peer.version)
	fmt.Println(setting)
	var results []result
	var failures error
	for _, c := range cells {
		r, err := m.compare(c, peer)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s at 2^%d: %w", c.name, c.power, err))
			continue
		}
		fmt.Println(r)
		results = append(results, r)
	}
	if *outDir == "" {
		return failures
	}
	return errors.Join(failures, writeReport(*outDir, setting, results))
}

func chosenCells() ([]cell, error) {
	pattern, err := regexp.Compile(*only)
	if err != nil {
		return nil, fmt.Errorf("-run: %w", err)
	}
	var trials map[string][]force.Paths
	if *try != "" {
		text, err := os.ReadFile(*try)
		if err := cmp.Or(err, json.Unmarshal(text, &trials)); err != nil {
			return nil, fmt.Errorf("-try: %w", err)
		}
	}
	var cells []cell
	for _, w := range workloads {
		for text := range strings.SplitSeq(*sizes, ",") {
			power, err := strconv.Atoi(text)
			if err != nil || power < 1 || power > 30 {
				return nil, fmt.Errorf("-sizes: %q is no power from 1 to 30", text)
			}
			c := cell{w, power}
			if slices.ContainsFunc(families, func(f family) bool { return f.narrow == w.name }) {
				c.variants = slices.Concat(w.variants, launchVariants)
			}
			if !*variants || trials != nil {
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
