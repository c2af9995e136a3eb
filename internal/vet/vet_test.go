package vet_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/warpvec/warpvec/internal/vet"
)

// expected returns, by file and line, the words that follow "Reported:" in the test data.
func expected(t *testing.T) map[string]string {
	names, err := filepath.Glob("testdata/*/*.go")
	require.NoError(t, err)
	reports := map[string]string{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		for i, line := range strings.Split(string(text), "\n") {
			if _, words, found := strings.Cut(line, "// Reported: "); found {
				reports[fmt.Sprintf("%s:%d", filepath.Base(name), i+1)] = strings.TrimSpace(words)
			}
		}
	}
	return reports
}

func TestReportsAreOnTheMarkedLinesAndNoOthers(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax, Tests: true},
		"./testdata/good", "./testdata/bad", "./testdata/forgot", "./testdata/partial")
	require.NoError(t, err)
	require.Zero(t, packages.PrintErrors(loaded))
	graph, err := checker.Analyze([]*analysis.Analyzer{vet.Analyzer}, loaded, nil)
	require.NoError(t, err)

	missing := expected(t)
	require.NotEmpty(t, missing)
	for _, action := range graph.Roots {
		require.NoError(t, action.Err)
		for _, diagnostic := range action.Diagnostics {
			position := action.Package.Fset.Position(diagnostic.Pos)
			line := fmt.Sprintf("%s:%d", filepath.Base(position.Filename), position.Line)
			assert.Contains(t, missing, line, diagnostic.Message)
			assert.Contains(t, diagnostic.Message, missing[line])
			delete(missing, line)
		}
	}
	assert.Empty(t, missing)
}
