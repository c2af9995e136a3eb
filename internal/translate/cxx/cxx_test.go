package cxx_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/gen"
	"github.com/leanovate/gopter/prop"
	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/internal/translate/cxx"
)

func TestAnyTextsBecomeDistinctIdentifiers(t *testing.T) {
	identifier := regexp.MustCompile(`^[A-Za-z](_?[A-Za-z0-9])*_(v\d+)?$`)
	text := gen.OneGenOf(gen.AnyString(), gen.RegexMatch(`[x_v2@*/\n\\"]{0,5}`))
	properties := gopter.NewProperties(gopter.DefaultTestParametersWithSeed(1))
	properties.Property("names", prop.ForAll(func(texts []string) bool {
		names, seen := cxx.Names{}, map[string]bool{}
		for _, text := range texts {
			name := names.User(text)
			if seen[name] || !identifier.MatchString(name) {
				return false
			}
			seen[name] = true
		}
		return true
	}, gen.SliceOf(text)))
	properties.TestingRun(t)
}

func TestSourceHasEachDeclarationOnceAndBeforeItsUses(t *testing.T) {
	inner := cxx.Define("inner", "struct @ {};\n", cxx.Header("integer"))
	outer := cxx.Define("outer", "struct @ : "+inner.Short+" {};\n", inner)
	assert.Same(t, inner, cxx.Define("inner", "struct @ {};\n", cxx.Header("integer")))

	text := cxx.Source(outer, cxx.Apply("Array", inner, "2"), inner)
	assert.Equal(t, 1, strings.Count(text, "struct "+inner.Short))
	assert.Less(t, strings.Index(text, "T add("), strings.Index(text, "struct "+inner.Short))
	assert.Less(t, strings.Index(text, "struct "+inner.Short), strings.Index(text, "struct "+outer.Short))
}
