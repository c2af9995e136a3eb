// Command warpvec checks a machine and a program for use with a GPU.
//
//	warpvec doctor
//	warpvec vet [packages]
//
// doctor lists the driver, NVRTC, the kernel cache and the devices, and runs a self-test on each device. If a GPU
// cannot be used, it says what to install, and its exit status is not zero.
//
// vet needs no GPU. It reports each operator that cannot be translated, and each package that defines operators without
// registering its source. The exit status is not zero if there is any.
package main

import (
	"fmt"
	"os"
	"slices"

	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/warpvec/warpvec/internal/vet"
)

func main() {
	switch {
	case len(os.Args) == 2 && os.Args[1] == "doctor":
		if !doctor(os.Stdout) {
			os.Exit(1)
		}
	case len(os.Args) >= 2 && os.Args[1] == "vet":
		os.Args = slices.Delete(os.Args, 1, 2) // The checker parses the command line itself.
		if len(os.Args) == 1 {
			os.Args = append(os.Args, ".")
		}
		singlechecker.Main(vet.Analyzer)
	default:
		fmt.Fprintln(os.Stderr, "usage: warpvec doctor\n       warpvec vet [packages]")
		os.Exit(2)
	}
}
