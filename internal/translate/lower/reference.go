package lower

import (
	"go/token"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/pointsto"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// The memory that an operator reaches without having allocated it. Each package variable has a region too.
var (
	// stateRegion is the functor's state. The references in it are the host's.
	stateRegion = &pointsto.Region{What: "a captured or bound value", RefersTo: selfContained(&pointsto.Region{Host: true})}

	// heldRegion marks the places that stand for that state, and may be copies of it.
	heldRegion = &pointsto.Region{What: stateRegion.What}

	// columnRegion is the bytes of the strings that ranges and Spans give.
	columnRegion = &pointsto.Region{What: "a string"}

	constantRegion = &pointsto.Region{What: "a constant"}
)

// selfContained makes the references in a region lead back into it.
func selfContained(region *pointsto.Region) *pointsto.Region {
	region.RefersTo = region
	return region
}

// forbid refuses an access that a region does not allow.
func (f *function) forbid(region *pointsto.Region, access pointsto.Access) {
	refusal := source.Refuse(access.Pos, "work on a copy and return it, or write through a device.Span", "an assignment to %s", region.What)
	if region.Host {
		refusal = source.Refuse(access.Pos,
			"capture a copy of what it refers to, as in name := s.name, with an array or a device.Span for a slice",
			"this follows a pointer, slice, string or interface in a captured or bound value, and it leads to the host's memory")
	}
	refusal.Calls = slices.Clone(access.Calls)
	panic(refusal)
}

// refsOf returns what the references in v may refer to.
func (f *function) refsOf(v value) pointsto.Refs {
	if v.in != nil {
		return f.graph.Load(v.in, v.typ.References)
	}
	return v.refs
}

// targetsOf returns what v, which is itself a reference, may refer to.
func (f *function) targetsOf(v value) *pointsto.Set { return f.refsOf(v)[v.typ.Decl] }

// reference returns a value whose type t is a reference.
func reference(code string, t *shape.Type, targets *pointsto.Set) value {
	return value{code: code, typ: t, refs: pointsto.Refs{t.Decl: targets}}
}

// read records that the code at pos reads what the references in each of these values refer to.
func (f *function) read(pos token.Pos, values ...value) {
	for _, v := range values {
		refs := f.refsOf(v)
		for _, key := range v.typ.References {
			f.graph.Access(refs[key], pointsto.Access{Pos: f.position(pos)})
		}
	}
}

// write records that the code at pos puts v in a place.
func (f *function) write(place, v value, pos token.Pos) {
	f.graph.Access(place.in, pointsto.Access{Write: true, Pos: f.position(pos)})
	f.graph.Store(place.in, f.refsOf(v), place.typ.References)
}

// held returns v as a place that may not be written, because it stands for part of the operator's state.
func (f *function) held(v value, pos token.Pos) value {
	if v.in == nil && v.typ.Size > 0 {
		v = f.allocate(v, pos)
	}
	v.in = pointsto.Union(v.in, f.graph.In(heldRegion))
	return v
}
