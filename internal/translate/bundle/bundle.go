// Package bundle reads the archive that "warpvec generate" writes, and checks its source against the running program.
//
// Users keep these archives, so their format is stored: docs/generate.md describes it, and every later release must
// read the fixture in internal/generate/testdata.
package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// Format is the version of the format that is written.
const Format = 1

// The names of the generated files, without their extensions, and of the manifest inside an archive.
const (
	Stem         = "warpvec_generated"
	TestStem     = Stem + "_test"
	ManifestName = "manifest.json"
)

// Manifest says what an archive holds. The files of a package are in the directory named by its import path.
type Manifest struct {
	Format    int       `json:"format"`
	Go        string    `json:"go"` // The minor release, such as go1.26, that the standard packages are from.
	Modules   []Module  `json:"modules"`
	Packages  []Package `json:"packages"`
	Variables []string  `json:"variables"` // The symbols whose addresses the Go file supplies.
}

// Module is a module that has packages in the archive.
type Module struct {
	Path    string `json:"path"`
	Source  string `json:"source"` // What SourceOf returns.
	Sum     string `json:"sum,omitempty"`
	PureGo  bool   `json:"purego,omitempty"`  // Whether its portable files may stand in for those of the build.
	Trusted bool   `json:"trusted,omitempty"` // Whether it is used even if it cannot be checked.

	// Landmark is a package of the module, one of whose functions the Go file supplies as the symbol Landmark+"/". The
	// function's file name tells where the module was when it was compiled.
	Landmark string `json:"landmark,omitempty"`
}

// Package is a package whose source is supplied.
type Package struct {
	Path   string `json:"path"`
	Module string `json:"module,omitempty"` // "" for the standard library.

	// Embedded is the package's directory relative to the generated files, if the Go file embeds that. The archive then
	// has no copy.
	Embedded string `json:"embedded,omitempty"`
}

// InDirectory is the Source of a module that is not from a released version.
const InDirectory = "a directory"

// SourceOf says where a module's source is from, given its path and version after any replacement.
func SourceOf(path, version string) string {
	if version == "" || version == "(devel)" {
		return InDirectory
	}
	return path + "@" + version
}

// Problem is why some source cannot be used.
type Problem struct{ Cause, Advice string }

func (p *Problem) Error() string { return p.Cause + "; " + p.Advice }

// Regenerate is the advice for files that are out of date.
const Regenerate = "run go generate again"

// Bundle is an archive, with what its Go file supplies.
type Bundle struct {
	Manifest
	Archive fs.FS

	files   fs.FS          // The archive and the embedded packages.
	symbols map[string]any // Nil if there is no running program to check against.
}

// Open opens the named archive among files.
func Open(files fs.FS, name string, symbols map[string]any) (*Bundle, error) {
	unreadable := func(err error) error { return &Problem{fmt.Sprintf("%s cannot be read: %v", name, err), Regenerate} }
	packed, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, unreadable(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, unreadable(err)
	}
	manifest, err := fs.ReadFile(archive, ManifestName)
	if err != nil {
		return nil, unreadable(err)
	}
	b := &Bundle{Archive: archive, files: files, symbols: symbols}
	err = json.Unmarshal(manifest, &b.Manifest)
	if b.Format > Format {
		return nil, &Problem{fmt.Sprintf("%s has format %d, from a later warpvec", name, b.Format), "upgrade warpvec, or " + Regenerate}
	}
	if err != nil {
		return nil, unreadable(err)
	}
	return b, nil
}

// Module returns the module of p, which is zero for the standard library.
func (b *Bundle) Module(p Package) Module {
	for _, m := range b.Modules {
		if m.Path == p.Module {
			return m
		}
	}
	return Module{}
}

// IsGenerated reports whether a file's name is that of a generated Go file.
func IsGenerated(name string) bool { return name == Stem+".go" || name == TestStem+".go" }

var ignored = regexp.MustCompile(`(?m)^//(go:build| \+build) ignore\s*$`)

// GoFiles returns, by name, the Go files in a directory that a build of an importer may have.
func GoFiles(dir fs.FS) (map[string][]byte, error) {
	entries, err := fs.ReadDir(dir, ".")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || name[0] == '_' || name[0] == '.' {
			continue
		}
		text, err := fs.ReadFile(dir, name)
		if err != nil {
			return nil, err
		}
		if head, _, _ := bytes.Cut(text, []byte("\npackage ")); !ignored.Match(head) {
			files[name] = text
		}
	}
	return files, nil
}
