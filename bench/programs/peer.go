package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// runPeer runs the CUDA programs, and returns their measurements by name. The peer prints a line for each, with the name,
// the time and the samples. Of several lines with one name, the fastest counts.
func runPeer(path string) (map[string]measurement, error) {
	command := exec.Command(path)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("-peer: %w", err)
	}
	measurements := map[string]measurement{}
	for line := range strings.Lines(string(output)) {
		name, m, err := parseMeasurement(strings.NewReader(line))
		if err != nil {
			return nil, fmt.Errorf("the peer's output: %w", err)
		}
		if other, ok := measurements[name]; !ok || m.milliseconds < other.milliseconds {
			measurements[name] = m
		}
	}
	return measurements, nil
}

func parseMeasurement(line io.Reader) (name string, m measurement, err error) {
	m.samples = make([]float32, samples)
	fields := []any{&name, &m.milliseconds}
	for i := range m.samples {
		fields = append(fields, &m.samples[i])
	}
	_, err = fmt.Fscan(line, fields...)
	return name, m, err
}
