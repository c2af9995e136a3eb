// Command warpvec prepares and checks a machine and a program for use with a GPU.
//
//	warpvec doctor
//	warpvec generate [-check] [packages]
//	warpvec vet [packages]
//
// doctor lists the driver, NVRTC, the kernel cache and the devices, and runs a self-test on each device. If a GPU
// cannot be used, it says what to install, and its exit status is not zero.
//
// generate writes the files that let a package's operators call the standard library and other modules, and read
// package variables that are not constant. With -check it writes nothing, and its exit status is not zero if the files
// are out of date. docs/generate.md has the details.
//
// vet needs no GPU. It reports each operator that cannot be translated, each package that defines operators without
// registering its source, and generated files that are out of date. The exit status is not zero if there is any.
package main

import (
	"flag"
	"fmt"
	"os"
	"slices"

	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/warpvec/warpvec/internal/generate"
	"github.com/warpvec/warpvec/internal/vet"
)

func main() {
	switch {
	case len(os.Args) == 2 && os.Args[1] == "doctor":
		if !doctor(os.Stdout) {
			os.Exit(1)
		}
	case len(os.Args) >= 2 && os.Args[1] == "generate":
		if err := runGenerate(os.Args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, "warpvec generate:", err)
			os.Exit(1)
		}
	case len(os.Args) >= 2 && os.Args[1] == "vet":
		os.Args = slices.Delete(os.Args, 1, 2) // The checker parses the command line itself.
		if len(os.Args) == 1 {
			os.Args = append(os.Args, ".")
		}
		singlechecker.Main(vet.Analyzer)
	default:
		fmt.Fprintln(os.Stderr, "usage: warpvec doctor\n       warpvec generate [-check] [packages]\n       warpvec vet [packages]")
		os.Exit(2)
	}
}

func runGenerate(args []string) error {
	flags := flag.NewFlagSet("warpvec generate", flag.ExitOnError)
	check := flags.Bool("check", false, "write nothing, and fail if the generated files are out of date")
	_ = flags.Parse(args) // It exits on an error.
	patterns := flags.Args()
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	if *check {
		return generate.Check(".", patterns)
	}
	return generate.Write(".", patterns, os.Stderr)
}
