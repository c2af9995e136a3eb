package repository

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachRecipeIsTested(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(root, "docs", "thrust.md"))
	require.NoError(t, err)
	tests, err := os.ReadFile(filepath.Join(root, "algo", "recipes_test.go"))
	require.NoError(t, err)

	// gofmt spreads some of the recipes over several lines.
	withoutLayout := strings.NewReplacer(" ", "", "\t", "", "\n", "", ";", "").Replace
	recipes := regexp.MustCompile("`((?:algo|errors)\\.\\w+\\(.*?)`").FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, recipes)
	for _, recipe := range recipes {
		assert.True(t, strings.Contains(withoutLayout(string(tests)), withoutLayout(recipe[1])), "no test has %s", recipe[1])
	}
}
