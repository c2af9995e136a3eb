package trial

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/warpvec/warpvec/internal/module"
)

// ModulePath is the path of a Module. It lies under that of warpvec, so that internal packages can be imported.
const ModulePath = module.Path + "/scratch"

// Module is a directory with a Go module that requires this checkout of warpvec.
type Module string

// NewModule writes a module with these files in dir. The working directory must be inside the checkout.
func NewModule(dir string, files map[string]string) (Module, error) {
	root, err := Module(".").Go(nil, "list", "-m", "-f", "{{.Dir}}", module.Path)
	if err != nil {
		return "", err
	}
	root = strings.TrimSpace(root)
	requirements, errMod := os.ReadFile(filepath.Join(root, "go.mod"))
	sums, errSum := os.ReadFile(filepath.Join(root, "go.sum"))
	if err := errors.Join(errMod, errSum); err != nil {
		return "", err
	}
	m := Module(dir)
	goMod := strings.Replace(string(requirements), module.Path, ModulePath, 1) +
		fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", module.Path, root)
	if err := m.Write(map[string]string{"go.mod": goMod, "go.sum": string(sums)}); err != nil {
		return "", err
	}
	return m, m.Write(files)
}

// Write adds files, by their slash-separated names, or replaces them.
func (m Module) Write(files map[string]string) error {
	for name, text := range files {
		name = filepath.Join(string(m), filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Go runs the go command in the module, with additions to the environment, and returns its standard output.
func (m Module) Go(env []string, args ...string) (string, error) {
	var log bytes.Buffer
	command := exec.Command("go", args...)
	command.Dir = string(m)
	command.Env = append(append(os.Environ(), "GOWORK=off"), env...)
	command.Stderr = &log
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("go %s: %w\n%.6000s%.6000s", strings.Join(args, " "), err, output, &log)
	}
	return string(output), err
}
