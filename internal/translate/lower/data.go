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
	} else {
		address = f.dataName(found.Data, pos)
	}
	place.code = fmt.Sprintf("(*(%s*)%s)", f.spell(place.typ, pos), address)
	return place
}

func (f *function) regionOf(v *source.Variable) *pointsto.Region {
	if f.regions[v.Object] == nil {
		what := fmt.Sprintf("the package variable %s, declared at %s", v.FullName(), source.Line(v.Pos()))
		f.regions[v.Object] = selfContained(&pointsto.Region{What: what})
	}
	return f.regions[v.Object]
}

// dataName returns the name of the C++ array in the GPU's memory that holds data, and makes it a dependency.
func (f *function) dataName(data *global.Data, pos token.Pos) string {
	decl := f.declareData(data, pos)
	f.deps = append(f.deps, decl)
	return decl.Short
}

// declareData declares data as an array of words, whatever its type. C++ could not write every NaN, nor a pointer into
// an array, as the initialiser of a typed one.
func (f *function) declareData(data *global.Data, pos token.Pos) *cxx.Decl {
	if known := f.data[data]; known != nil {
		return known
	}
	padded := make([]byte, shape.AlignUp(max(len(data.Bytes), 1), 8))
	copy(padded, data.Bytes)
	var words []string
	var deps []*cxx.Decl
	for offset := 0; offset < len(padded); offset += 8 {
		word := fmt.Sprintf("%#x", binary.LittleEndian.Uint64(padded[offset:]))
		switch link := data.Links[offset]; {
		case link.Type != nil:
			word = fmt.Sprint(f.typeTag(link.Type, pos))
		case link.Func != nil:
			t := Closure(link.Func.Shape(link.Func.Signature), link.Func)
			link.Target = f.statelessFunc(t)
			fallthrough
		case link.Target != nil:
			deps = append(deps, f.declareData(link.Target, pos))
			word = deps[len(deps)-1].Short
		}
		if len(data.Links) > 0 {
			word = "Address(" + word + ")"
		}
		words = append(words, word)
	}

	var text strings.Builder
	if data.Name != "" { // This keeps two objects with the same contents apart.
		fmt.Fprintf(&text, "// Object %.8x.\n", sha256.Sum256([]byte(data.Name)))
	}
	element := "uint64"
	if len(data.Links) > 0 {
		element = "Address"
	}
	fmt.Fprintf(&text, "GO_DATA %s %s[] = {\n", element, cxx.Self)
	for line := range slices.Chunk(words, 6) {
		fmt.Fprintf(&text, "  %s,\n", strings.Join(line, ", "))
	}
	stem := "data_" + data.Name[strings.LastIndexByte(data.Name, '/')+1:]
	f.data[data] = cxx.Define(stem, text.String()+"};\n", deps...)
	return f.data[data]
}
