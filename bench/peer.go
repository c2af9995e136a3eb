package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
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
func (p *peer) time(name string, n int) (elapsed time.Duration, checksum uint64, err error) {
	if _, err := fmt.Fprintln(p.requests, name, n); err != nil {
		return 0, 0, err
	}
	var microseconds float64
	if _, err := fmt.Fscanln(p.replies, &microseconds, &checksum); err != nil {
		return 0, 0, fmt.Errorf("the peer gave no answer: %w", err)
	}
	return time.Duration(microseconds * float64(time.Microsecond)), checksum, nil
}

func (p *peer) stop() {
	_ = p.requests.Close() // This ends the peer. Its answers have all been checked, so errors no longer matter.
	_ = p.process.Wait()
}
