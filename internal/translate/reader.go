package translate

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/bind"
	"github.com/warpvec/warpvec/internal/translate/capture"
	"github.com/warpvec/warpvec/internal/translate/lower"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// Limits on what an operator holds. docs/operators.md states them.
const (
	maxStateSize = 20 << 10 // A kernel has just under 32 KiB of arguments in all.
	maxBases     = 256
)

// reader explores a func value to make its plan. After a refusal it carries on, to find the Spans.
type reader struct {
	library *source.Library // Nil when there is only a value, and no source is to be read.
	bases   []pointer       // Nil when there is only source, and no value to read.
	path    []turn
	spans   []foundSpan
	err     error
	pos     token.Pos // Of the latest function met, for refusals that have no better position.

	metCaptures bool // Whether a reader without a library has met a closure that it cannot see into.
}

// foundSpan is a Span in the operator. Whether it is only read is known once all the operator's funcs have been read.
type foundSpan struct {
	location
	onlyRead func() bool
}

// held is a value inside a func value, or that value itself.
type held struct {
	typ   *shape.Type // With the callee of each func in it.
	moves []move      // They make a value of that type.

	// onlyReads is for a func. It reports whether that is known not to write the Span at a path in a parameter.
	onlyReads capture.Reader
}

// plan returns the plan for the operator that read returns.
func (r *reader) plan(read func() held) (p *plan) {
	defer func() {
		// Source that resolved only in part can break what the translator takes for granted. The CPU must not suffer.
		if problem := recover(); problem != nil {
			r.refuse("simplify it, and please report this", "the translator failed on this operator: %v", problem)
			p = &plan{err: r.err, library: r.library}
			for _, span := range r.spans {
				p.spans = append(p.spans, heldSpan{span.location, true})
			}
		}
	}()
	operator := read()
	if operator.typ.Size > maxStateSize {
		r.refuse("keep large tables in a vector, and use a device.Span",
			"the operator holds %d bytes, where the limit is %d", operator.typ.Size, maxStateSize)
	}
	p = &plan{moves: operator.moves, err: r.err, library: r.library}
	if p.err == nil {
		p.functor, p.err = lower.Compile(operator.typ, r.pos)
	}
	mayWrite := p.err != nil || p.functor.Writes
	for _, span := range r.spans {
		p.spans = append(p.spans, heldSpan{span.location, mayWrite && !span.onlyRead()})
	}
	return p
}

// mayHoldSpans reads the operator without its source, and reports whether it holds a Span or a closure that might.
func (r *reader) mayHoldSpans(signature *shape.Type) bool {
	r.function(0, signature)
	return r.metCaptures || len(r.spans) > 0
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) refuse(advice, format string, args ...any) {
	r.fail(source.Refuse(r.pos, advice, format, args...))
}

// load makes the pointer at a location the next base.
func (r *reader) load(s step, what string) (base int, ok bool) {
	if r.bases == nil {
		return 0, true
	}
	if len(r.bases) >= maxBases {
		r.refuse("hold fewer, or use a loop", "the operator holds too many operators and large values, or holds itself")
		return 0, false
	}
	address, word := s.take(r.bases)
	r.bases, r.path = append(r.bases, address), append(r.path, turn{s, word})
	if address == nil {
		r.refuse("give it a value", "the operator holds a nil %s", what)
	}
	return len(r.bases) - 1, address != nil
}

// function reads the closure that is this base.
func (r *reader) function(base int, signature *shape.Type) held {
	if r.bases == nil {
		return unknown(lower.Opaque(signature))
	}
	code := *(*uintptr)(r.bases[base])
	if offset, bound := bind.Offset(code); bound {
		return r.bound(location{base, int(offset)}, signature)
	}
	if r.library == nil {
		r.metCaptures = r.metCaptures || !isStatic(r.bases[base]) && !source.WrapsFunction(code)
		return unknown(signature)
	}
	return r.written(base, source.SymbolAt(code), signature)
}

// written reads a closure that was written in Go source, rather than made by ops.Bind.
func (r *reader) written(base int, symbol source.Symbol, signature *shape.Type) held {
	origin, err := r.library.Locate(symbol, signature)
	if err != nil {
		r.fail(err)
		return unknown(signature)
	}
	fn := origin.Function
	if fn == nil {
		r.pos = origin.Method.Pos()
		return held{lower.Method(signature, origin.Method), nil, neverKnown}
	}
	r.pos = fn.Node.Pos()
	funcs := map[*types.Var]capture.Reader{}
	declared := held{lower.Closure(signature, fn), nil, func(param int, path []int) bool {
		params := fn.Params()
		return capture.OnlyReads(fn, params[min(param, len(params)-1)], path, funcs)
	}}
	if origin.Receiver != nil {
		if !r.canReadClosures() {
			return unknown(signature)
		}
		return r.partial(signature, location{base, shape.Word}, origin.Receiver, declared)
	}
	declared.typ, declared.moves = r.captures(base, signature, fn, funcs)
	return declared
}

func neverKnown(int, []int) bool { return false }

// unknown stands for a value of which nothing is read.
func unknown(t *shape.Type) held { return held{t, nil, neverKnown} }

func (r *reader) canReadClosures() bool {
	if !closuresAreAsExpected() {
		r.refuse(capture.BindAdvice, "this Go compiler lays closures out in a way that is not known")
	}
	return closuresAreAsExpected()
}

func (r *reader) bound(at location, signature *shape.Type) held {
	record, ok := r.load(step{at, true}, "record")
	if !ok {
		return unknown(signature)
	}
	recordType := (*bind.Header)(r.bases[record]).Type
	f, _ := recordType.FieldByName("Func")
	value, _ := recordType.FieldByName("Value")
	rest := r.value(location{record, int(f.Offset)}, shape.Of(f.Type), nil, nil)
	return r.partial(signature, location{record, int(value.Offset)}, shape.Of(value.Type), rest)
}

// partial reads the first argument of rest, and returns the two together.
func (r *reader) partial(signature *shape.Type, at location, t *shape.Type, rest held) held {
	first, holding := r.variable(at, t, "the bound value or receiver", func(path []int) bool { return rest.onlyReads(0, path) })
	typ := lower.Partial(signature, first.typ, holding, rest.typ)
	return held{typ, gather(typ.Elem, rest, first), func(param int, path []int) bool { return rest.onlyReads(param+1, path) }}
}

// captures reads what a closure holds, and adds the funcs among that to funcs.
func (r *reader) captures(
	base int, signature *shape.Type, fn *source.Function, funcs map[*types.Var]capture.Reader,
) (*shape.Type, []move) {
	slots, err := capture.Layout(fn)
	if err != nil {
		r.fail(err)
	}
	if err != nil || len(slots) > 0 && !r.canReadClosures() {
		return signature, nil
	}
	first := slices.IndexFunc(slots, func(slot capture.Slot) bool { return slot.MayBeShared })
	if first >= 0 && r.bases != nil && !provesByValue(r.bases[base], slots[first].Offset, slots[first].Type) {
		r.fail(capture.RefuseShared(slots[first]))
		return signature, nil
	}
	var captures []lower.Capture
	var parts []held
	for _, slot := range slots {
		r.pos = slot.Use
		at := location{base, slot.Offset}
		if slot.ByAddress {
			target, ok := r.load(step{from: at}, "capture")
			if !ok {
				return signature, nil
			}
			at = location{target, 0}
		}
		part, holding := r.variable(at, slot.Type, "the captured variable "+slot.Var.Name(),
			func(path []int) bool { return capture.OnlyReads(fn, slot.Var, path, funcs) })
		funcs[slot.Var] = part.onlyReads
		captures, parts = append(captures, lower.Capture{Var: slot.Var, Type: part.typ, Holding: holding}), append(parts, part)
	}
	r.pos = fn.Node.Pos()
	typ := lower.Closure(signature, fn, captures...)
	return typ, gather(typ.Elem, parts...)
}

// variable reads a captured or bound value. Of a pointer, it reads the target.
func (r *reader) variable(at location, t *shape.Type, what string, onlyReads func(path []int) bool) (held, lower.Holding) {
	content, holding := lower.Holdable(t)
	if err := lower.CheckHeld(content, what, r.pos); err != nil {
		if r.fail(err); holding == lower.ItsTarget || t.Holds&shape.Unknown != 0 {
			return unknown(t), lower.Itself
		}
	}
	if holding == lower.ItsTarget {
		base, ok := r.load(step{from: at}, "pointer")
		if !ok {
			return unknown(t), lower.Itself
		}
		at = location{base, 0}
	}
	return r.value(at, content, nil, onlyReads), holding
}

// value reads a value of type t, which lies at a path of field indices in some variable.
func (r *reader) value(at location, t *shape.Type, path []int, onlyReads func(path []int) bool) held {
	whole := held{t, []move{{at, 0, t.Size}}, neverKnown}
	switch {
	case t.Size == 0:
		return unknown(t)
	case t.Holds&(shape.Funcs|shape.Spans) == 0:
	case t.Kind == shape.Span:
		r.spans = append(r.spans, foundSpan{at, func() bool { return onlyReads(path) }})
	case t.Kind == shape.Func:
		if base, ok := r.load(step{at, true}, "func"); ok {
			return r.function(base, t)
		}
	case t.Kind == shape.Array:
		for i := range t.Len {
			r.value(at.plus(i*t.Elem.Size), t.Elem, path, onlyReads)
		}
	case t.Kind == shape.Struct:
		fields, parts := slices.Clone(t.Fields), make([]held, len(t.Fields))
		for i, field := range fields {
			parts[i] = r.value(at.plus(field.Offset), field.Type, append(slices.Clip(path), i), onlyReads)
			fields[i].Type = parts[i].typ
		}
		whole.typ = shape.StructOf(fields...).Named(t.Name)
		whole.moves = gather(whole.typ, parts...)
	}
	return whole
}

// gather returns the moves that make a struct of type t from its fields.
func gather(t *shape.Type, fields ...held) []move {
	var moves []move
	for i, field := range fields {
		for _, m := range field.moves {
			m.to += t.Fields[i].Offset
			if last := len(moves) - 1; last >= 0 && moves[last].from.plus(moves[last].size) == m.from && moves[last].to+moves[last].size == m.to {
				moves[last].size += m.size
			} else {
				moves = append(moves, m)
			}
		}
	}
	return moves
}
