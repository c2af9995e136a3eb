package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func (r result) ratio() float64 { return float64(r.peer) / float64(r.ours) }

func (r result) print(w io.Writer) {
	line := fmt.Sprintf("%-30s 2^%d %5.2fx  CUB %.1f µs, ours %.1f, wall %.1f", r.name, r.power, r.ratio(),
		microseconds(r.peer), microseconds(r.ours), microseconds(r.wall))
	if r.scratch > 0 {
		line += fmt.Sprintf(", scratch %.3f", r.scratch)
	}
	for i, v := range r.variants {
		line += fmt.Sprintf("; %s %.1f", v.name, microseconds(r.others[i]))
	}
	fmt.Fprintln(w, line)
}

func writeReport(directory, title string, results []result) error {
	var text strings.Builder
	fmt.Fprintln(&text, title)
	for _, r := range results {
		r.print(&text)
	}
	return os.WriteFile(filepath.Join(directory, "results.txt"), []byte(text.String()), 0o666)
}
