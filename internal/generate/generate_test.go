package generate_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/generate"
	"github.com/warpvec/warpvec/internal/translate/bundle"
)

const (
	allAgree   = "own: ok\ndependency: ok\nown: ok\ndependency: ok\nhelper: ok\nstandard: ok\n"
	goFile     = bundle.Stem + ".go"
	archive    = bundle.Stem + ".zip"
	licences   = bundle.Stem + ".LICENSE.txt"
	warpvecCmd = "github.com/warpvec/warpvec/cmd/warpvec"
)

// refusal matches the line in which the named operator is refused with these words.
func refusal(name, words string) string {
	return `(?m)^` + name + `: .*cannot run on a GPU: .*` + words
}

func TestAProgramNeedsNoSourceBesideIt(t *testing.T) {
	p := newProject(t)
	require.ErrorIs(t, p.check("."), generate.ErrStale)
	p.goCommand("mod", "edit", "-tool", warpvecCmd)
	p.goCommand("generate")
	assert.Equal(t, allAgree, p.withoutSource(p.build(".")))
	assert.Contains(t, p.read(licences), "Anyone may use the mixer.")
	assert.Contains(t, p.read(licences), "==== Go")

	p.edit("helper/helper.go", "a + b", "a - b")
	assert.Equal(t, allAgree, p.run("."), "a package below the operator's is embedded, and so is never out of date")
}

func TestTheSameBytesEachTime(t *testing.T) {
	first, second := newProject(t), newProject(t)
	first.generate(".")
	second.generate("./...")
	for _, name := range []string{goFile, archive, licences} {
		assert.Equal(t, first.read(name), second.read(name), name)
	}
	assert.Empty(t, first.generate("."), "current files are left alone")
	assert.NoError(t, second.check("./..."))

	require.NoError(t, first.Write(map[string]string{goFile: strings.ReplaceAll(first.read(goFile), "\n", "\r\n")}))
	assert.NoError(t, first.check("."), "git may change the ends of lines")

	require.NoError(t, first.Write(map[string]string{"main.go": "package main\n\nfunc main() {}\n"}))
	assert.Contains(t, first.generate("."), "removed")
	assert.NoFileExists(t, first.path(archive))
}

func TestAChangedVersionIsRefused(t *testing.T) {
	p := newProject(t)
	p.generate(".")
	p.goCommand("get", dependency+"@v1.1.0")
	output := p.run(".")
	assert.Regexp(t, refusal("dependency", "generated from .*@v1.0.0, but the program is built from .*@v1.1.0; run go generate again"), output)
	assert.Contains(t, output, "standard: ok")
	require.ErrorIs(t, p.check("."), generate.ErrStale)
	_, err := p.Go(nil, "run", warpvecCmd, "vet", ".")
	require.ErrorContains(t, err, "the generated files are out of date")

	p.generate(".")
	assert.Equal(t, allAgree, p.run("."))
	p.goCommand("run", warpvecCmd, "vet", ".")

	p.goCommand("mod", "edit", "-replace", dependency+"="+dependency+"@v1.0.0")
	assert.Regexp(t, refusal("dependency", "built from .*@v1.0.0"), p.run("."))
}

func TestADirectoryIsComparedWithTheCopy(t *testing.T) {
	p := newProject(t)
	p.generate(".")
	p.replaceByDirectory(5)
	assert.Regexp(t, refusal("dependency", "the program is built from a directory"), p.run("."))

	assert.Contains(t, p.generate("."), "has no checksum")
	executable := p.build(".")
	assert.Equal(t, allAgree, p.execute(executable))
	assert.Regexp(t, refusal("dependency", "cannot find the files .*//warpvec:trust "+dependency), p.withoutSource(executable))

	p.edit("fork/mixer.go", "x*5", "x*6")
	edited := p.build(".")
	assert.Regexp(t, refusal("dependency", "differs from the files in"), p.execute(edited))
	require.ErrorIs(t, p.check("."), generate.ErrStale)
	p.edit("fork/mixer.go", "x*6", "x*5")
	assert.Regexp(t, refusal("dependency", "cannot tell"), p.execute(edited), "the files are not those that it was built from")

	p.edit("main.go", "//go:generate", "//warpvec:trust "+dependency+"\n//go:generate")
	p.generate(".")
	assert.Equal(t, allAgree, p.withoutSource(p.build(".")))
}

func TestVendoring(t *testing.T) {
	p := newProject(t)
	p.generate(".", "./cmd/nested")
	p.goCommand("mod", "vendor")
	assert.Equal(t, allAgree, p.run("."), "the vendored files are those that were copied")
	p.edit("vendor/"+dependency+"/mixer.go", "x*3", "x*7")
	assert.Regexp(t, refusal("dependency", "differs from the files in"), p.run("."))
	assert.Regexp(t, refusal("dependency", "cannot find the files"), p.run("./cmd/nested", "-trimpath"))

	p.generate(".", "./cmd/nested")
	assert.Contains(t, p.run("./cmd/nested"), "dependency: ok")
	assert.Contains(t, p.read(licences), "Anyone may use the mixer.")
	p.edit("vendor/"+dependency+"/mixer.go", "x*7", "x*8")
	assert.Equal(t, allAgree, p.withoutSource(p.build(".", "-trimpath")), "a command at the top embeds the vendored files")
	assert.Regexp(t, refusal("dependency", "not built from that"), p.run(".", "-mod=mod"))
}

func TestTheTestsOfALibrary(t *testing.T) {
	p := newProject(t)
	p.generate("./library")
	test := func() string { return p.goCommand("test", "-v", "-count=1", "./library") }
	assert.Contains(t, test(), "dependency: ok\ntest: ok\n")
	assert.NotContains(t, p.read("library/"+goFile), "inTest")

	p.goCommand("get", dependency+"@v1.1.0")
	assert.Regexp(t, refusal("dependency", "differs from the files in"), test())
	p.goCommand("get", dependency+"@v1.0.0")
	p.replaceByDirectory(5)
	assert.Regexp(t, refusal("dependency", "differs from the files in"), test())
}

func TestPlainGoInPlaceOfOtherFilesMustBeAskedFor(t *testing.T) {
	p := newProject(t)
	const line = "//warpvec:purego " + dependency
	assert.Contains(t, p.generate("./cmd/nested"), line)
	assert.Regexp(t, refusal("fast", line), p.run("./cmd/nested"))

	p.edit("cmd/nested/main.go", "func main", line+"\n\nfunc main")
	p.generate("./cmd/nested")
	assert.Equal(t, "dependency: ok\nfast: ok\n", p.run("./cmd/nested"))
}

// The files in testdata/format1 were written under Go 1.26. They must never be generated again.
func TestFormat1(t *testing.T) {
	p := newProject(t)
	require.NoError(t, os.CopyFS(p.path("."), os.DirFS("testdata/format1")))
	want := map[string]bool{"local": bundle.Release(runtime.Version()) == "go1.26"}
	for toolchain := range strings.SplitSeq(os.Getenv("WARPVEC_TOOLCHAINS"), ",") {
		if toolchain != "" {
			want[toolchain] = bundle.Release(toolchain) == "go1.26"
		}
	}
	for toolchain, isCurrent := range want {
		t.Setenv("GOTOOLCHAIN", toolchain)
		output := p.run(".")
		if isCurrent {
			assert.Equal(t, allAgree, output, toolchain)
		} else {
			assert.Contains(t, output, "own: ok\ndependency: ok\n", toolchain)
			assert.Regexp(t, refusal("standard", "generated under go1.26, but the program is built with .*; run go generate again"), output)
		}
	}
}

func TestEachToolchainGeneratesForItself(t *testing.T) {
	for toolchain := range strings.FieldsFuncSeq(os.Getenv("WARPVEC_TOOLCHAINS"), func(r rune) bool { return r == ',' }) {
		t.Run(toolchain, func(t *testing.T) {
			p := newProject(t)
			t.Setenv("GOTOOLCHAIN", toolchain)
			p.goCommand("run", warpvecCmd, "generate")
			assert.Equal(t, allAgree, p.run("."))
			t.Setenv("GOTOOLCHAIN", "local")
			assert.Equal(t, bundle.Release(toolchain) == bundle.Release(runtime.Version()), p.check(".") == nil)
		})
	}
}

func TestADamagedArchiveIsRefused(t *testing.T) {
	p := newProject(t)
	p.generate(".")
	require.NoError(t, p.Write(map[string]string{archive: "version https://git-lfs.github.com/spec/v1\n"}))
	assert.Regexp(t, refusal("standard", archive+" cannot be read: .*; run go generate again"), p.run("."))
	require.NoError(t, os.Remove(p.path(archive)))
	assert.Contains(t, p.generate("."), archive, "it is written although the package no longer builds")
}

func TestBadInput(t *testing.T) {
	p := newProject(t)
	p.edit("main.go", "//go:generate", "//warpvec:pure go\n//go:generate")
	p.edit("library/library.go", "return", "return {")
	for pattern, want := range map[string]string{
		".":         "the directive //warpvec:pure go is not known",
		"./library": filepath.Join("library", "library.go"),
		"./absent":  "absent",
		"strings":   "strings is not a package of the main module",
	} {
		assert.ErrorContains(t, generate.Write(p.path("."), []string{pattern}, io.Discard), want)
	}
	assert.NoFileExists(t, p.path(goFile))
}
