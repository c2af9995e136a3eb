// Package global finds the values of the package variables that an operator uses. There are two kinds.
//
// A frozen variable has a constant initialiser, and its package's source shows that nothing ever changes it. Its value
// is worked out from that source.
//
// A live variable is any other whose address "warpvec generate" has supplied. It is read from the program's memory at
// each call of an algorithm. A small one is passed as an argument of the kernel. A large one, such as a table, is
// compiled into the kernel like a frozen one, where a GPU reads it several times faster, and a [Snapshot] tells when
// that copy has gone out of date.
package global

import (
	"go/token"
	"go/types"
	"unsafe"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// maxBytes is the most that an operator's package variables may take, with all that they refer to. docs/operators.md
// states it.
const maxBytes = 4 << 20

// Data is one object of read-only memory, in Go's layout.
type Data struct {
	Name  string // Tells it from other objects with the same contents. It is "" if its address cannot be observed.
	Bytes []byte
	Links map[int]Link // The words that are not in Bytes, by their offsets.

	writable bool // Whether Go code that refers to it could write to it.
}

// Link is a word whose bits are known only once the whole operator is compiled. One of its fields is set.
type Link struct {
	Target *Data            // The word is this object's address.
	Type   *shape.Type      // It is the tag of an interface that holds this type.
	Func   *source.Function // It is a func value.
}

// Value is where an operator finds a variable.
type Value struct {
	Data   *Data // If this is nil, the variable is among the Arguments.
	Offset int   // Its offset there.
}

// Argument is a live variable that is copied into the operator's state.
type Argument struct {
	Address      unsafe.Pointer
	Offset, Size int
}

// Reader reads the package variables of one operator.
type Reader struct {
	Arguments     []Argument
	ArgumentBytes int // The size of them all, which is a multiple of 8.
	Snapshot      Snapshot

	room   int // The most that ArgumentBytes may be.
	bytes  int // The size of all Data so far.
	values map[*types.Var]Value
	frozen map[*types.Var]*Data
	copies map[extent]*Data // The host's memory that has been copied. An entry is nil until its copy is finished.
}

// NewReader returns a reader for an operator whose state has room for so many more bytes.
func NewReader(room int) *Reader {
	return &Reader{room: room, values: map[*types.Var]Value{}, frozen: map[*types.Var]*Data{}, copies: map[extent]*Data{}}
}

// Read returns the value of a variable, or a refusal at use.
func (r *Reader) Read(v *source.Variable, use token.Pos) (Value, error) {
	if known, ok := r.values[v.Object]; ok {
		return known, nil
	}
	value, problem := r.read(v)
	if problem != nil {
		return Value{}, source.Refuse(use, problem.advice, "the package variable %s, declared at %s, %s",
			v.FullName(), source.Line(v.Pos()), problem.cause)
	}
	r.values[v.Object] = value
	return value, nil
}

// problem says why a variable cannot be read. The cause continues a sentence whose subject is the variable.
type problem struct{ cause, advice string }

const copyAdvice = "copy the values that the operator needs to local variables before it, and capture those"

func (r *Reader) read(v *source.Variable) (Value, *problem) {
	t := v.Shape(v.Object.Type())
	switch {
	case t.Problem != "":
		return Value{}, &problem{"is or holds " + t.Problem, copyAdvice}
	case t.Holds&shape.Spans != 0:
		return Value{}, &problem{"is or holds a Span", copyAdvice}
	}
	data, why := r.freeze(v)
	if why == "" {
		return Value{Data: data}, nil
	}
	address, supplied := v.Address()
	switch {
	case supplied:
		return r.readLive(v, t, address)
	case v.Types[v.Value].Value != nil:
		return Value{}, &problem{why, v.AddressAdvice("make it a constant if it never changes; or " + copyAdvice)}
	}
	return Value{}, &problem{why, v.AddressAdvice(copyAdvice)}
}

// allocate returns a new object, or nil if the operator would then have too much data.
func (r *Reader) allocate(name string, size int) *Data {
	if size > maxBytes-r.bytes {
		return nil
	}
	r.bytes += size
	return &Data{Name: name, Bytes: make([]byte, size), Links: map[int]Link{}}
}

// Text returns the object that holds the bytes of a string.
func Text(s string) *Data { return &Data{Bytes: []byte(s)} }

// place is a position in an object.
type place struct {
	*Data
	offset int
}

func (p place) plus(offset int) place { return place{p.Data, p.offset + offset} }

func (p place) setWord(word int) { put(p, uint64(word), shape.Word) }

func (p place) setString(s string) {
	if s != "" {
		p.Links[p.offset] = Link{Target: Text(s)}
		p.plus(shape.Word).setWord(len(s))
	}
}

func (p place) setSlice(elements *Data, length, capacity int) {
	p.Links[p.offset] = Link{Target: elements}
	p.plus(shape.Word).setWord(length)
	p.plus(2 * shape.Word).setWord(capacity)
}

// setInterface makes p an interface that holds a value of type t, given an object that is that value.
func (p place) setInterface(t *shape.Type, value *Data) {
	p.Links[p.offset] = Link{Type: t}
	if t.FitsInterface() {
		p.plus(shape.Word).setCopy(value)
	} else {
		p.Links[p.offset+shape.Word] = Link{Target: value}
	}
}

func (p place) setCopy(from *Data) {
	copy(p.Bytes[p.offset:], from.Bytes)
	for offset, link := range from.Links {
		p.Links[p.offset+offset] = link
	}
}

// put writes an integer of a size in bytes. GPUs are little-endian.
func put(p place, bits uint64, size int) {
	for i := range size {
		p.Bytes[p.offset+i] = byte(bits >> (8 * i))
	}
}
