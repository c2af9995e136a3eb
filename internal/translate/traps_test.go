package translate_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
)

// build is a way to compile the traps.
type build struct {
	flags []string
	env   []string
}

// builds returns the usual build. With WARPVEC_BUILDS set it adds others, which take minutes: for the installed Go,
// and for each further toolchain that it lists, as in WARPVEC_BUILDS=local,go1.27.0.
func builds() []build {
	all := []build{{}}
	for toolchain := range strings.FieldsFuncSeq(os.Getenv("WARPVEC_BUILDS"), func(r rune) bool { return r == ',' }) {
		env := []string{"GOTOOLCHAIN=" + toolchain}
		for _, flags := range [][]string{
			nil, {"-trimpath"}, {"-race"}, {"-cover"}, {"-gcflags=all=-N -l"}, {"-ldflags=-s"}, {"-tags=special"}, {"-mod=vendor", "-trimpath"},
		} {
			all = append(all, build{flags, env})
		}
	}
	return all
}

func trapsModule(t *testing.T, b build) trial.Module {
	byteOrderMark := "\uFEFF"
	if slices.Contains(b.flags, "-cover") {
		byteOrderMark = "" // The cover tool cannot take one.
	}
	files := map[string]string{
		"declared.go": declaredEveryWay(),
		"saved.go":    byteOrderMark + "package traps\r\n\r\nfunc savedOnWindows() operator {\r\n\treturn func(a, b int) int {\r\n\t\treturn a - 2*b\r\n\t}\r\n}\r\n",
	}
	traps := os.DirFS("testdata/traps")
	require.NoError(t, fs.WalkDir(traps, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = fs.ReadFile(traps, name)
			files[name] = string(text)
		}
		return err
	}))
	module, err := trial.NewModule(t.TempDir(), files)
	require.NoError(t, err)
	return module
}

// declaredEveryWay returns a file with a function for each way to declare x and each place to capture it from.
func declaredEveryWay() string {
	declarations := []string{
		"x := 41\n@", "x := opaque(41)\n@", "var x int\n@", "var x, _ = pair(41)\n@", "x, _ := pair(opaque(41))\n@",
		"x, _ := map[int]int{0: 41}[0]\n@", "x, _ := any(opaque(41)).(int)\n@", "x, _ := <-channel()\n@", "x := p\n@",
		"x := 1\nx = 41\n@", "x := 1\n@\nx = 41", "x := 41\nx, y := pair(x)\n_ = y\n@", "x := 41\n_ = &x\n@",
		"if x := opaque(41); x > 0 {\n@\n}", "switch x := opaque(41); {\ndefault:\n@\n}", "switch x := any(p).(type) {\ncase int:\n@\n}",
		"select {\ncase x := <-channel():\n@\n}", "func(x int) {\n@\n}(41)", "for range 2 {\nx := opaque(41)\n@\n}",
		"for x := range 2 {\n@\n}", "for _, x := range []int{41, 42} {\n@\n}", "for x := range channel() {\n@\n}",
		"for x := range sequence {\n@\n}", "for range sequence {\nx := p\n@\n}", "for x, i := 41, 0; i < 2; i++ {\n@\n}",
		"for x := 40; x < 42; x++ {\n@\n}", "for x := 40; x < 44; x++ {\n@\nx++\n}", "for x := range 2 {\nx += 40\n@\n}",
		"x := 1\nfor range 2 {\nx += 20\n@\n}", "x := 1\nif p > 0 {\nx = 41\n}\n@", "x := 1\nfunc() { x = 41 }()\n@",
		"x := 41\nif false {\n_ = &x\n}\n@", "x := 41\n@\nif false {\nx = 1\n}", "x := 41\n@\nreturn all\nx = 1",
		"x := 41\nswitch 1 {\ncase 0:\n_ = &x\n}\n@", "x := 41\n@\nfor false {\nx = 1\n}", "x := 1\n*same(&x) = 41\n@",
		"x, y := 1, 41\nx, y = y, x\n_ = y\n@", "x := 1\n_ = func() int { return x }\nx = 41\n@", "x := 1\nfor x = range 42 {\n}\n@",
		"x := 41\n_ = func() { x = 1 }\n@", "x := 41\n@\ndefer func() { x = 41 }()", "func(x int) {\nif x == 0 {\nx = 41\n}\n@\n}(0)",
	}
	places := []string{
		"@", "for range 2 {\n@\n}", "func() {\n@\n}()", "call(func() {\nfor range 2 {\n@\n}\n})", "g := func() {\n@\n}\nfor range 2 {\ng()\n}",
		"n := 0\nagain:\n@\nif n++; n < 2 {\ngoto again\n}", "for range sequence {\n@\n}",
		"for range 2 {\ncall(func() { p := x; _ = p })\n}\n@",
	}
	const capture = "all = append(all, func(a, b int) int { return a*x + b*last })"
	var functions, calls strings.Builder
	for i, declaration := range declarations {
		for j, place := range places {
			body := strings.Replace(declaration, "@", strings.Replace(place, "@", capture, 1), 1)
			fmt.Fprintf(&functions, "func declared%d_%d(all []operator, p, last int) []operator {\n%s\nreturn all\n}\n", i, j, body)
			fmt.Fprintf(&calls, "all = declared%d_%d(all, 41, 3)\n", i, j)
		}
	}
	return fmt.Sprintf("package traps\n%sfunc declared() (all []operator) {\nfor range 1 {\n%s}\nreturn all\n}\n", &functions, &calls)
}

func TestTrapsGiveTheRightAnswerOrARefusal(t *testing.T) {
	trial.NeedHost(t)
	for _, b := range builds() {
		t.Run(strings.Join(slices.Concat([]string{"go"}, b.env, b.flags), " "), func(t *testing.T) {
			module := trapsModule(t, b)
			if len(b.flags) > 0 && b.flags[0] == "-mod=vendor" {
				_, err := module.Go(b.env, "mod", "vendor")
				require.NoError(t, err)
			}
			for _, command := range [][]string{{"run", "./cmd"}, {"test", ".", "-v", "-vet=off", "-count=1"}} {
				output, err := module.Go(b.env, slices.Concat(command[:1], b.flags, command[1:])...)
				require.NoError(t, err)
				// Refusing everything would also never give a wrong answer.
				translated := regexp.MustCompile(`(\d+) operators were translated`).FindStringSubmatch(output)
				require.NotNil(t, translated, output)
				n, _ := strconv.Atoi(translated[1])
				assert.Greater(t, n, 300)
			}
		})
	}
}

func TestProgramsBuiltFromAListOfFiles(t *testing.T) {
	module := trapsModule(t, build{})
	output, err := module.Go(nil, "run", "listed/main.go")
	require.NoError(t, err)
	assert.Contains(t, output, "other.go:3: operator cannot run on a GPU: the program was built from a list of files")

	require.NoError(t, module.Write(map[string]string{"listed/other.go": "package main\n\nfunc main() {}\n"}))
	output, err = module.Go(nil, "run", "listed/main.go")
	require.NoError(t, err)
	assert.Equal(t, "<nil>\n", output)
}

// A running program cannot see which Go a go.mod asks for. A module may ask for one older than warpvec's if it is in a
// workspace or is a dependency.
func TestRangeVariablesInEachVersionOfGo(t *testing.T) {
	trial.NeedHost(t)
	for version, want := range map[string]string{"1.21": "0 agree and 10 are refused", "1.22": "10 agree and 0 are refused"} {
		module := trapsModule(t, build{})
		require.NoError(t, module.Write(map[string]string{
			"go.work":        "go 1.26.0\nuse .\nuse ./ranging\n",
			"ranging/go.mod": fmt.Sprintf("module %s/ranging\ngo %s\n", trial.ModulePath, version),
		}))
		workspace := []string{"GOWORK=" + filepath.Join(string(module), "go.work"), "GOFLAGS="}
		output, err := module.Go(workspace, "run", "./ranging")
		require.NoError(t, err)
		assert.Equal(t, want+"\n", output)

		_, err = module.Go(workspace, "run", "github.com/warpvec/warpvec/cmd/warpvec", "vet", "./ranging")
		if version == "1.21" {
			assert.ErrorContains(t, err, "add the line x := x")
		} else {
			assert.NoError(t, err)
		}
	}
}
