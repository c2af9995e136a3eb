// Command update writes signatures.zip from the installed Go's standard library. Run it with the oldest Go that the
// module supports.
package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/arm64", "windows/amd64"}

// omitted matches the packages that users cannot import, and those whose constants Go's promise does not cover.
var omitted = regexp.MustCompile(`(^|/)(internal|vendor|debug/.*|syscall|unsafe)(/|$)`)

func main() {
	if err := update(); err != nil {
		log.Fatal(err)
	}
}

func update() error {
	var common map[string]*stub
	for _, platform := range platforms {
		stubs, err := load(platform)
		if err != nil {
			return err
		}
		if common == nil {
			common = stubs
		}
		for importPath, s := range common {
			if other := stubs[importPath]; other == nil {
				delete(common, importPath)
			} else {
				s.decls = slices.DeleteFunc(s.decls, func(decl string) bool { return !slices.Contains(other.decls, decl) })
			}
		}
	}

	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, importPath := range slices.Sorted(maps.Keys(common)) {
		file, err := archive.Create(importPath + ".go")
		if err != nil {
			return err
		}
		if _, err := io.WriteString(file, common[importPath].text()); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile("signatures.zip", buffer.Bytes(), 0o644)
}

// load returns the stubs of a platform's packages, by import path.
func load(platform string) (map[string]*stub, error) {
	system, architecture, _ := strings.Cut(platform, "/")
	env := append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax, Env: env}, "std")
	if err != nil {
		return nil, err
	}
	if n := packages.PrintErrors(loaded); n > 0 {
		return nil, fmt.Errorf("%d errors on %s", n, platform)
	}
	stubs := map[string]*stub{}
	for _, p := range loaded {
		if !omitted.MatchString(p.PkgPath) {
			stubs[p.PkgPath] = newStub(p)
		}
	}
	return stubs, nil
}
