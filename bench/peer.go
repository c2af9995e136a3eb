package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/warpvec/warpvec/bench/report"
)

// peer is the running CUB program. It works only when asked, so the two never share the GPU.
type peer struct {
	version  string
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

func startPeer(path string) (*peer, error) {
	p := &peer{process: exec.Command(path)}
	p.process.Stderr = os.Stderr
	replies, err := p.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.requests, err = p.process.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := p.process.Start(); err != nil {
		return nil, err
	}
	p.replies = bufio.NewReader(replies)
	_, err = fmt.Fscanln(p.replies, &p.version)
	return p, err
}

// time asks the peer to time a workload on n elements.
func (p *peer) time(name string, n int) (times report.Times, result digest, err error) {
	if _, err := fmt.Fprintln(p.requests, name, n); err != nil {
		return times, result, err
	}
	var device, wall float64
	var floats int
	_, err = fmt.Fscan(p.replies, &device, &wall, &result.hash, &floats)
	result.floats = make([]float64, floats)
	for i := 0; i < floats && err == nil; i++ {
		_, err = fmt.Fscan(p.replies, &result.floats[i])
	}
	if err != nil {
		return times, result, fmt.Errorf("the peer gave no answer: %w", err)
	}
	return report.Times{Device: report.Microseconds(device), Wall: report.Microseconds(wall)}, result, nil
}

func (p *peer) stop() {
	_ = p.requests.Close() // This ends the peer. Its answers have all been checked, so errors no longer matter.
	_ = p.process.Wait()
}
