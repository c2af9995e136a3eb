// Package signatures holds the exported declarations of the standard library, without bodies, so that the type checker
// knows the type of a variable such as n in n, _ := strconv.Atoi(s).
//
// Go's promise of compatibility keeps them true in later releases. It does not cover the layout of a struct, so nearly
// every struct has a field of the undefined type "unknown". Declarations that differ between platforms are left out.
package signatures

//go:generate go run ./update

import (
	"archive/zip"
	_ "embed" // For the archive.
	"strings"
)

//go:embed signatures.zip
var archive string

// Open returns the declarations. Those of the package with the import path P are in the file P.go.
func Open() *zip.Reader {
	files, err := zip.NewReader(strings.NewReader(archive), int64(len(archive)))
	if err != nil {
		panic(err)
	}
	return files
}
