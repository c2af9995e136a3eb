// Package page checks docs/tutorial.md against the tutorial's code and output. It is a package of its own because it
// reads the source tree, which the tutorial's other tests must do without.
package page

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../../.."

var (
	// codeBlock matches Go code, with the comment before it that names its file.
	codeBlock = regexp.MustCompile("(?s)<!-- (\\S+) -->\n```go\n(.*?)```\n")
	// consoleBlock matches a command and its output.
	consoleBlock = regexp.MustCompile("(?s)```console\n\\$ (.*?)\n(.*?)```\n")
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, name))
	require.NoError(t, err)
	return string(text)
}

// blocks returns the text of the page's blocks in one language, by their file or command.
func blocks(t *testing.T, language string, pattern *regexp.Regexp) map[string]string {
	page := read(t, "docs/tutorial.md")
	found := map[string]string{}
	for _, match := range pattern.FindAllStringSubmatch(page, -1) {
		found[match[1]] = match[2]
	}
	require.Len(t, found, strings.Count(page, "```"+language+"\n"), "a %s block does not say where it is from", language)
	return found
}

// filesOfTutorial returns the names of the files in examples/tutorial that match a pattern.
func filesOfTutorial(t *testing.T, pattern string) (names []string) {
	paths, err := filepath.Glob(filepath.Join("..", pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}

func TestThePageShowsEachFileAfterItsImports(t *testing.T) {
	shown := blocks(t, "go", codeBlock)
	for name, code := range shown {
		_, want, _ := strings.Cut(read(t, name), "\n)\n\n")
		assert.Equal(t, want, code, name)
	}
	for _, name := range filesOfTutorial(t, "*.go") {
		if !strings.HasSuffix(name, "_test.go") {
			assert.Contains(t, shown, "examples/tutorial/"+name)
		}
	}
}

const vetCommand = "go run ./cmd/warpvec vet ./examples/tutorial/testdata/refused"

// The tutorial's own test checks the steps against the same files.
func TestThePageShowsWhatEachStepPrints(t *testing.T) {
	shown := blocks(t, "console", consoleBlock)
	delete(shown, vetCommand)
	want := map[string]string{}
	for _, name := range filesOfTutorial(t, "testdata/*.txt") {
		want["go run ./examples/tutorial "+strings.TrimSuffix(name, ".txt")] = read(t, "examples/tutorial/testdata/"+name)
	}
	assert.Equal(t, want, shown)
}

func TestThePageShowsWhatVetPrints(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	directory, err := filepath.Abs(root)
	require.NoError(t, err)
	vet := exec.Command("go", strings.Fields(vetCommand)[1:]...)
	vet.Dir = directory
	output, err := vet.CombinedOutput()
	require.Error(t, err)
	// The page leaves out the path of the clone, and the go command may first say what it downloads.
	got := regexp.MustCompile(`(?m)^go: downloading .*\n|\S*/testdata/refused/`).ReplaceAllString(string(output), "")
	assert.Equal(t, got, blocks(t, "console", consoleBlock)[vetCommand])
}
