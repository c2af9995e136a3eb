package source

import (
	"go/types"
	"runtime"
	"slices"
	"sync"
)

// sizes is types.Sizes for source that has not all resolved. It keeps unsafe.Sizeof and unsafe.Offsetof from being
// constants with wrong values, by making them type errors.
type sizes struct{ types.Sizes }

var hostSizes = sizes{types.SizesFor("gc", runtime.GOARCH)}

func (s sizes) Sizeof(t types.Type) int64 {
	if lacksSize(t) {
		return -1
	}
	return s.Sizes.Sizeof(t)
}

func (s sizes) Offsetsof(fields []*types.Var) []int64 {
	if slices.ContainsFunc(fields, fieldLacksSize) {
		return slices.Repeat([]int64{-1}, len(fields))
	}
	return s.Sizes.Offsetsof(fields)
}

func lacksSize(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return lacksSize(t.Elem())
	case *types.Struct:
		return anyOf(t.Fields(), fieldLacksSize)
	}
	return t.Underlying() == types.Typ[types.Invalid]
}

func fieldLacksSize(field *types.Var) bool { return lacksSize(field.Type()) }

// packageUnsafe returns package unsafe without Alignof, which types.Sizes has no way to refuse.
var packageUnsafe = sync.OnceValue(func() *types.Package {
	p := types.NewPackage("unsafe", "unsafe")
	for _, name := range types.Unsafe.Scope().Names() {
		if name != "Alignof" {
			p.Scope().Insert(types.Unsafe.Scope().Lookup(name))
		}
	}
	p.MarkComplete()
	return p
})
