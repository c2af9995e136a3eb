package kernels

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
	"github.com/warpvec/warpvec/internal/translate"
)

// layers lists the folders, from the lowest.
var layers = []string{"base", "range", "thread", "warp", "block", "grid", "device"}

var include = regexp.MustCompile(`(?m)^\s*#\s*include\s*["<](.*)[">]`)

func TestNoHeaderIncludesAHigherLayer(t *testing.T) {
	layerOf := func(header string) int { return slices.Index(layers, path.Dir(header)) }
	assert.NotEmpty(t, Headers())
	for name, text := range Headers() {
		assert.Contains(t, layers, path.Dir(name))
		for _, match := range include.FindAllStringSubmatch(text, -1) {
			included := match[1]
			assert.NotEmpty(t, Headers()[included], "%s includes %s, which is no header", name, included)
			assert.LessOrEqual(t, layerOf(included), layerOf(name), "%s includes %s", name, included)
		}
	}
}

// A header that compiles alone includes all that it uses, so its includes show its true layer.
func TestEachHeaderCompilesAlone(t *testing.T) {
	compiler := needs.NVRTC(t)
	for name := range Headers() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.NoError(t, compileHeaders(compiler, name))
		})
	}
}

func TestAllHeadersCompileTogether(t *testing.T) {
	assert.NoError(t, compileHeaders(needs.NVRTC(t), slices.Sorted(maps.Keys(Headers()))...))
}

func compileHeaders(compiler *nvrtc.Compiler, names ...string) error {
	var source strings.Builder
	source.WriteString(translate.Source())
	for _, name := range names {
		fmt.Fprintf(&source, "#include %q\n", name)
	}
	_, err := compiler.Compile(source.String(), Headers(), nvrtc.Target{Architecture: 90, Portable: true})
	return err
}
