package repository

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/module"
)

// packageRow matches a row of the table of packages, and captures its first and last columns.
var packageRow = regexp.MustCompile("(?m)^\\| `([a-z0-9/]+)` \\|.*\\|([a-z0-9, ]*)\\|$")

func TestTheArchitecturePageHasTheTrueImports(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(root, "docs", "architecture.md"))
	require.NoError(t, err)
	imports := moduleImports(t)

	var listed []string
	for _, row := range packageRow.FindAllStringSubmatch(string(page), -1) {
		name := row[1]
		require.Contains(t, imports, name)
		var names []string
		for _, imported := range imports[name] {
			assert.NotContains(t, listed, imported, "%s imports upward", name)
			names = append(names, path.Base(imported))
		}
		assert.ElementsMatch(t, names, strings.Fields(strings.ReplaceAll(row[2], ",", "")), "the imports of %s", name)
		listed = append(listed, name)
	}

	for name := range imports {
		isProduct := !strings.HasPrefix(name, "examples/") && !strings.HasPrefix(name, "internal/testsupport")
		assert.Equal(t, isProduct, slices.Contains(listed, name), "whether %s is in the table", name)
		if isProduct {
			assert.NotContains(t, strings.Join(imports[name], " "), "testsupport", name)
		}
	}
}

// moduleImports maps each of the module's packages to those of them that it imports. Paths are relative to the module.
func moduleImports(t *testing.T) map[string][]string {
	t.Helper()
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = root
	output, err := list.Output()
	require.NoError(t, err)
	imports := map[string][]string{}
	for line := range strings.Lines(string(output)) {
		var own []string
		for _, importPath := range strings.Fields(line) {
			if relative, ok := strings.CutPrefix(importPath, module.Path+"/"); ok {
				own = append(own, relative)
			}
		}
		imports[own[0]] = own[1:]
	}
	return imports
}
