package sortkey

import (
	"github.com/warpvec/warpvec/internal/translate/formula"
	"github.com/warpvec/warpvec/internal/translate/lower"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// value is what an expression gives. Which fields are set depends on its type:
//
//	a number or a bool              term
//	a struct, an array, a complex   at if it lies in memory, and otherwise parts
//	a Span                          at for its first element, and term for its length
//	a pointer                       parts, with a copy of what it points to, which may not change any more
//	a func                          call
type value struct {
	typ   *shape.Type
	term  formula.Term
	at    place
	parts []value
	call  function
}

// function returns the results of a call, which is made where the condition `reached` holds.
type function func(reached formula.Term, args []value) []value

// place is an offset in some memory. It is valid if each index that led to it was in range.
type place struct {
	memory        formula.Memory
	offset, valid formula.Term
}

func integer(n int) formula.Term { return formula.Integer(formula.Int, uint64(n)) }

func whole(memory formula.Memory) place { return place{memory, integer(0), formula.True} }

func (p place) plus(offset formula.Term) place {
	return place{p.memory, formula.Binary(formula.Add, p.offset, offset), p.valid}
}

func isScalar(t *shape.Type) bool { return t.Kind >= shape.Bool && t.Kind <= shape.Float }

func isCompound(t *shape.Type) bool { return t.Kind >= shape.Complex && t.Kind <= shape.Struct }

func scalarType(t *shape.Type) formula.Type {
	require(isScalar(t))
	return formula.Type{Kind: t.Kind, Size: t.Size}
}

func (v value) number() formula.Term {
	require(isScalar(v.typ))
	return v.term
}

// isSameAs reports whether a variable that was v is known to be unchanged, now that it is w. Only numbers and compounds can be
// assigned.
func (v value) isSameAs(w value) bool {
	switch {
	case !isScalar(v.typ) && !isCompound(v.typ):
		return true
	case len(v.parts) > 0 && len(w.parts) > 0:
		return &v.parts[0] == &w.parts[0]
	}
	return v.term == w.term && v.at == w.at
}

func boolean(t formula.Term) value { return value{typ: shape.GoBool, term: t} }

func pointerTo(v value) value { return value{typ: shape.PointerTo(v.typ), parts: []value{v}} }

// dereferenced returns what v points to, or v itself if it is no pointer.
func (v value) dereferenced() value {
	if v.typ.Kind == shape.Pointer {
		return v.parts[0]
	}
	return v
}

// load returns the value at a place.
func (r *reader) load(at place, t *shape.Type) value {
	switch {
	case isScalar(t):
		n := formula.Node{Op: formula.Load, Type: scalarType(t), Memory: at.memory, Operands: [3]formula.Term{at.offset, at.valid}}
		return value{typ: t, term: formula.Make(n)}
	case isCompound(t):
		return value{typ: t, at: at}
	}
	require(at.memory.Input == formula.Held && at.offset.IsConstant() && at.valid == formula.True)
	if t.Kind == shape.Span {
		elements := formula.Memory{Input: formula.Spans, SpanAt: int(at.offset.Node().Value)}
		return value{typ: t, at: whole(elements), term: r.load(at.plus(integer(8)), shape.GoInt).term}
	}
	require(t.Kind == shape.Func)
	return value{typ: t, call: r.heldFunction(at, t)}
}

// heldFunction returns a func that the comparator holds, or is.
func (r *reader) heldFunction(at place, t *shape.Type) function {
	held := func(field int, mode lower.HoldMode) value {
		v := r.part(value{typ: t.Elem, at: at}, field)
		require(mode == lower.HoldValue || mode == lower.HoldPointee)
		if mode == lower.HoldPointee {
			return pointerTo(v)
		}
		return v
	}
	callee := lower.CalleeOf(t)
	return func(reached formula.Term, args []value) []value {
		switch {
		case callee.Partial:
			return held(0, lower.HoldValue).call(reached, append([]value{held(1, callee.Mode)}, args...))
		case callee.Method != nil:
			return r.callMethod(callee.Method, reached, args)
		}
		require(callee.Function != nil)
		captured := variables{}
		for i, capture := range callee.Captures {
			captured[capture.Var] = held(i, capture.Mode)
		}
		return r.invoke(callee.Function, captured, reached, args)
	}
}

// callMethod calls a method on its first argument, or on the field of that which has it.
func (r *reader) callMethod(m *source.Method, reached formula.Term, args []value) []value {
	require(!m.IsAbstract())
	receiver := r.follow(args[0], m.Path).dereferenced()
	if m.ByPointer() {
		receiver = pointerTo(receiver)
	}
	return r.invoke(must(m.On(receiver.typ, m.Pos())), nil, reached, append([]value{receiver}, args[1:]...))
}

// partCount returns how many fields or elements a compound has.
func partCount(t *shape.Type) int {
	switch t.Kind {
	case shape.Struct:
		return len(t.Fields)
	case shape.Complex:
		return 2
	}
	require(t.Kind == shape.Array)
	return t.Len
}

// layoutOf returns the type and the offset of a compound's part.
func layoutOf(t *shape.Type, i int) (*shape.Type, int) {
	if t.Kind == shape.Struct {
		return t.Fields[i].Type, t.Fields[i].Offset
	}
	return t.Elem, i * t.Elem.Size
}

// part returns a field or an element of a compound.
func (r *reader) part(v value, i int) value {
	r.step()
	require(isCompound(v.typ))
	if v.parts != nil {
		return v.parts[i]
	}
	t, offset := layoutOf(v.typ, i)
	return r.load(v.at.plus(integer(offset)), t)
}

// follow returns the field that a path of indices leads to.
func (r *reader) follow(v value, path []int) value {
	for _, i := range path {
		v = r.part(v.dereferenced(), i)
	}
	return v
}

// compound returns the value of type t whose parts are given by a function.
func (r *reader) compound(t *shape.Type, part func(i int) value) value {
	parts := make([]value, partCount(t))
	for i := range parts {
		r.step()
		parts[i] = part(i)
	}
	return value{typ: t, parts: parts}
}

func (r *reader) zero(t *shape.Type) value {
	if isScalar(t) {
		return value{typ: t, term: formula.Integer(scalarType(t), 0)}
	}
	return r.compound(t, func(i int) value {
		part, _ := layoutOf(t, i)
		return r.zero(part)
	})
}

// choose returns x if the condition holds, and otherwise y.
func (r *reader) choose(condition formula.Term, x, y value) value {
	switch {
	case condition == formula.True:
		return x
	case condition == formula.False:
		return y
	case isScalar(x.typ):
		return value{typ: x.typ, term: formula.Choose(condition, x.term, y.term)}
	}
	return r.compound(x.typ, func(i int) value { return r.choose(condition, r.part(x, i), r.part(y, i)) })
}

// checkedIndex returns an index as an int, and whether it is below a length, as it must be for a regular element.
func (r *reader) checkedIndex(index value, length, reached formula.Term) (_, inRange formula.Term) {
	i := formula.As(formula.Convert, formula.Int, index.number())
	inRange = formula.Binary(formula.Less, formula.As(formula.Bitcast, formula.Uint, i), formula.As(formula.Bitcast, formula.Uint, length))
	if t := index.term.Type(); t.Kind == shape.Uint && t.Size < 4 && length.IsConstant() && length.Node().Value >= 1<<t.Bits() {
		inRange = formula.True
	}
	r.expect(inRange, reached)
	return i, inRange
}

// element returns that of an array or a Span.
func (r *reader) element(v, index value, reached formula.Term) value {
	length := v.term
	if v.typ.Kind != shape.Span {
		require(v.typ.Kind == shape.Array && v.typ.Len > 0)
		length = integer(v.typ.Len)
	}
	i, inRange := r.checkedIndex(index, length, reached)
	if v.parts == nil {
		at := v.at.plus(formula.Binary(formula.Mul, i, integer(v.typ.Elem.Size)))
		at.valid = formula.Binary(formula.And, at.valid, inRange)
		return r.load(at, v.typ.Elem)
	}
	chosen := v.parts[0]
	for j, part := range v.parts {
		chosen = r.choose(formula.Binary(formula.Equal, i, integer(j)), part, chosen)
	}
	return chosen
}
