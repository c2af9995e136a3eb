package global

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/warpvec/warpvec/internal/translate/shape"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// smallVariable is the size in bytes up to which a live variable without references is always an argument.
const smallVariable = 64

// changing has the addresses of the objects that have changed since a kernel was compiled with them. Those that can be
// are arguments from then on, since they will probably change again.
var changing sync.Map

var tooLarge = &problem{fmt.Sprintf("takes the operator's package variables past %d bytes", maxBytes),
	"keep large tables in a vector, and use a device.Span"}

// extent is a piece of the host's memory.
type extent struct {
	at   unsafe.Pointer
	size int
}

func (e extent) bytes() []byte { return unsafe.Slice((*byte)(e.at), e.size) }

// Snapshot is the host's memory that a kernel has a copy of, with the bytes that it had then.
type Snapshot []segment

type segment struct {
	extent
	was []byte
}

// IsCurrent reports whether the memory still has those bytes. It is safe for concurrent use.
func (s Snapshot) IsCurrent() bool {
	for _, segment := range s {
		if !bytes.Equal(segment.bytes(), segment.was) {
			changing.Store(segment.at, true)
			return false
		}
	}
	return true
}

func (r *Reader) readLive(v *source.Variable, t *shape.Type, address unsafe.Pointer) (Value, *problem) {
	if address == nil { // The program is only being checked.
		return Value{Data: r.allocate(v.Symbol(), 0)}, nil
	}
	_, changes := changing.Load(address)
	if t.Holds == 0 && (t.Size <= smallVariable || changes) && t.Size <= r.room-r.ArgumentBytes {
		argument := Argument{address, r.ArgumentBytes, t.Size}
		r.Arguments = append(r.Arguments, argument)
		r.ArgumentBytes += shape.AlignUp(t.Size, 8)
		return Value{Offset: argument.Offset}, nil
	}
	c := copier{Reader: r, variable: v}
	data := c.object(address, t, 1)
	return Value{Data: data}, c.problem
}

// HasAliases reports whether two of the copies that have been made overlap in the host's memory. Pointers that are
// equal there might then differ on a GPU.
func (r *Reader) HasAliases() bool {
	var extents []extent
	for _, segment := range r.Snapshot {
		extents = append(extents, segment.extent)
	}
	for _, argument := range r.Arguments {
		extents = append(extents, extent{argument.Address, argument.Size})
	}
	slices.SortFunc(extents, func(a, b extent) int { return cmp.Compare(uintptr(a.at), uintptr(b.at)) })
	for i := 1; i < len(extents); i++ {
		if uintptr(extents[i].at)-uintptr(extents[i-1].at) < uintptr(extents[i-1].size) {
			return true
		}
	}
	return false
}

// copier copies one live variable, and all that it refers to.
type copier struct {
	*Reader
	variable *source.Variable
	problem  *problem
}

func (c *copier) fail(what string) {
	c.problem = cmp.Or(c.problem, &problem{"holds " + what, copyAdvice})
}

// object returns a copy of the n values of type t at an address.
func (c *copier) object(address unsafe.Pointer, t *shape.Type, n int) *Data {
	whole := extent{address, n * t.Size}
	data, seen := c.copies[whole]
	switch {
	case data != nil:
		return data
	case seen:
		c.fail("a cycle of pointers")
	case t.Holds&shape.Unknown != 0:
		c.fail(t.Problem)
	}
	data = c.allocate(fmt.Sprint(c.variable.Symbol(), "#", len(c.copies)), whole.size)
	if data == nil {
		c.problem = cmp.Or(c.problem, tooLarge)
	}
	if c.problem != nil {
		return nil
	}
	c.copies[whole] = nil
	c.Snapshot = append(c.Snapshot, segment{whole, bytes.Clone(whole.bytes())})
	c.set(place{data, 0}, address, shape.ArrayOf(n, t))
	c.copies[whole] = data
	return data
}

// set copies the value of type t at an address to p.
func (c *copier) set(p place, address unsafe.Pointer, t *shape.Type) {
	switch {
	case c.problem != nil || t.Kind == shape.Other:
	case t.Holds == 0:
		copy(p.Bytes[p.offset:], extent{address, t.Size}.bytes())
	case t.Kind == shape.Array:
		for i := range t.Len {
			c.set(p.plus(i*t.Elem.Size), unsafe.Add(address, i*t.Elem.Size), t.Elem)
		}
	case t.Kind == shape.Struct:
		for _, field := range t.Fields {
			c.set(p.plus(field.Offset), unsafe.Add(address, field.Offset), field.Type)
		}
	case t.Kind == shape.Span:
		c.fail("a Span")
	case *(*unsafe.Pointer)(address) != nil:
		c.setReference(p, address, t)
	}
}

// setReference is set for a reference that is not nil.
func (c *copier) setReference(p place, address unsafe.Pointer, t *shape.Type) {
	target := *(*unsafe.Pointer)(address)
	switch t.Kind {
	case shape.String:
		text := *(*string)(address)
		if c.allocate("", len(text)) == nil {
			c.problem = tooLarge
			return
		}
		p.setString(text)
	case shape.Pointer:
		p.Links[p.offset] = Link{Target: c.object(target, t.Target(), 1)}
	case shape.Slice:
		header := *(*[]struct{})(address)
		p.setSlice(c.object(target, t.Target(), cap(header)), len(header), cap(header))
	case shape.Interface:
		c.setInterface(p, address, t)
	case shape.Func:
		origin, err := c.variable.Program.Locate(source.SymbolAt(*(*uintptr)(target)), t)
		if err != nil || origin.Method != nil || len(origin.Function.FreeVariables()) > 0 {
			c.fail("a func that captures variables, or whose source is not known")
			return
		}
		p.Links[p.offset] = Link{Func: origin.Function}
	}
}

func (c *copier) setInterface(p place, address unsafe.Pointer, t *shape.Type) {
	var held any
	if t.Methods != nil && len(t.Methods()) == 0 {
		held = *(*any)(address)
	} else {
		held = *(*error)(address) // All interfaces that have methods find their dynamic type in the same way.
	}
	dynamic := shape.Of(reflect.TypeOf(held))
	if slices.Contains([]string{"*errors.errorString", "*fmt.wrapError"}, dynamic.ID) {
		c.fail("an error, which an operator could not tell from others") // A frozen variable may be the same error.
	}
	value := reflect.New(reflect.TypeOf(held))
	value.Elem().Set(reflect.ValueOf(held))
	if data := c.object(value.UnsafePointer(), dynamic, 1); data != nil {
		p.setInterface(dynamic, data)
	}
}
