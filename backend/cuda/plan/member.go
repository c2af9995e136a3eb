package plan

import (
	"encoding/binary"
	"math"

	"github.com/warpvec/warpvec/internal/translate"
)

// member records what a launch wrote into its parameter, under the name that C++ gives it. Source turns each into a
// static assertion. Names are constants and are joined only there, so recording them allocates nothing.
type member struct {
	name         string // Within the parent. It may itself be a path, such as "shares.n".
	parent       int32  // An index into Launch.members, or topLevel.
	subscript    int32  // Which element of the array `name` this is, or noSubscript.
	offset, size int32
	kind         memberKind
}

const (
	topLevel    = -1 // The parent of the kernel's own members.
	noSubscript = -1
)

// memberKind says what is known of a member's C++ type.
type memberKind uint8

const (
	scopeMember   memberKind = iota // A struct whose members are recorded one by one.
	bytesMember                     // Any type.
	objectMember                    // A class.
	pointerMember                   // Any pointer.
	indexMember                     // Index, which is signed.
	wordMember                      // Address, which is unsigned.
	doubleMember
)

// record notes a member that starts at the parameter's present end.
func (l *Launch) record(name string, subscript, size int, kind memberKind) {
	// Every call comes through here, and filling the member in place is faster than appending a finished one.
	l.members = append(l.members, member{})
	m := &l.members[len(l.members)-1]
	m.name = name
	m.parent = l.scope
	m.subscript = int32(subscript)
	m.offset = int32(len(l.Parameter))
	m.size = int32(size)
	m.kind = kind
}

// enter starts a member that is a struct. Until leave, members are named within it.
func (l *Launch) enter(name string) { l.enterAt(name, noSubscript) }

// enterAt is enter for element i of an array.
func (l *Launch) enterAt(name string, i int) {
	l.record(name, i, 0, scopeMember)
	l.scope = int32(len(l.members) - 1)
}

func (l *Launch) leave() { l.scope = l.members[l.scope].parent }

// begin starts a member whose type is an instance of a template, and is also the next template argument of the
// enclosing type. The caller gives its template arguments and members, and then calls end.
func (l *Launch) begin(name string, template token) {
	l.open(template)
	l.enter(name)
}

func (l *Launch) end() {
	l.leave()
	l.close()
}

func (l *Launch) scalar(name string, subscript int, kind memberKind, bits uint64) {
	l.record(name, subscript, 8, kind)
	l.Parameter = binary.LittleEndian.AppendUint64(l.Parameter, bits)
}

// index adds a member of type Index: an index, a length or a count.
func (l *Launch) index(name string, value int) {
	l.scalar(name, noSubscript, indexMember, uint64(value))
}

// word adds a member that is an unsigned 64-bit integer.
func (l *Launch) word(name string, value uint64) { l.scalar(name, noSubscript, wordMember, value) }

func (l *Launch) double(name string, value float64) {
	l.scalar(name, noSubscript, doubleMember, math.Float64bits(value))
}

func (l *Launch) pointer(name string, address uint64) { l.pointerAt(name, noSubscript, address) }

// pointerAt adds element i of an array of pointers.
func (l *Launch) pointerAt(name string, i int, address uint64) {
	l.scalar(name, i, pointerMember, address)
}

// faults adds the member `faults`, which points to the call's fault slot.
func (l *Launch) faults() { l.pointer("faults", l.plan.faults) }

// bytes adds a member of the given size that starts with data. Zeros fill the rest, and pad it to a multiple of 8.
func (l *Launch) bytes(name string, data []byte, size int) {
	l.record(name, noSubscript, size, bytesMember)
	l.Parameter = append(l.Parameter, data...)
	l.Parameter = append(l.Parameter, make([]byte, roundUp(size, 8)-len(data))...)
}

// placeholder adds a member of a template that has no arguments and nothing to hold.
func (l *Launch) placeholder(name string, template token) {
	l.begin(name, template)
	l.index("unused", 0)
	l.end()
}

var outlinedTemplate = template("Outlined")

// operator adds f's type as a template argument, and the values that f holds as a member.
func (l *Launch) operator(name string, f any) translate.Operator {
	op, parameter, err := translate.Translate(f, l.Parameter)
	if err != nil {
		l.plan.fail(err)
		return op
	}
	if op.Instructions > l.maxInlined {
		l.open(outlinedTemplate)
		l.declared(op.Decl)
		l.constants(oneIf(op.CanFault))
		l.close()
	} else {
		l.declared(op.Decl)
		l.inlined += op.Instructions
	}
	l.spans += op.Spans
	l.record(name, noSubscript, len(parameter)-len(l.Parameter), objectMember)
	l.Parameter = parameter
	l.operators = append(l.operators, op.Decl)
	if op.CanFault {
		l.plan.canFault = true
	}
	return op
}
