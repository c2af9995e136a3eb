// Package source finds the source of a compiled function and type-checks it. It is lenient: most of what a package
// imports is unknown, and only what an operator reaches has to resolve.
//
// NoAlias from registration, nothing here is safe for concurrent use.
package source

import (
	"go/token"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// Directory is the source of a package, and of its external tests.
type Directory struct {
	Path  string // Of the package. The program's own is "main".
	Dir   string // As file names in positions have it.
	Files fs.FS

	// Compiled lists the files of the build. If it is nil, they are worked out as the go command does.
	Compiled []string

	// GoVersion is that of the language in the package's go.mod, as in "go1.26", or "" if that is not known.
	GoVersion string

	// Call is the position of the call of ops.Register, which is checked. It may be zero if Compiled is set.
	Call token.Position

	standard bool // Whether this is the translator's version of a package, not its real source.
	packages []*parsedPackage
	err      error
}

// Library is a set of packages whose source is known.
type Library struct {
	directories []*Directory
	worlds      map[string]*World
}

// NewLibrary returns the library of these directories and of the standard packages that can be translated.
func NewLibrary(directories ...*Directory) *Library {
	return &Library{slices.Concat(standardDirectories(), directories), map[string]*World{}}
}

var registry struct {
	sync.Mutex
	directories []*Directory
	library     *Library
}

// RegisterCaller registers the source of the package skip frames above the caller.
func RegisterCaller(files fs.FS, skip int) {
	var pc [1]uintptr
	runtime.Callers(skip+2, pc[:])
	frame, _ := runtime.CallersFrames(pc[:]).Next()
	packagePath, function := splitSymbol(frame.Function)
	d := &Directory{
		Path: packagePath, Dir: path.Dir(frame.File), Files: files,
		Call: token.Position{Filename: frame.File, Line: frame.Line},
	}
	if strings.Contains(function, ".") && !strings.HasPrefix(function, "init.") {
		// The name of a literal may carry the package into which it was inlined.
		d.err = &Refusal{d.Call, "ops.Register is called from " + function, "call it directly from func init"}
	}
	registry.Lock()
	defer registry.Unlock()
	registry.directories, registry.library = append(registry.directories, d), nil
}

// Registered returns the library of all that is registered. Each registration makes a new one.
func Registered() *Library {
	registry.Lock()
	defer registry.Unlock()
	if registry.library == nil {
		registry.library = NewLibrary(registry.directories...)
	}
	return registry.library
}

// find returns the package with this import path: nil if it is not known, an error if its source cannot be trusted.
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

// findFile returns the package that the named file is compiled into, with results like those of find.
func (l *Library) findFile(name string) (*parsedPackage, *parsedFile, error) {
	for _, d := range l.directories {
		if d.standard || d.Dir != path.Dir(name) {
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
