package bundle

import (
	"bytes"
	"fmt"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// Source returns the files of p, or a Problem unless they are known to be the ones that the program was built from.
func (b *Bundle) Source(p Package) (fs.FS, error) {
	files, err := fs.Sub(b.Archive, p.Path)
	if p.Embedded != "" {
		files, err = fs.Sub(b.files, p.Embedded)
	}
	if err != nil {
		return nil, &Problem{"the generated files are damaged: " + err.Error(), Regenerate}
	}
	if b.symbols == nil {
		return files, nil
	}
	return files, b.verify(p, files)
}

var releaseSyntax = regexp.MustCompile(`go\d+\.\d+`)

// Release returns the minor release in a version of Go, which may be that of a development build.
func Release(goVersion string) string { return version.Lang(releaseSyntax.FindString(goVersion)) }

func (b *Bundle) verify(p Package, files fs.FS) error {
	m := b.Module(p)
	source, sum := builtFrom(m.Path)
	switch release := Release(runtime.Version()); {
	case p.Module == "" && release != b.Go:
		return &Problem{fmt.Sprintf("its source was generated under %s, but the program is built with %s", b.Go, release), Regenerate}
	case p.Module == "":
		return nil
	case strings.HasPrefix(p.Embedded, "vendor/") && (sum != "" || source == "" || source == InDirectory):
		return &Problem{"its source was generated from the vendor directory, but the program is not built from that", Regenerate}
	case p.Embedded != "":
		return nil
	case source != "" && source != m.Source:
		return &Problem{fmt.Sprintf("its source was generated from %s, but the program is built from %s", m.Source, source), Regenerate}
	case sum != "" && sum == m.Sum:
		return nil
	}
	return b.verifyByLocation(m, p, files)
}

var buildInfo = sync.OnceValues(debug.ReadBuildInfo)

// builtFrom returns what the program's build information says of a dependency. It says nothing in the tests of a
// package that is not a command, and has no sum for a directory or a vendored module.
func builtFrom(modulePath string) (source, sum string) {
	info, ok := buildInfo()
	if !ok {
		return "", ""
	}
	for _, m := range info.Deps {
		if m.Path != modulePath {
			continue
		}
		if m.Replace != nil {
			m = m.Replace
		}
		return SourceOf(m.Path, m.Version), m.Sum
	}
	return "", ""
}

// verifyByLocation is verify for a module that has no sum to compare. It goes by the directory that was compiled.
func (b *Bundle) verifyByLocation(m Module, p Package, files fs.FS) error {
	root := b.moduleRoot(m)
	if m.Sum != "" && strings.HasSuffix(root, "/"+cachePath(m.Source)) { // The module cache is read-only.
		return nil
	}
	dir := root + strings.TrimPrefix(p.Path, m.Path)
	onDisk, err := GoFiles(os.DirFS(dir))
	switch found := root != "" && err == nil; {
	case found && differ(files, onDisk):
		return &Problem{"its generated source differs from the files in " + dir, Regenerate}
	case m.Trusted || found && !isNewerThanProgram(dir, onDisk):
		return nil
	}
	return &Problem{
		"the program has no checksum of module " + m.Path + " and cannot find the files that it was built from, " +
			"so it cannot tell whether the generated copy is current",
		"if the package is yours, call ops.Register in it; otherwise add the line `//warpvec:trust " + m.Path +
			"` to the operator's package, " + Regenerate + ", and run `go tool warpvec generate -check` before each build",
	}
}

func differ(copied fs.FS, onDisk map[string][]byte) bool {
	files, err := GoFiles(copied)
	return err != nil || !maps.EqualFunc(files, onDisk, bytes.Equal)
}

// moduleRoot returns the directory that m was compiled from, or "" if that is not known, as with -trimpath.
func (b *Bundle) moduleRoot(m Module) string {
	landmark := reflect.ValueOf(b.symbols[m.Landmark+"/"])
	if landmark.Kind() != reflect.Func {
		return ""
	}
	// The first instructions may belong to a callee that was inlined from another module.
	entry := landmark.Pointer()
	for pc := entry; ; pc++ {
		frame, _ := runtime.CallersFrames([]uintptr{pc + 1}).Next()
		if frame.Entry != entry {
			return ""
		}
		root, found := strings.CutSuffix(path.Dir(frame.File), strings.TrimPrefix(m.Landmark, m.Path))
		if frame.Func != nil && found && isAbsolute.MatchString(root) {
			return root
		}
	}
}

var (
	isAbsolute = regexp.MustCompile(`^(\w:)?/`)
	capital    = regexp.MustCompile(`[A-Z]`)
)

// cachePath returns a module's directory within the module cache.
func cachePath(source string) string { return strings.ToLower(capital.ReplaceAllString(source, "!$0")) }

// isNewerThanProgram reports whether any of these files in dir may have been changed since the program was built.
func isNewerThanProgram(dir string, files map[string][]byte) bool {
	executable, err := os.Executable()
	if err == nil && strings.Contains(executable, "go-build") {
		return false // The go command has just found it up to date, though it may be an old one from the build cache.
	}
	program, err := os.Stat(executable)
	return err != nil || slices.ContainsFunc(slices.Collect(maps.Keys(files)), func(name string) bool {
		file, err := os.Stat(path.Join(dir, name))
		return err != nil || file.ModTime().After(program.ModTime())
	})
}
