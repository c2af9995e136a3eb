// Command agree checks that random Go means the same when translated: the functions of package randfunc or, with
// -dense, the expressions of package randexpr.
//
//	go run ./internal/testsupport/agree -n 1000                      # through g++
//	go run ./internal/testsupport/agree -n 1000 -o random            # builds a program to run as ./random cuda
//	go run ./internal/testsupport/agree -dense -n 200000             # on this machine's GPU
//	go run ./internal/testsupport/agree -dense -n 200000 -o dense    # builds a program to run as ./dense cuda
//
// It leaves the source in a temporary directory if they disagree.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/warpvec/warpvec/internal/testsupport/randexpr"
	"github.com/warpvec/warpvec/internal/testsupport/randfunc"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
)

func main() {
	dense := flag.Bool("dense", false, "check short expressions, in place of functions")
	n := flag.Int("n", 1000, "how many functions or expressions")
	seed := flag.Uint64("seed", 1, "which of them")
	output := flag.String("o", "", "build the program that checks them, instead of running it")
	flag.Parse()
	program, where := randfunc.Program, "host"
	if *dense {
		program, where = randexpr.Program, "cuda"
	}
	if err := run(program(*seed, *n), where, *output); err != nil {
		log.Fatal(err)
	}
}

func run(files map[string]string, where, output string) error {
	args := []string{"run", ".", where}
	if output != "" {
		absolute, err := filepath.Abs(output)
		if err != nil {
			return err
		}
		args = []string{"build", "-trimpath", "-ldflags=-s", "-o", absolute}
	}
	dir, err := os.MkdirTemp("", "agree")
	if err != nil {
		return err
	}
	module, err := trial.NewModule(dir, files)
	if err != nil {
		return err
	}
	report, err := module.Go([]string{"GOFLAGS=-gcflags=all=-d=fmahash=n"}, args...) // Go must fuse no multiply-add.
	if err != nil {
		return fmt.Errorf("in %s: %w", dir, err)
	}
	fmt.Print(report)
	return os.RemoveAll(dir)
}
