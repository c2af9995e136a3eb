package lower

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/global"
	"github.com/warpvec/warpvec/internal/translate/pointsto"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// liveParam is the C++ parameter that points to the live variables in the functor's state.
const liveParam = "live"

// packageVariable returns the place of a package variable.
func (f *function) packageVariable(object *types.Var, pos token.Pos) value {
	v := f.fn.Program.Variable(object)
	place := value{typ: v.Shape(object.Type()), immutable: true, in: f.graph.In(f.regionOf(v))}
	if place.typ.Size == 0 && place.typ.Problem == "" {
		return place.part("", place.typ)
	}
	found := must(f.globals.Read(v, f.position(pos)))
	address := fmt.Sprintf("(%s + %d)", liveParam, found.Offset)
	if found.Data == nil {
		f.readsLive = true
		place.uniform = true
	} else {
		address = f.dataAddress(found.Data, pos)
	}
	place.code = fmt.Sprintf("(*(%s*)%s)", f.spell(place.typ, pos), address)
	place.term = invariant(place.code, place.typ, 0)
	return place
}

func (f *function) regionOf(v *source.Variable) *pointsto.Region {
	if f.regions[v.Object] == nil {
		what := fmt.Sprintf("the package variable %s, declared at %s", v.FullName(), source.Line(v.Pos()))
		f.regions[v.Object] = selfContained(&pointsto.Region{What: what})
	}
	return f.regions[v.Object]
}

// dataAddress returns the C++ for the address of data in the GPU's memory, and makes it a dependency.
func (f *function) dataAddress(data *global.Data, pos token.Pos) string {
	decl := f.declareData(data, pos)
	f.deps = append(f.deps, decl)
	return "Address(&" + decl.Short + ")"
}

// declareData declares data as a struct of addresses and of arrays of words, whatever its type. C++ could not write
// every NaN as the initialiser of a typed one.
func (f *function) declareData(data *global.Data, pos token.Pos) *cxx.Decl {
	if known := f.data[data]; known != nil {
		return known
	}
	var fields, values strings.Builder
	var words []string // Those since the last address.
	endArray := func(offset int) {
		if len(words) > 0 {
			fmt.Fprintf(&fields, " uint64 before%d[%d];", offset, len(words))
		}
		for line := range slices.Chunk(words, 6) {
			fmt.Fprintf(&values, "  %s,\n", strings.Join(line, ", "))
		}
		words = nil
	}
	padded := make([]byte, shape.AlignUp(max(len(data.Bytes), 1), 8))
	copy(padded, data.Bytes)
	var deps []*cxx.Decl
	for offset := 0; offset < len(padded); offset += 8 {
		link := data.Links[offset]
		if link.Func != nil {
			link.Target = f.statelessFunc(Closure(link.Func.Shape(link.Func.Signature), link.Func))
		}
		switch {
		case link.Type != nil:
			words = append(words, fmt.Sprint(f.typeTag(link.Type, pos)))
		case link.Target != nil:
			endArray(offset)
			deps = append(deps, f.declareData(link.Target, pos))
			fmt.Fprintf(&fields, " const void* at%d;", offset)
			fmt.Fprintf(&values, "  &%s,\n", deps[len(deps)-1].Short)
		default:
			words = append(words, fmt.Sprintf("%#x", binary.LittleEndian.Uint64(padded[offset:])))
		}
	}
	endArray(len(padded))

	text := fmt.Sprintf("GO_DATA struct {%s } %s = {\n%s};\n", &fields, cxx.Self, &values)
	if data.Name != "" { // This keeps two objects with the same contents apart.
		text = fmt.Sprintf("// Object %.8x.\n", sha256.Sum256([]byte(data.Name))) + text
	}
	f.data[data] = cxx.Define("data_"+data.Name[strings.LastIndexByte(data.Name, '/')+1:], text, deps...)
	return f.data[data]
}
