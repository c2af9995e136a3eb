// Package source finds the source of a compiled function and type-checks it.
//
// A package has source only if it is registered or "warpvec generate" has copied it, so much of what a package imports
// is missing. Type errors are therefore expected and ignored: just the code that an operator reaches has to resolve,
// which means that go/types gives it a type. Each analysis here assumes the worst of whatever did not resolve.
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
	"reflect"
	"slices"
	"strings"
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

	// These are for a directory that is FromGenerate, whose files are always the portable ones.
	Module      string                // The path of its module, or "" in the standard library.
	PureGo      bool                  // Whether those may be used even if the program was built from others.
	open        func() (fs.FS, error) // If it is set, it gives Files, once they are verified.
	differs     bool                  // Whether the program was built from other files.
	substitutes []string              // The portable files that the program was not built from.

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
	variables   map[string]reflect.Value // The pointers to package variables that generated code supplies, by symbol.
	unreadable  error                    // Why a bundle could not be added, if one could not.
	programs    map[string]*Program      // By the keys of their foreign types.
}

// NewLibrary returns the library of these directories and bundles, and of the standard library's signatures.
func NewLibrary(directories []*Directory, bundles ...Bundle) *Library {
	l := &Library{
		directories: slices.Concat(directories, standardDirectories()),
		variables:   map[string]reflect.Value{}, programs: map[string]*Program{},
	}
	for _, b := range bundles {
		l.add(b)
	}
	slices.SortStableFunc(l.directories, func(a, b *Directory) int { return cmp.Compare(a.From, b.From) })
	return l
}

// Check returns the type-checked package with this import path. It fails as find does.
func (l *Library) Check(importPath string) (*Unit, error) { return l.program(nil).unit(importPath) }

// find returns the parsed package with this import path. It returns nil if the library lacks it, with an error if that
// is because its source cannot be trusted.
func (l *Library) find(importPath string) (p *parsedPackage, err error) {
	for _, d := range l.directories {
		if strings.TrimSuffix(d.Path, "_test") != strings.TrimSuffix(importPath, "_test") {
			continue
		}
		err = d.load()
		if err != nil && d.From != FromGenerate { // Another copy may be current, and signatures always are.
			break
		}
		for _, p := range d.packages {
			if p.path == importPath {
				return p, nil
			}
		}
	}
	return nil, err
}

// staleCopy returns why the generated source of a package cannot be used, or nil if no such reason is known.
func (l *Library) staleCopy(importPath string) error {
	for _, d := range l.directories {
		if d.Path == importPath && d.From == FromGenerate {
			return d.load()
		}
	}
	return l.unreadable
}

// findFile returns the named file and the package that it is compiled into. It fails as find does.
func (l *Library) findFile(name string) (*parsedPackage, *parsedFile, error) {
	for _, d := range l.directories {
		if d.From != FromRegistration || d.Dir != path.Dir(name) {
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
