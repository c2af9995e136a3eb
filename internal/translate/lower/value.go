package lower

import (
	"go/constant"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/pointsto"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// value is a C++ expression without side effects, of exactly the type typ, and what is known about it.
type value struct {
	code        string
	needsParens bool        // Whether code needs parentheses to be an operand.
	typ         *shape.Type // Nil for Go's nil.
	constant    constant.Value
	valueRange  *interval // The range of an integer, or nil if it may be any value of its type.

	// foldsWhenUnrolled says that it is computed from constants and the induction variables of short loops, without a
	// complement: see complement.go.
	foldsWhenUnrolled bool

	// For a float64, asFloat32 is a cheaper expression for its conversion to float32, or "" if there is none.
	asFloat32      string
	exactAsFloat32 bool // Whether that conversion is exact.

	immutable bool // Whether it is in storage that never changes.

	term *term // How it relates to the loops around it, or nil if that is not known.

	// uniform says that all threads are likely to have the same value: it lies in the kernel's parameter, points there, or
	// is computed from such values and loop counters. It only guides how tables are read: see index.
	uniform bool

	in     *pointsto.Set // For a place, the objects that it may be part of. Otherwise it is nil.
	lvalue string        // For a place, the C++ that names it, if code only computes its value.
	refs   pointsto.Refs // For any other value, what its references may refer to: see refsOf.

	capacity *int // For a slice or a string, the most elements that it or a slice of it can have, if that is known.
}

// mostElements returns v's capacity, or -1 if that is not known.
func (v value) mostElements() int {
	if v.capacity == nil {
		return -1
	}
	return *v.capacity
}

// withCapacity returns v with a capacity, which may be -1.
func (v value) withCapacity(most int) value {
	v.capacity = &most
	return v
}

// operand returns v's code, in parentheses if it needs them.
func (v value) operand() string {
	if v.needsParens {
		return "(" + v.code + ")"
	}
	return v.code
}

var likeDeclaration = regexp.MustCompile(`^(u?int|float)\d+\(\w+\(`)

// condition returns v's code for the condition of an if or a for. There C++ would parse uint32(f(int64(a), int64(a)))
// as a declaration of f, so code of that form gets parentheses.
func (v value) condition() string {
	if likeDeclaration.MatchString(v.code) {
		return "(" + v.code + ")"
	}
	return v.code
}

// infix returns x op y in C++, of type t.
func infix(t *shape.Type, x value, op token.Token, y value) value {
	return value{code: x.operand() + " " + op.String() + " " + y.operand(), needsParens: true, typ: t}
}

func prefix(op string, x value) value {
	return value{code: op + x.operand(), needsParens: true, typ: x.typ}
}

func joinCode(values []value) string {
	codes := make([]string, len(values))
	for i, v := range values {
		codes[i] = v.code
	}
	return strings.Join(codes, ", ")
}

func (v value) isUniform() bool { return v.uniform || v.isKnownOnceUnrolled() }

// leadsToTable reports whether v may be, hold or refer to an array in the kernel's parameter.
func (v value) leadsToTable() bool { return v.uniform && mayHoldArray(v.typ) }

func mayHoldArray(t *shape.Type) bool {
	switch t.Kind {
	case shape.Struct:
		return slices.ContainsFunc(t.Fields, func(field shape.Field) bool { return mayHoldArray(field.Type) })
	case shape.Func:
		return t.Callee != nil && mayHoldArray(t.Elem)
	}
	return t.Kind == shape.Array && t.Size > 0 || t.Kind == shape.Pointer || t.Kind == shape.Slice || t.Kind == shape.String
}

func (v value) isName() bool { return token.IsIdentifier(v.code) }

// zero returns the zero value of t.
func (f *function) zero(t *shape.Type, pos token.Pos) value {
	return value{code: f.typeName(t, pos) + "{}", typ: t}
}

func (f *function) zeros(types []*shape.Type, pos token.Pos) []value {
	var zeros []value
	for _, t := range types {
		zeros = append(zeros, f.zero(t.Complete(), pos))
	}
	return zeros
}

// snapshot returns v's present value in a form that is cheap to repeat and that nothing can change. If v is not in such
// a form already, it emits a temporary.
func (f *function) snapshot(v value, pos token.Pos) value {
	if v.typ == nil || v.constant != nil || v.typ.Size == 0 || v.immutable && v.isName() {
		return v
	}
	return f.define(f.names.Fresh("t"), v, pos)
}

// define emits a const variable of this name that is set to v, and returns it. An immutable aggregate is not copied.
func (f *function) define(name string, v value, pos token.Pos) value {
	defined := value{
		code: name, typ: v.typ, valueRange: v.valueRange, foldsWhenUnrolled: v.foldsWhenUnrolled, immutable: true,
		refs: f.refsOf(v), capacity: v.capacity, term: termOf(v).named(name, v.typ, len(f.loops)), uniform: v.isUniform(),
	}
	if v.immutable && v.typ.IsAggregate() {
		f.emit("const %s& %s = %s;", f.spell(v.typ, pos), name, v.code)
	} else {
		f.emit("const %s %s = %s;", f.typeName(v.typ, pos), name, v.code)
	}
	return defined
}

// stabilize returns v in a form that keeps its value between a check and the use that follows. A plain variable does,
// unless something might assign to it in between.
func (f *function) stabilize(v value, pos token.Pos) value {
	if v.isName() && !f.aliased && !f.inTupleTargets {
		return v
	}
	return f.snapshot(v, pos)
}

// evaluateInOrder stores the result of the call v now, if a later call could change its arguments.
func (f *function) evaluateInOrder(v value, pos token.Pos) value {
	if !f.aliased {
		return v
	}
	result := f.snapshot(v, pos)
	if v.asFloat32 != "" {
		result.asFloat32 = f.snapshot(value{code: v.asFloat32, typ: float32Type}, pos).code
		result.exactAsFloat32 = v.exactAsFloat32
	}
	return result
}

var (
	int32Type   = shape.Scalar(shape.Int, 4)
	float32Type = shape.Scalar(shape.Float, 4)
)
