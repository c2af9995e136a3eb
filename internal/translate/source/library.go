// Package source finds the source of a compiled function and type-checks it.
//
// Only registered packages have source, so most of what a package imports is missing. Type errors are therefore
// expected and ignored: just the code that an operator reaches has to resolve, which means that go/types gives it a
// type. Each analysis here assumes the worst of whatever did not resolve.
//
// These are the main types, in the order in which [Library.Locate] uses them:
//
//   - A [Symbol] is what the running program knows of a function: its name and position.
//   - A [Library] is the packages that have source. Each is a [Directory], which is parsed on first use.
//   - A [Program] is one type-checking of a library, and a [Unit] is one of its packages.
//   - An [Env] adds type arguments to a unit, and turns types from go/types into those of package shape.
//   - A [Function] is a declaration or a literal in its Env.
//
// Apart from registration, nothing here is safe for concurrent use.
package source

import (
	"cmp"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unsafe"
)

// Directory is the source of a package, and of its external tests.
type Directory struct {
	Path  string // The package's import path, which for the program's own is "main".
	Dir   string // The directory as it appears in the file names that the runtime reports.
	Files fs.FS

	// Compiled lists the files that are in the build. If it is nil, they are selected as the go command would.
	Compiled []string

	// GoVersion is the language version in the package's go.mod, such as "go1.26", or "" if that is not known.
	GoVersion string

	// Call is the position of the call of ops.Register, where checkRegistration looks. It may be zero if Compiled is
	// set.
	Call token.Position

	From Provenance

	packages []*parsedPackage
	err      error
}

// Provenance says where a directory's text comes from. Of several directories for one package, the one with the
// earliest provenance is used.
type Provenance int

// The provenances.
const (
	FromRegistration Provenance = iota // The package has registered its own source.
	FromGenerate                       // "warpvec generate" has copied its source.
	FromSignatures                     // Only its exported declarations are known, and no bodies but an overlay's.
)

// Library is a set of packages whose source is known.
type Library struct {
	directories []*Directory
	addresses   map[string]unsafe.Pointer // Those of package variables that generated code has supplied, by symbol.
	programs    map[string]*Program       // By the keys of their foreign types.
}

// NewLibrary returns the library of these directories and of the standard packages that can be translated.
func NewLibrary(directories ...*Directory) *Library {
	directories = slices.Concat(directories, standardDirectories())
	slices.SortStableFunc(directories, func(a, b *Directory) int { return cmp.Compare(a.From, b.From) })
	return &Library{directories, nil, map[string]*Program{}}
}

// find returns the parsed package with this import path. It returns nil if the library lacks it, with an error if that
// is because its source cannot be trusted.
func (l *Library) find(importPath string) (*parsedPackage, error) {
	for _, d := range l.directories {
		if strings.TrimSuffix(d.Path, "_test") != strings.TrimSuffix(importPath, "_test") {
			continue
		}
		if err := d.load(); err != nil {
			return nil, err
		}
		for _, p := range d.packages {
			if p.path == importPath {
				return p, nil
			}
		}
	}
	return nil, nil
}

// findFile returns the named file and the package that it is compiled into. It fails as find does.
func (l *Library) findFile(name string) (*parsedPackage, *parsedFile, error) {
	for _, d := range l.directories {
		if d.From == FromSignatures || d.Dir != path.Dir(name) {
			continue
		}
		if err := d.load(); err != nil {
			return nil, nil, err
		}
		for _, p := range d.packages {
			for _, file := range p.files {
				if file.name == path.Base(name) {
					return p, file, nil
				}
			}
		}
	}
	return nil, nil, nil
}
