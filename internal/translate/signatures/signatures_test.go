package signatures_test

import (
	"go/constant"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/warpvec/warpvec/internal/translate/source"
)

func TestEachDeclarationIsThatOfTheInstalledGo(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax},
		"encoding/binary", "flag", "image", "math", "math/rand/v2", "net/http", "os", "slices", "strconv", "time", "unicode/utf8")
	require.NoError(t, err)
	library := source.NewLibrary(nil)
	compared := 0
	for p := range packages.Postorder(loaded) {
		u, err := library.Check(p.PkgPath)
		require.NoError(t, err)
		if u == nil {
			continue
		}
		for _, object := range u.Defs {
			if object == nil || !object.Exported() || object.Parent() != object.Pkg().Scope() || u.InOverlay(object.Pos()) {
				continue
			}
			want := p.Types.Scope().Lookup(object.Name())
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
	assert.Greater(t, compared, 2000)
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
