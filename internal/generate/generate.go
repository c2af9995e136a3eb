// Package generate is "warpvec generate". It finds what a package's operators may reach in other packages, and writes
// three files beside the package's own: an archive of that source, in the format of package bundle; a Go file that
// embeds the archive and supplies the addresses of package variables; and the licences. If the package's tests reach
// more, that goes in three more files.
package generate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/bundle"
)

// The endings of the names of the three files.
const (
	goSuffix       = ".go"
	archiveSuffix  = ".zip"
	licencesSuffix = ".LICENSE.txt"
)

// ErrStale is wrapped by the error for files that are not what Write would write.
var ErrStale = errors.New("the generated files are out of date")

// Write brings the generated files of the packages that match the patterns up to date, as seen from dir. It reports
// to log what it changes, and what the user may still have to do.
func Write(dir string, patterns []string, log io.Writer) error {
	roots, err := listRoots(dir, patterns)
	if err != nil {
		return err
	}
	for _, root := range roots {
		if hasWildcard(patterns) && !root.asksToGenerate() && !root.usesWarpvec(true) {
			continue
		}
		files, err := generate(root, log)
		if err != nil {
			return err
		}
		for _, name := range outdated(root.Dir, files, sameArchive) {
			if err := replace(filepath.Join(root.Dir, name), files[name], log); err != nil {
				return err
			}
		}
	}
	return nil
}

// hasWildcard reports whether the patterns may match packages that have nothing to do with warpvec.
func hasWildcard(patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return strings.Contains(pattern, "...") })
}

// replace writes a file, or removes it if text is nil.
func replace(name string, text []byte, log io.Writer) error {
	if text == nil {
		fmt.Fprintln(log, "removed", name)
		return os.Remove(name)
	}
	fmt.Fprintln(log, "wrote", name)
	return os.WriteFile(name, text, 0o666)
}

// Check returns an error if Write would change the files of a matching package. A wildcard matches only those that ask
// for such files. Changes to the standard library between patch releases of Go do not count.
func Check(dir string, patterns []string) error {
	roots, err := listRoots(dir, patterns)
	if err != nil {
		return err
	}
	var problems []error
	for _, root := range roots {
		if hasWildcard(patterns) && !root.asksToGenerate() {
			continue
		}
		files, err := generate(root, io.Discard)
		if err != nil {
			return err
		}
		if names := outdated(root.Dir, files, equivalentArchive); names != nil {
			problems = append(problems, fmt.Errorf("%s: %w (%s); %s", root.ImportPath, ErrStale, strings.Join(names, ", "), bundle.Regenerate))
		}
	}
	return errors.Join(problems...)
}

// generate returns the contents of all six files of a package, by name. Those that it should not have are nil.
func generate(root *goPackage, log io.Writer) (map[string][]byte, error) {
	g, err := listGraph(root)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	supplied := &needs{}
	registered := root.registers(root.files(false))
	for _, stem := range []string{bundle.Stem, bundle.TestStem} {
		forTests := stem == bundle.TestStem
		files[stem+goSuffix], files[stem+archiveSuffix], files[stem+licencesSuffix] = nil, nil, nil
		if forTests && len(root.files(true)) == len(root.files(false)) { // There are no tests.
			break
		}
		reached, err := g.reach(forTests)
		if err != nil {
			return nil, err
		}
		o := output{graph: g, needs: reached.without(supplied), stem: stem}
		o.registers = !registered && !root.registers(root.files(forTests))
		if o.isEmpty() && (!o.registers || !root.usesWarpvec(forTests)) {
			continue
		}
		if err := o.addFiles(files, log); err != nil {
			return nil, err
		}
		supplied, registered = reached, true
	}
	return files, nil
}

// outdated returns the names of the files in dir that are not as wanted. Archives are compared by a function, since
// another Go may compress the same contents differently.
func outdated(dir string, wanted map[string][]byte, same func(a, b []byte) bool) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		have, err := os.ReadFile(filepath.Join(dir, name))
		var isCurrent bool
		switch want := wanted[name]; {
		case want == nil:
			isCurrent = errors.Is(err, fs.ErrNotExist)
		case strings.HasSuffix(name, archiveSuffix):
			isCurrent = same(have, want)
		default:
			isCurrent = bytes.Equal(withUnixLines(have), want)
		}
		if !isCurrent {
			names = append(names, name)
		}
	}
	return names
}

// withUnixLines undoes what git may do to a text file on Windows.
func withUnixLines(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
