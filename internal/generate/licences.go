package generate

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|copyright|notice|patents)([-_.].*)?$`)

// licences returns the licences and notices of the embedded packages that are not the user's own. They are the files in
// each package's directory and in those above it, up to that of its module.
func (o *output) licences() ([]byte, error) {
	var text bytes.Buffer
	fmt.Fprintf(&text, "%s%s embeds source code under these terms.\n", o.stem, goSuffix)
	seen := map[string]bool{}
	for _, entry := range o.manifest.Packages {
		p := o.graph.packages[entry.Path]
		owner, root, below := "Go", o.goRoot, ""
		if !p.Standard {
			owner, root, below = p.Module.Path, p.moduleRoot(), strings.TrimPrefix(p.ImportPath, p.Module.Path)
		}
		if entry.Module == o.root.Module.Path {
			continue
		}
		dir := ""
		for element := range strings.SplitSeq(below, "/") {
			dir = path.Join(dir, element)
			title := path.Join(owner, dir)
			if seen[title] {
				continue
			}
			seen[title] = true
			found, err := appendLicences(&text, title, filepath.Join(root, dir))
			if err != nil {
				return nil, err
			}
			if !found && dir == "" {
				fmt.Fprintf(&text, "\n==== %s has no licence file\n", owner)
			}
		}
	}
	if len(seen) == 0 {
		return nil, nil
	}
	return withUnixLines(text.Bytes()), nil
}

// appendLicences writes the licence files of one directory under a title, and reports whether there are any.
func appendLicences(text *bytes.Buffer, title, dir string) (found bool, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() || !licenceName.MatchString(entry.Name()) || strings.HasSuffix(entry.Name(), ".go") {
			continue
		}
		licence, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return false, err
		}
		fmt.Fprintf(text, "\n==== %s: %s\n\n%s", title, entry.Name(), licence)
		found = true
	}
	return found, err
}
