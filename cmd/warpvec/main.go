// Command warpvec finds, without a GPU, the operators that could not run on one.
//
//	warpvec vet [packages]
//
// It reports each operator that cannot be translated, and each package that defines operators without registering its
// source. The exit status is not zero if there is any.
package main

import (
	"fmt"
	"os"
	"slices"

	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/warpvec/warpvec/internal/vet"
)

func main() {
	if len(os.Args) < 2 || os.Args[1] != "vet" {
		fmt.Fprintln(os.Stderr, "usage: warpvec vet [packages]")
		os.Exit(2)
	}
	if os.Args = slices.Delete(os.Args, 1, 2); len(os.Args) == 1 {
		os.Args = append(os.Args, ".")
	}
	singlechecker.Main(vet.Analyzer)
}
