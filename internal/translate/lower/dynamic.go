package lower

import (
	"encoding/binary"
	"fmt"
	"go/token"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/global"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// An interface, and a func whose function is not evident, has a tag that says what it holds. A call through one becomes
// a chain of direct calls, one for each type or function that the operator ever puts in such a value. That is rapid
// type analysis: if a new one turns up after a chain has been emitted, the whole operator is compiled again. Where the
// tag is a constant after inlining, the C++ compiler removes the chain.

// tagged is a list of types, each of which has its index plus one as its tag.
type tagged struct {
	types    []*shape.Type
	isListed bool // Whether code that depends on the whole list has been emitted in this round.
}

// tagOf returns the tag of the first type in the list that matches, after adding t if there is none.
func (f *function) tagOf(list *tagged, t *shape.Type, matches func(*shape.Type) bool) int {
	i := slices.IndexFunc(list.types, matches)
	if i >= 0 {
		return i + 1
	}
	list.types = append(list.types, t)
	f.outdated = f.outdated || list.isListed
	return len(list.types)
}

// option is one type that a tagged value may hold.
type option struct {
	tag int
	typ *shape.Type
}

// options returns the types in the list that match.
func (list *tagged) options(matches func(*shape.Type) bool) []option {
	list.isListed = true
	var found []option
	for i, t := range list.types {
		if matches(t) {
			found = append(found, option{i + 1, t})
		}
	}
	return found
}

// dispatch emits a call for each option, under a test of the tag, and returns the results. They have the types of
// signature's. If no option has the tag then the value is nil.
func (f *function) dispatch(tag string, options []option, signature *shape.Type, pos token.Pos, call func(*shape.Type) []value) []value {
	f.aliased = true
	var results []value
	for _, t := range signature.Results {
		results = append(results, f.allocate(f.zero(t.Complete(), pos), pos))
	}
	keyword := ""
	for _, option := range options {
		f.block(fmt.Sprintf("%sif (%s == %d)", keyword, tag, option.tag), func() {
			for i, result := range call(option.typ) {
				f.store(results[i], result, pos)
			}
		})
		keyword = "else "
	}
	f.block(keyword, func() { f.panicIf("", pos, nilDereference) })
	return results
}

// funcTag returns the tag for func values of type t, which has a Callee.
func (f *function) funcTag(t *shape.Type) int {
	return f.tagOf(&f.funcs, t, func(known *shape.Type) bool { return known.Callees == t.Callees })
}

// funcObject returns the type of what a dynamic func points to, if it holds a func value of type t.
func funcObject(t *shape.Type) *shape.Type {
	return shape.StructOf(shape.Field{Name: "tag", Type: shape.GoInt}, shape.Field{Name: "state", Type: t})
}

// statelessFunc returns the funcObject for a func value that has no state.
func (f *function) statelessFunc(t *shape.Type) *global.Data {
	return &global.Data{Bytes: binary.LittleEndian.AppendUint64(nil, uint64(f.funcTag(t)))}
}

// dynamicFunc converts the func value v, whose type has a Callee, to the func type t, which has none.
func (f *function) dynamicFunc(v value, t *shape.Type, pos token.Pos) value {
	switch {
	case v.typ.Callee == absent{}:
		return f.zero(t, pos)
	case v.typ.Size == 0:
		return reference("Func{(const uint64*)"+f.dataAddress(f.statelessFunc(v.typ), pos)+"}", t, f.graph.In(constantRegion))
	}
	object := f.allocate(f.structOf(funcObject(v.typ), []value{f.integer(f.funcTag(v.typ)), v}, pos), pos)
	f.aliased = true
	return reference("Func{(const uint64*)&"+object.code+"}", t, object.in)
}

// callDynamic returns the results of calling a func whose type has no Callee.
func (f *function) callDynamic(callee value, args []value, pos token.Pos) []value {
	callee = f.snapshot(callee, pos)
	f.read(pos, callee)
	f.panicIf("!"+callee.code+".at", pos, nilDereference)
	sameLayout := func(a, b *shape.Type) bool { return a.Complete().Decl == b.Complete().Decl }
	options := f.funcs.options(func(t *shape.Type) bool {
		return slices.EqualFunc(t.Params, callee.typ.Params, sameLayout) && slices.EqualFunc(t.Results, callee.typ.Results, sameLayout)
	})
	return f.dispatch("*"+callee.code+".at", options, callee.typ, pos, func(t *shape.Type) []value {
		object := value{typ: funcObject(t), in: f.targetsOf(callee)}
		object.code = fmt.Sprintf("(*(%s*)%s.at)", f.typeName(object.typ, pos), callee.code)
		return f.call(f.field(object, 1, pos), args, pos)
	})
}

// refuseMixedFuncs is for two values of one Go type whose func fields are known to hold different functions. Unless
// that has been tried, it has the operator compiled again with dynamic funcs in the fields of all its struct literals.
func (f *function) refuseMixedFuncs(pos token.Pos) {
	if !f.dynamicFields {
		f.dynamicFields, f.outdated = true, true
		f.types, f.funcs = tagged{}, tagged{}
	}
	f.refuse(pos, "capture the func by itself", "a captured or bound struct that holds a func is mixed with other values of its type")
}
