// Package repository holds only tests, which check rules that span the whole repository.
package repository

import (
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../../.."

// go test compiles an Example that has no Output comment, but never runs it.
func TestEveryExampleRuns(t *testing.T) {
	found := 0
	for _, path := range testFiles(t) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		require.NoError(t, err)
		for _, example := range doc.Examples(file) {
			found++
			if example.Output == "" && !example.EmptyOutput {
				t.Errorf("%s: Example%s never runs, as it has no Output comment", path, example.Name)
			}
		}
	}
	assert.Greater(t, found, 100, "the search has missed the public packages")
}

// testFiles returns the test files under root, except in the directories that the go command ignores.
func testFiles(t *testing.T) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name := entry.Name()
		if entry.IsDir() && (name == "testdata" || name[0] == '.' || name[0] == '_') {
			return filepath.SkipDir
		}
		if strings.HasSuffix(name, "_test.go") {
			paths = append(paths, path)
		}
		return nil
	})
	require.NoError(t, err)
	return paths
}
