package source

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/token"
	"io"
	"io/fs"
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// buildInfo has no settings in a program that the go command did not build.
var buildInfo = sync.OnceValue(func() *debug.BuildInfo {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(info, &debug.BuildInfo{})
})

// setting returns the value of a build setting, such as -trimpath, or "" if it has none.
func setting(key string) string {
	for _, setting := range buildInfo().Settings {
		if setting.Key == key {
			return setting.Value
		}
	}
	return ""
}

// buildContext describes how this program was built. Unlike build.Default, it ignores the environment at run time.
var buildContext = sync.OnceValue(func() build.Context {
	c := build.Context{
		GOOS: runtime.GOOS, GOARCH: runtime.GOARCH, Compiler: runtime.Compiler, ReleaseTags: build.Default.ReleaseTags,
	}
	for _, setting := range buildInfo().Settings {
		switch key, value := setting.Key, setting.Value; key {
		case "-tags":
			c.BuildTags = append(c.BuildTags, strings.Split(value, ",")...)
		case "-race", "-msan", "-asan":
			c.BuildTags = append(c.BuildTags, key[1:])
		case "CGO_ENABLED":
			c.CgoEnabled = value == "1"
		case "GOAMD64":
			for level := "v1"; level <= value && level < "v9"; level = "v" + string(level[1]+1) {
				c.ToolTags = append(c.ToolTags, "amd64."+level)
			}
		}
	}
	return c
})

// selectFiles returns the names of the files that were compiled into this program, as far as names and build
// constraints tell.
func (d *Directory) selectFiles() ([]string, error) {
	if buildInfo().Settings == nil {
		return nil, refuseAt(d.Call, "build it with the go command", "the program has no build information to tell which files are in it")
	}
	context := buildContext()
	context.OpenFile = func(name string) (io.ReadCloser, error) { return d.Files.Open(name) }
	// Test files count only in the package under test. The path "main" is never that: a command under test has its
	// import path.
	tested := d.Path != "main" && strings.TrimSuffix(buildInfo().Path, ".test") == d.Path
	all, _ := fs.Glob(d.Files, "*.go") // It fails only for a malformed pattern.
	var names []string
	for _, name := range all {
		matches, _ := context.MatchFile("", name) // A malformed file is in no build.
		if name == path.Base(d.Call.Filename) || matches && (tested || !strings.HasSuffix(name, "_test.go")) {
			names = append(names, name)
		}
		if tag := d.undecidedTag(name); tag != "" {
			return nil, refuseAt(token.Position{Filename: d.Dir + "/" + name, Line: 1}, "keep operators in a package without such files",
				"a running program cannot tell whether the build tag %s was set", tag)
		}
	}
	return names, nil
}

// undecidedTag returns a tag in the file's build constraint of which the build information does not say whether it was
// set. It returns "" if there is none.
func (d *Directory) undecidedTag(name string) string {
	text, _ := fs.ReadFile(d.Files, name) // Parsing reports a file that is needed and unreadable.
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		if constraint, ok := strings.CutPrefix(line, "//go:build"); ok {
			for _, tag := range strings.FieldsFunc(constraint, func(r rune) bool { return strings.ContainsRune(" \t\r\n!&|()", r) }) {
				prefix, _, dotted := strings.Cut(tag, ".")
				if tag == "boringcrypto" || dotted && (prefix == "goexperiment" || prefix == runtime.GOARCH && prefix != "amd64") {
					return tag
				}
			}
		}
	}
	return ""
}

// excludes reports whether a file is outside the build for a reason that shows only once it is parsed.
func (d *Directory) excludes(file *parsedFile) bool {
	return importsC(file) && !buildContext().CgoEnabled || d.Path == "main" && file.Name.Name != "main"
}

func importsC(file *parsedFile) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		return importPath == "C"
	})
}
