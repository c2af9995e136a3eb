package translate_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/lower"
	"github.com/warpvec/warpvec/internal/translate/shape"
	src "github.com/warpvec/warpvec/internal/translate/source"
	"github.com/warpvec/warpvec/ops"
)

// translateText translates the func(int) int named f in a file that was never compiled.
func translateText(t *testing.T, text string) (string, error) {
	files := fstest.MapFS{"p.go": {Data: []byte("package p; " + text)}}
	library := src.NewLibrary([]*src.Directory{{Path: "p", Dir: "p", Files: files, Compiled: []string{"p.go"}}})
	symbol := src.Symbol{Package: "p", Name: "f"}
	symbol.Position.Filename, symbol.Position.Line = "p/p.go", 1
	signature := shape.Of(reflect.TypeFor[func(int) int]())
	origin, err := library.Locate(symbol, signature)
	require.NoError(t, err)
	functor, err := lower.Compile(lower.Closure(signature, origin.Function), 0, origin.Function.Node.Pos())
	if err != nil {
		return "", err
	}
	return cxx.Source(functor.Decl), nil
}

// callChain returns functions that each call the next twice.
func callChain(depth int) string {
	text := "func f(x int) int { return f1(x) }\n"
	for i := 1; i < depth-1; i++ {
		text += fmt.Sprintf("func f%d(x int) int { return f%d(x) + f%[2]d(x+1) }\n", i, i+1)
	}
	return text + fmt.Sprintf("func f%d(x int) int { return x }", depth-1)
}

func TestLimits(t *testing.T) {
	long := func(n int) string { return "func f(x int) int {" + strings.Repeat("x++;", n) + "return x }" }
	deep := func(n int) string { return "func f(x int) int { return x" + strings.Repeat("*x", n) + " }" }
	for want, texts := range map[string][2]string{
		"more than 100000 statements": {long(49_000), long(51_000)},
		"nested more than 256 deep":   {deep(250), deep(260)},
		"nested more than 64 deep":    {callChain(64), callChain(65)},
	} {
		_, err := translateText(t, texts[0])
		assert.NoError(t, err, want)
		_, err = translateText(t, texts[1])
		assert.ErrorIs(t, err, ops.ErrUntranslatable)
		assert.ErrorContains(t, err, want)
	}
}

func TestInliningDoesNotGrowExponentially(t *testing.T) {
	text, err := translateText(t, callChain(40))
	require.NoError(t, err)
	assert.GreaterOrEqual(t, strings.Count(text, "\nGO_OUTLINE"), 3)
}

func TestOperatorsHoldOnlySoManyOthers(t *testing.T) {
	f := ops.Plus[int]
	for range 20 {
		f = scaled(2, f)
	}
	assert.NoError(t, ops.Check(f))
	for range 100 {
		half := f
		f = func(a, b int) int { return half(a, b) }
		f = ops.Bind2(struct{ g, h func(a, b int) int }{f, f}, func(p struct{ g, h func(a, b int) int }, a, b int) int { return p.g(a, p.h(a, b)) })
	}
	assert.ErrorContains(t, ops.Check(f), "holds too many operators")
}
