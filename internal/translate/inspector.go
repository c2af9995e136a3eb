package translate

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/warpvec/warpvec/internal/bind"
	"github.com/warpvec/warpvec/internal/translate/capture"
	"github.com/warpvec/warpvec/internal/translate/dataflow"
	"github.com/warpvec/warpvec/internal/translate/lower"
	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// Limits on what an operator holds. docs/operators.md states them.
const (
	maxStateSize = 20 << 10 // A kernel has just under 32 KiB of arguments in all.
	maxBases     = 256
)

// inspector walks the objects of a func value, guided by its source, to make its translation. It carries on after a
// refusal, because the CPU can still run the operator and needs to know its Spans.
type inspector struct {
	library *source.Library // Nil when there is only a value, and no source is to be read.
	bases   []pointer       // Nil in Vet, which has only source and no value to read.
	path    []edge          // The loads so far, which lead to this translation in the trie.
	spans   []foundSpan
	err     error     // The first refusal.
	pos     token.Pos // The latest function or capture met, for refusals that have no better position.

	metCaptures bool // Whether an inspector without a library has met a closure that it cannot see into.
}

// foundSpan is a Span that the operator holds. Whether it is only read may depend on the other funcs that the operator
// holds, so onlyRead is called after the walk.
type foundSpan struct {
	location
	onlyRead func() bool
}

// heldValue describes a value that an operator holds, or the operator itself.
type heldValue struct {
	typ   *shape.Type // Every func in it has its Callee set.
	moves []move      // They assemble a value of type typ from the func value's bytes.

	// onlyReads is used if the value is a func. It says which Spans among its arguments the func is known not to write.
	onlyReads dataflow.Summary
}

// translate calls read, which walks the operator, and compiles the result.
func (ins *inspector) translate(read func() heldValue) (tr *translation) {
	defer func() {
		// Source that has type-checked only in part can break the translator's assumptions. That must not fail a call
		// on the CPU, so it becomes a refusal, with every Span found so far taken to be written.
		if problem := recover(); problem != nil {
			ins.refuse("simplify it, and please report this", "the translator failed on this operator: %v", problem)
			tr = &translation{err: ins.err, library: ins.library}
			for _, span := range ins.spans {
				tr.spans = append(tr.spans, heldSpan{span.location, true})
			}
		}
	}()
	operator := read()
	if operator.typ.Size > maxStateSize {
		ins.refuse("keep large tables in a vector, and use a device.Span",
			"the operator holds %d bytes, where the limit is %d", operator.typ.Size, maxStateSize)
	}
	tr = &translation{operator: operator.typ, moves: operator.moves, err: ins.err, library: ins.library}
	if tr.err == nil {
		tr.functor, tr.err = lower.Compile(operator.typ, maxStateSize-operator.typ.Size, ins.pos)
	}
	mayWrite := tr.err != nil || tr.functor.Writes
	for _, span := range ins.spans {
		tr.spans = append(tr.spans, heldSpan{span.location, mayWrite && !span.onlyRead()})
	}
	return tr
}

// mayHoldSpans walks the operator without its source, and reports whether it holds a Span or a closure that might.
func (ins *inspector) mayHoldSpans(signature *shape.Type) bool {
	ins.function(0, signature)
	return ins.metCaptures || len(ins.spans) > 0
}

func (ins *inspector) fail(err error) {
	if ins.err == nil {
		ins.err = err
	}
}

func (ins *inspector) refuse(advice, format string, args ...any) {
	ins.fail(source.Refuse(ins.pos, advice, format, args...))
}

// follow makes a load, and returns the index of the new base. It refuses a nil pointer, which it describes by the noun
// what.
func (ins *inspector) follow(l load, what string) (base int, ok bool) {
	if ins.bases == nil {
		return 0, true
	}
	if len(ins.bases) >= maxBases {
		ins.refuse("hold fewer, or use a loop", "the operator holds too many operators and large values, or holds itself")
		return 0, false
	}
	address, word := l.run(ins.bases)
	ins.bases = append(ins.bases, address)
	ins.path = append(ins.path, edge{l, word})
	if word == 0 {
		ins.refuse("give it a value", "the operator holds a nil %s", what)
	}
	return len(ins.bases) - 1, word != 0
}

// function reads the func whose closure is the given base.
func (ins *inspector) function(base int, signature *shape.Type) heldValue {
	if ins.bases == nil {
		return unknown(lower.Opaque(signature))
	}
	code := *(*uintptr)(ins.bases[base])
	if offset, bound := bind.Offset(code); bound {
		return ins.bound(location{base, int(offset)}, signature)
	}
	if ins.library == nil {
		ins.metCaptures = ins.metCaptures || !isStatic(ins.bases[base]) && source.WrappedFunction(code) == ""
		return unknown(signature)
	}
	return ins.fromSource(base, source.SymbolAt(code), signature)
}

// fromSource reads a func that is declared or is a literal in the user's source, as opposed to one that ops.Bind made.
func (ins *inspector) fromSource(base int, symbol source.Symbol, signature *shape.Type) heldValue {
	origin, err := ins.library.Locate(symbol, signature)
	if err != nil {
		ins.fail(err)
		return unknown(signature)
	}
	fn := origin.Function
	if fn == nil { // It is a method expression, which holds nothing.
		ins.pos = origin.Method.Pos()
		return heldValue{lower.Method(signature, origin.Method), nil, neverKnown}
	}
	ins.pos = fn.Node.Pos()
	funcs := map[*types.Var]dataflow.Summary{}
	declared := heldValue{lower.Closure(signature, fn), nil, func(param int, path []int) bool {
		params := fn.Params()
		return dataflow.OnlyReads(fn, params[min(param, len(params)-1)], path, funcs)
	}}
	if origin.Receiver != nil { // It is a method value, whose closure holds the receiver after the code.
		if !ins.canReadClosures() {
			return unknown(signature)
		}
		return ins.partial(signature, location{base, shape.Word}, origin.Receiver, declared)
	}
	declared.typ, declared.moves = ins.captures(base, signature, fn, funcs)
	return declared
}

// neverKnown is the summary of a func that may write every Span that it is given.
func neverKnown(int, []int) bool { return false }

// unknown stands for a value that could not be read, or that has no bytes.
func unknown(t *shape.Type) heldValue { return heldValue{t, nil, neverKnown} }

// canReadClosures refuses the operator unless this Go compiler lays closures out as package capture expects.
func (ins *inspector) canReadClosures() bool {
	if !closuresAreAsExpected() {
		ins.refuse(capture.BindAdvice, "this Go compiler lays closures out in a way that is not known")
	}
	return closuresAreAsExpected()
}

// bound reads a func that ops.Bind made, given the location of the pointer to its bind.Record.
func (ins *inspector) bound(at location, signature *shape.Type) heldValue {
	record, ok := ins.follow(load{at, loadObject}, "record")
	if !ok {
		return unknown(signature)
	}
	recordType := (*bind.Header)(ins.bases[record]).Type
	f, _ := recordType.FieldByName("Func")
	value, _ := recordType.FieldByName("Value")
	rest := ins.value(location{record, int(f.Offset)}, shape.Of(f.Type), nil, nil)
	return ins.partial(signature, location{record, int(value.Offset)}, shape.Of(value.Type), rest)
}

// partial reads a value of type t, and returns the partial application of the func rest to it as the first argument.
func (ins *inspector) partial(signature *shape.Type, at location, t *shape.Type, rest heldValue) heldValue {
	first, mode := ins.variable(at, t, "the bound value or receiver", func(path []int) bool { return rest.onlyReads(0, path) })
	typ := lower.Partial(signature, first.typ, mode, rest.typ)
	return heldValue{typ, gather(typ.Elem, rest, first), func(param int, path []int) bool { return rest.onlyReads(param+1, path) }}
}

// captures reads the variables that a literal's closure holds, and returns the closure's type and moves. It adds the
// summaries of captured funcs to funcs.
func (ins *inspector) captures(
	base int, signature *shape.Type, fn *source.Function, funcs map[*types.Var]dataflow.Summary,
) (*shape.Type, []move) {
	variables, err := capture.Layout(fn)
	if err != nil {
		ins.fail(err)
	}
	if err != nil || len(variables) > 0 && !ins.canReadClosures() {
		return signature, nil
	}
	first := slices.IndexFunc(variables, func(v capture.Variable) bool { return v.MayBeShared })
	if first >= 0 && ins.bases != nil && !provesByValue(ins.bases[base], variables[first].Offset, variables[first].Type) {
		ins.fail(capture.Refuse(variables[first], capture.Shared))
		return signature, nil
	}
	var captures []lower.Capture
	var parts []heldValue
	for _, v := range variables {
		ins.pos = v.Use
		at := location{base, v.Offset}
		if v.ByAddress {
			if ins.bases != nil && !isAddress(*(*uintptr)(at.in(ins.bases))) {
				ins.fail(capture.Refuse(v, "is not where this Go compiler was expected to put it"))
				return signature, nil
			}
			target, ok := ins.follow(load{from: at}, "capture")
			if !ok {
				return signature, nil
			}
			at = location{target, 0}
		}
		part, mode := ins.variable(at, v.Type, "the captured variable "+v.Var.Name(),
			func(path []int) bool { return dataflow.OnlyReads(fn, v.Var, path, funcs) })
		funcs[v.Var] = part.onlyReads
		captures = append(captures, lower.Capture{Var: v.Var, Type: part.typ, Mode: mode})
		parts = append(parts, part)
	}
	ins.pos = fn.Node.Pos()
	typ := lower.Closure(signature, fn, captures...)
	return typ, gather(typ.Elem, parts...)
}

// variable reads a captured or bound value or, if that is a pointer, what it points to. The phrase what names the value
// in refusals. onlyReads reports whether the operator only reads the Span at a path in the value.
func (ins *inspector) variable(at location, t *shape.Type, what string, onlyReads func(path []int) bool) (heldValue, lower.HoldMode) {
	content, mode := lower.HeldType(t)
	if err := lower.CheckHeld(content, what, ins.pos); err != nil {
		ins.fail(err)
		if mode == lower.HoldPointee || t.Holds&shape.Unknown != 0 {
			return unknown(t), lower.HoldValue
		}
	}
	if mode == lower.HoldPointee || mode == lower.HoldTextPointee {
		base, ok := ins.follow(load{from: at}, "pointer")
		if !ok {
			return unknown(t), lower.HoldValue
		}
		at = location{base, 0}
	}
	if content.Kind == shape.String {
		return ins.text(at, content), mode
	}
	return ins.value(at, content, nil, onlyReads), mode
}

// text reads a string of type t.
func (ins *inspector) text(at location, t *shape.Type) heldValue {
	room := textRoom(0)
	if _, ok := ins.follow(load{at, loadText}, "string"); ok && ins.bases != nil {
		room = int(ins.path[len(ins.path)-1].word)
	}
	moves := []move{{from: at.plus(shape.Word), size: shape.Word}, {from: at, to: shape.Word, size: room, isText: true}}
	return heldValue{lower.HeldText(t, room), moves, neverKnown}
}

// funcField reads a func that is a field of a struct. A struct may have funcs that are nothing to do with the operator,
// so one that is nil or refused matters only if it is called.
func (ins *inspector) funcField(at location, t *shape.Type) heldValue {
	earlier, pos := ins.err, ins.pos
	ins.err = nil
	field := ins.value(at, t, nil, nil)
	switch {
	case ins.bases != nil && *(*pointer)(at.in(ins.bases)) == nil:
		field = unknown(lower.Absent(t))
	case ins.err != nil:
		field = unknown(lower.Refused(t, ins.err))
	}
	ins.err, ins.pos = earlier, pos
	return field
}

// value reads a value of type t, and notes the Spans and follows the funcs in it. path is the field indices that lead
// to it from its variable.
func (ins *inspector) value(at location, t *shape.Type, path []int, onlyReads func(path []int) bool) heldValue {
	whole := heldValue{t, []move{{from: at, size: t.Size}}, neverKnown}
	switch {
	case t.Size == 0:
		return unknown(t)
	case t.Holds&(shape.Funcs|shape.Spans) == 0: // Its bytes are copied as they are.
	case t.Kind == shape.Span:
		ins.spans = append(ins.spans, foundSpan{at, func() bool { return onlyReads(path) }})
	case t.Kind == shape.Func:
		if base, ok := ins.follow(load{at, loadObject}, "func"); ok {
			return ins.function(base, t)
		}
	case t.Kind == shape.Array:
		for i := range t.Len {
			ins.value(at.plus(i*t.Elem.Size), t.Elem, path, onlyReads)
		}
	case t.Kind == shape.Struct:
		fields := slices.Clone(t.Fields)
		parts := make([]heldValue, len(t.Fields))
		for i, field := range fields {
			if field.Type.Kind == shape.Func {
				parts[i] = ins.funcField(at.plus(field.Offset), field.Type)
			} else {
				parts[i] = ins.value(at.plus(field.Offset), field.Type, append(slices.Clip(path), i), onlyReads)
			}
			fields[i].Type = parts[i].typ
		}
		whole.typ = shape.StructOf(fields...).Named(t.Name)
		whole.moves = gather(whole.typ, parts...)
	}
	return whole
}

// gather returns the moves that assemble a struct of type t from its fields. It merges moves that are adjacent.
func gather(t *shape.Type, fields ...heldValue) []move {
	var moves []move
	for i, field := range fields {
		for _, m := range field.moves {
			m.to += t.Fields[i].Offset
			if last := len(moves) - 1; last >= 0 && moves[last].adjoins(m) {
				moves[last].size += m.size
			} else {
				moves = append(moves, m)
			}
		}
	}
	return moves
}
