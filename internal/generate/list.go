package generate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/module"
	"github.com/warpvec/warpvec/internal/translate/bundle"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// goPackage and goModule have the fields that "go list -json" prints under these names.
type (
	goPackage struct {
		ImportPath, Name, Dir                        string
		Standard                                     bool
		Module                                       *goModule
		GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
		Error                                        *struct{ Err string }
	}
	goModule struct {
		Path, Version, Sum string
		Main               bool
		Replace            *goModule
	}
)

// goCommand runs the go command for the platform that GPUs have, so that its output is the same on any.
func goCommand(dir string, args ...string) ([]byte, error) {
	var log bytes.Buffer
	command := exec.Command("go", args...)
	command.Dir = dir
	command.Env = append(os.Environ(), "GOOS=linux", "GOARCH=amd64", "CGO_ENABLED=1")
	command.Stderr = &log
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", args[0], err, &log)
	}
	return output, nil
}

// list lists packages even if they have errors, which outdated generated files may cause.
func list(dir string, args ...string) ([]*goPackage, error) {
	const fields = "ImportPath,Name,Dir,Standard,Module,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Error"
	output, err := goCommand(dir, append([]string{"list", "-e", "-json=" + fields}, args...)...)
	var packages []*goPackage
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		p := &goPackage{}
		err = decoder.Decode(p)
		packages = append(packages, p)
	}
	return packages, err
}

// listRoots returns the packages that match the patterns.
func listRoots(dir string, patterns []string) ([]*goPackage, error) {
	roots, err := list(dir, append([]string{"--"}, patterns...)...)
	if err == nil && len(roots) == 0 {
		return nil, fmt.Errorf("no package matches %s", strings.Join(patterns, " "))
	}
	for _, p := range roots {
		switch {
		case p.Name == "" && p.Error != nil:
			return nil, fmt.Errorf("%s: %s", p.ImportPath, p.Error.Err)
		case p.Module == nil || !p.Module.Main:
			return nil, fmt.Errorf("%s is not a package of the main module; name the package that has the operators", p.ImportPath)
		}
	}
	return roots, err
}

// files returns the names of the package's Go files, other than generated ones.
func (p *goPackage) files(withTests bool) []string {
	names := slices.Concat(p.GoFiles, p.CgoFiles)
	if withTests {
		names = slices.Concat(names, p.TestGoFiles, p.XTestGoFiles)
	}
	return append([]string{}, slices.DeleteFunc(names, bundle.IsGenerated)...)
}

// matches returns the submatches of a pattern in these files of the package.
func (p *goPackage) matches(names []string, pattern *regexp.Regexp) (found [][]string) {
	for _, name := range names {
		text, _ := os.ReadFile(filepath.Join(p.Dir, name)) // Parsing reports a file that is needed and unreadable.
		found = append(found, pattern.FindAllStringSubmatch(string(text), -1)...)
	}
	return found
}

var (
	generateLine  = regexp.MustCompile(`(?m)^//go:generate .*warpvec(@\S+)? generate`)
	warpvecImport = regexp.MustCompile(`"` + regexp.QuoteMeta(module.Path) + `/(algo|device|hashmap|iter|ops|strvec)"`)
	registration  = regexp.MustCompile(`(?s)/(ops|translate/source)".*\n\s*//go:embed [^\n]*\*\.go.*\.Register(Caller)?\(`)
	directive     = regexp.MustCompile(`(?m)^//warpvec:(\S*)(.*)$`)
)

// asksToGenerate reports whether the package has generated files, or the line that makes them.
func (p *goPackage) asksToGenerate() bool {
	return slices.ContainsFunc(slices.Concat(p.GoFiles, p.XTestGoFiles), bundle.IsGenerated) || p.matches(p.files(true), generateLine) != nil
}

func (p *goPackage) usesWarpvec(withTests bool) bool {
	return p.matches(p.files(withTests), warpvecImport) != nil
}

// registers reports whether one of these files registers the package's source.
func (p *goPackage) registers(names []string) bool { return p.matches(names, registration) != nil }

// moduleRoot returns the directory of the package's module. The go command does not list that of a vendored one.
func (p *goPackage) moduleRoot() string {
	return strings.TrimSuffix(p.Dir, filepath.FromSlash(strings.TrimPrefix(p.ImportPath, p.Module.Path)))
}

// effective returns the module that takes m's place, which may be m.
func (m *goModule) effective() *goModule { return cmp.Or(m.Replace, m) }

// graph is a package, with all that it and its tests import and with the standard library.
type graph struct {
	root            *goPackage
	packages        map[string]*goPackage // By import path.
	goRoot, release string
	pureGo, trusted []string // The modules that the root's directives name.
}

func listGraph(root *goPackage) (*graph, error) {
	settings, err := goCommand(root.Dir, "env", "GOROOT", "GOVERSION")
	if err != nil {
		return nil, err
	}
	goRoot, goVersion, _ := strings.Cut(string(settings), "\n")
	g := &graph{root: root, packages: map[string]*goPackage{}, goRoot: goRoot, release: bundle.Release(goVersion)}
	listed, err := list(root.Dir, "-deps", "-test", ".", "std")
	if err != nil {
		return nil, err
	}
	for _, p := range listed {
		p.ImportPath, _, _ = strings.Cut(p.ImportPath, " [") // The rest names the test for which it is recompiled.
		if p.Dir != "" && (p.Standard || p.Module != nil) && p.Dir != root.Dir {
			g.packages[p.ImportPath] = p
		}
	}
	return g, g.readDirectives()
}

func (g *graph) readDirectives() error {
	for _, line := range g.root.matches(g.root.files(true), directive) {
		modules, _, _ := strings.Cut(line[2], "//")
		switch line[1] {
		case "purego":
			g.pureGo = append(g.pureGo, strings.Fields(modules)...)
		case "trust":
			g.trusted = append(g.trusted, strings.Fields(modules)...)
		default:
			return fmt.Errorf("%s: the directive %s is not known; there are //warpvec:purego and //warpvec:trust",
				g.root.ImportPath, strings.TrimSpace(line[0]))
		}
	}
	return nil
}

// library returns the source that a program would have if everything were generated.
func (g *graph) library(withTests bool) *source.Library {
	directory := func(p *goPackage, compiled []string) *source.Directory {
		return &source.Directory{Path: p.ImportPath, Dir: filepath.ToSlash(p.Dir), Files: os.DirFS(p.Dir), Compiled: compiled}
	}
	directories := []*source.Directory{directory(g.root, g.root.files(withTests))}
	for _, p := range g.packages {
		switch {
		case !p.Standard && p.registers(p.GoFiles):
			directories = append(directories, directory(p, p.files(false)))
		case p.Standard && !source.NeedsHost(p.ImportPath), !p.Standard && p.Module.Path != module.Path:
			d := directory(p, nil)
			d.From, d.PureGo = source.FromGenerate, true
			directories = append(directories, d)
		}
	}
	return source.NewLibrary(directories)
}
