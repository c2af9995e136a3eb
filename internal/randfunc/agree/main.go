// Command agree checks that random Go functions mean the same when translated.
//
//	go run ./internal/randfunc/agree -n 1000            # through g++
//	go run ./internal/randfunc/agree -n 1000 -o random  # builds a program to run as ./random cuda
//
// It leaves the functions' source in a temporary directory if they disagree.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/warpvec/warpvec/internal/randfunc"
	"github.com/warpvec/warpvec/internal/trial"
)

func main() {
	n := flag.Int("n", 1000, "how many functions")
	seed := flag.Uint64("seed", 1, "which functions")
	output := flag.String("o", "", "build the program that checks them, instead of running it")
	flag.Parse()
	if err := run(*n, *seed, *output); err != nil {
		log.Fatal(err)
	}
}

func run(n int, seed uint64, output string) error {
	args := []string{"run", ".", "host"}
	if output != "" {
		absolute, err := filepath.Abs(output)
		if err != nil {
			return err
		}
		args = []string{"build", "-trimpath", "-ldflags=-s", "-o", absolute}
	}
	dir, err := os.MkdirTemp("", "randfunc")
	if err != nil {
		return err
	}
	module, err := trial.NewModule(dir, randfunc.Program(seed, n))
	if err != nil {
		return err
	}
	report, err := module.Go([]string{"GOAMD64=v1"}, args...)
	if err != nil {
		return fmt.Errorf("in %s: %w", dir, err)
	}
	fmt.Print(report)
	return os.RemoveAll(dir)
}
