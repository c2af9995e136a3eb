package module

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPathIsThatOfGoMod(t *testing.T) {
	type local struct{}
	assert.Equal(t, Path+"/internal/module", reflect.TypeFor[local]().PkgPath())
}
