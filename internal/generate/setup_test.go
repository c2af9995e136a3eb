package generate_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/generate"
	"github.com/warpvec/warpvec/internal/testsupport/trial"
)

// dependency is the module that the tests' programs depend on. Its path has a capital and a dot, which the go command
// and the linker escape.
const dependency = "example.com/Mixer.v1"

// dependencyFiles returns the files of a version of the dependency, in which Mix multiplies by a factor.
func dependencyFiles(factor int) map[string]string {
	return map[string]string{
		"go.mod":  "module " + dependency + "\n\ngo 1.12\n",
		"LICENSE": "Anyone may use the mixer.\n",
		"mixer.go": fmt.Sprintf(`package mixer

var Offset = 1
var table [4]int

func init() { table = [4]int{5, 6, 7, 8} }

func Mix(x int) int { return x*%d + table[x&3] + Offset }
`, factor),
		"fast/fast.go":    "// +build !purego\n\npackage fast\n\nfunc Twice(x int) int { return x << 1 }\n",
		"fast/generic.go": "// +build purego\n\npackage fast\n\nfunc Twice(x int) int { return x + x }\n",
	}
}

// project is a user's module.
type project struct {
	trial.Module
	t *testing.T
}

// newProject copies testdata/user to a new module, which requires version 1.0.0 of the dependency.
func newProject(t *testing.T) project {
	if testing.Short() {
		t.Skip("it builds programs")
	}
	trial.NeedHost(t)
	m, err := trial.NewModule(t.TempDir(), nil)
	require.NoError(t, err)
	p := project{m, t}
	require.NoError(t, os.CopyFS(p.path("."), os.DirFS("testdata/user")))
	t.Setenv("GOWORK", "off")
	p.goCommand("get", dependency+"@v1.0.0")
	return p
}

// TestMain serves the dependency from a directory. The tests have a module cache of their own, which takes all other
// modules from the usual one. Its path is always the same, so that the build cache still helps.
func TestMain(m *testing.M) {
	if err := serveModules(filepath.Join(os.TempDir(), fmt.Sprint("warpvec-test-modules-", os.Getuid()))); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	m.Run()
}

func serveModules(dir string) error {
	served := map[string]string{}
	for version, factor := range map[string]int{"v1.0.0": 3, "v1.1.0": 4} {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for name, text := range dependencyFiles(factor) {
			file, _ := archive.Create(dependency + "@" + version + "/" + name) // Close reports any error.
			_, _ = io.WriteString(file, text)
		}
		if err := archive.Close(); err != nil {
			return err
		}
		stem := "proxy/example.com/!mixer.v1/@v/" + version
		served[stem+".zip"], served[stem+".mod"] = packed.String(), dependencyFiles(factor)["go.mod"]
		served[stem+".info"] = fmt.Sprintf(`{"Version": %q}`, version)
	}
	if err := trial.Module(dir).Write(served); err != nil {
		return err
	}
	usual, err := exec.Command("go", "env", "GOMODCACHE", "GOPROXY").Output()
	cache, proxies, _ := strings.Cut(strings.TrimSpace(string(usual)), "\n")
	for name, value := range map[string]string{
		"GOPROXY":    "file://" + dir + "/proxy,file://" + cache + "/cache/download," + proxies,
		"GOMODCACHE": dir + "/cache", "GONOSUMDB": "example.com", "GOFLAGS": "-modcacherw",
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

func (p project) path(name string) string { return filepath.Join(string(p.Module), name) }

func (p project) goCommand(args ...string) string {
	p.t.Helper()
	output, err := p.Go(nil, args...)
	require.NoError(p.t, err)
	return output
}

// generate returns what it logs.
func (p project) generate(patterns ...string) string {
	p.t.Helper()
	var log strings.Builder
	require.NoError(p.t, generate.Write(p.path("."), patterns, &log))
	return log.String()
}

func (p project) check(pattern string) error { return generate.Check(p.path("."), []string{pattern}) }

func (p project) read(name string) string {
	p.t.Helper()
	text, err := os.ReadFile(p.path(name))
	require.NoError(p.t, err)
	return string(text)
}

// edit replaces some text in a file.
func (p project) edit(name, old, replacement string) {
	p.t.Helper()
	require.Contains(p.t, p.read(name), old)
	require.NoError(p.t, p.Write(map[string]string{name: strings.Replace(p.read(name), old, replacement, 1)}))
}

// run builds and runs a command, and returns what it prints.
func (p project) run(pkg string, flags ...string) string {
	p.t.Helper()
	return p.execute(p.build(pkg, flags...))
}

func (p project) build(pkg string, flags ...string) (executable string) {
	p.t.Helper()
	executable = filepath.Join(p.t.TempDir(), "program")
	p.goCommand(append(append([]string{"build", "-o", executable}, flags...), pkg)...)
	return executable
}

func (p project) execute(executable string) string {
	p.t.Helper()
	output, err := exec.Command(executable).CombinedOutput()
	require.NoError(p.t, err, "%s", output)
	return string(output)
}

// withoutSource runs an executable while the project's files are elsewhere.
func (p project) withoutSource(executable string) string {
	p.t.Helper()
	away := p.path(".") + "-away"
	require.NoError(p.t, os.Rename(p.path("."), away))
	defer func() { require.NoError(p.t, os.Rename(away, p.path("."))) }()
	return p.execute(executable)
}

// replaceByDirectory replaces the dependency by a copy with this factor.
func (p project) replaceByDirectory(factor int) {
	require.NoError(p.t, trial.Module(p.path("fork")).Write(dependencyFiles(factor)))
	p.goCommand("mod", "edit", "-replace", dependency+"=./fork")
}
