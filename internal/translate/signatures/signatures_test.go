package signatures_test

import (
	"go/constant"
	"go/importer"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/translate/source"
)

func TestEachDeclarationIsThatOfTheInstalledGo(t *testing.T) {
	installed := importer.ForCompiler(token.NewFileSet(), "source", nil)
	library := source.NewLibrary(nil)
	compared := 0
	for _, importPath := range strings.Fields(`bufio bytes crypto/sha256 encoding/binary encoding/json flag go/ast go/token image
		image/color io io/fs math math/big math/bits math/rand/v2 os reflect slices sort strconv strings sync/atomic time unicode`) {
		p, err := installed.Import(importPath)
		require.NoError(t, err)
		u, err := library.Check(importPath)
		require.NoError(t, err)
		for _, object := range u.Defs {
			if object == nil || !object.Exported() || object.Parent() != object.Pkg().Scope() || u.InOverlay(object.Pos()) {
				continue
			}
			want := p.Scope().Lookup(object.Name())
			require.NotNil(t, want, object)
			if strings.Contains(object.Type().String(), "invalid type") {
				continue
			}
			compared++
			assert.Equal(t, withoutNames(want.Type()), withoutNames(object.Type()), object)
			if c, ok := object.(*types.Const); ok {
				assert.True(t, constant.Compare(c.Val(), token.EQL, want.(*types.Const).Val()), object)
			}
		}
	}
	assert.Greater(t, compared, 1000)
}

// withoutNames spells a type without the names of parameters, which may change.
func withoutNames(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return t.String()
	}
	var parts []string
	for _, tuple := range []*types.Tuple{signature.Params(), signature.Results()} {
		for v := range tuple.Variables() {
			parts = append(parts, withoutNames(v.Type()))
		}
		parts = append(parts, "|")
	}
	return strings.Join(parts, " ")
}
