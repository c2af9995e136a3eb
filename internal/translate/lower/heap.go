package lower

import (
	"fmt"
	"go/token"
	"go/types"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/pointsto"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// Limits on heaps. docs/operators.md states them.
const (
	spareHeap    = 2 << 10   // The bytes that a heap has for allocations whose size or number is not known.
	maxRepeated  = 16 << 10  // The most bytes that a heap sets aside for all the iterations of a loop.
	maxHeapTotal = 128 << 10 // The bytes in all the heaps that exist at one time.
)

// demand is how much of a heap some code needs.
type demand struct {
	bytes     int
	unbounded bool // Whether it may need any amount more.
}

// demandFor returns the demand of n values of type t. A negative n means that their number is not known.
func demandFor(t *shape.Type, n int) demand {
	if n < 0 || n > maxValueSize/t.Size {
		return demand{bytes: shape.AlignUp(t.Size, 8), unbounded: true}
	}
	return demand{bytes: shape.AlignUp(max(n*t.Size, 1), 8)}
}

// times returns the demand of n repetitions, where 0 stands for an unknown number.
func (d demand) times(n int) demand {
	if n == 0 || n > 1 && n*d.bytes > maxRepeated {
		return demand{d.bytes, true}
	}
	return demand{n * d.bytes, d.unbounded}
}

func (d demand) size() int {
	if d.unbounded {
		return d.bytes + spareHeap
	}
	return d.bytes
}

// frame is a block that can have a heap: the body of a function, or one iteration of a loop. The outermost frame of a
// function is its caller, which passes in the heap for whatever outlives the function.
type frame struct {
	outer *frame
	scope int // The depth of the block.
	runs  int // The most times that it runs for each time that outer does, or 0 if that is not known.
	heap  string
	need  demand
}

// declareHeap returns the C++ that declares the innermost frame's heap, if it needs one.
func (f *function) declareHeap(pos token.Pos) []string {
	size := f.frame.need.size()
	if size == 0 {
		return nil
	}
	f.ownHeaps += size
	if f.ownHeaps+f.calleeHeaps > maxHeapTotal {
		f.refuse(pos, "use arrays of a fixed size, or a loop instead of recursion",
			"the operator may allocate more than %d bytes", maxHeapTotal)
	}
	room := f.names.Fresh("room")
	return []string{
		fmt.Sprintf("uint64 %s[%d];", room, size/8),
		fmt.Sprintf("Heap %s{%s, %[2]s + %d};", f.frame.heap, room, size/8),
	}
}

// site identifies a variable or an allocation from one compilation of a function to the next.
type site struct {
	pos  token.Pos
	what string
}

// storage is where one compilation of a function has put an object.
type storage struct {
	site
	object *pointsto.Object
	scope  int // The depth of the block with which that memory ends.
}

// newObject returns an object for the points-to analysis, whose memory ends with the block of that depth.
func (f *function) newObject(s site, scope int) *pointsto.Object {
	object := f.graph.Local(f.scope)
	f.storage = append(f.storage, storage{s, object, scope})
	return object
}

// lifeOf returns the depth of the outermost block that needs what is allocated at a site, as far as is known yet.
func (f *function) lifeOf(s site) int {
	if life, ok := f.lives[s]; ok {
		return min(life, f.scope)
	}
	return f.scope
}

// heapFor sets room aside for a site in the innermost heap that lasts long enough. It returns the heap's name, and the
// object that stands for what is allocated.
func (f *function) heapFor(s site, need demand) (string, *pointsto.Object) {
	f.deps = append(f.deps, cxx.Header("heap"))
	need.unbounded = need.unbounded || len(f.labels) > 0 // A goto may repeat it.
	owner := f.frame
	for owner.scope > f.lifeOf(s) {
		need = need.times(owner.runs)
		owner = owner.outer
	}
	if owner.heap == "" {
		owner.heap = f.names.Fresh("heap")
	}
	owner.need = demand{owner.need.bytes + need.bytes, owner.need.unbounded || need.unbounded}
	return owner.heap, f.newObject(s, owner.scope)
}

var outOfMemory = fmt.Sprintf("out of memory: a GPU has %d bytes for allocations whose size or number is not constant", spareHeap)

// fromHeap emits a call of a function of the prelude that allocates a string or a slice, of type t, and returns that.
// The call's first argument is a heap, and its result is null if that is full.
func (f *function) fromHeap(name string, t *shape.Type, need demand, pos token.Pos, args ...value) value {
	heap, object := f.heapFor(site{pos, t.Key}, need)
	call := reference(fmt.Sprintf("%s(%s, %s)", name, heap, joinCode(args)), t, pointsto.Only(object))
	if t.Kind == shape.Slice && t.IsErased() {
		call.code = "erased(" + call.code + ")"
		f.deps = append(f.deps, cxx.Header("slice"))
	}
	result := f.snapshot(call, pos)
	f.panicIf("!"+result.code+".at", pos, outOfMemory)
	return result
}

// escapes reports whether the variable of type t that is declared at pos is known to outlive the current block.
func (f *function) escapes(t *shape.Type, pos token.Pos) bool {
	return f.lifeOf(site{pos, t.Decl.Short}) < f.scope
}

// onStack returns the place of a C++ variable of the current block, whose first value is first.
func (f *function) onStack(name string, first value, pos token.Pos) value {
	return f.placeIn(f.newObject(site{pos, first.typ.Decl.Short}, f.scope), name, first)
}

func (f *function) placeIn(object *pointsto.Object, name string, first value) value {
	place := value{code: name, typ: first.typ, in: pointsto.Only(object)}
	f.graph.Store(place.in, f.refsOf(first), first.typ.References)
	return place
}

// newVariable emits a variable with its first value, on a heap if it outlives the current block, and returns it.
func (f *function) newVariable(name string, first value, pos token.Pos) value {
	typeName := f.typeName(first.typ, pos)
	if !f.escapes(first.typ, pos) {
		f.emit("%s %s = %s;", typeName, name, first.code)
		return f.onStack(name, first, pos)
	}
	heap, object := f.heapFor(site{pos, typeName}, demandFor(first.typ, 1))
	pointer := f.names.Fresh("t")
	f.emit("%s* const %s = take<%[1]s>(%[3]s, 1);", typeName, pointer, heap)
	f.panicIf("!"+pointer, pos, outOfMemory)
	f.emit("%s& %s = *%s = %s;", typeName, name, pointer, first.code)
	return f.placeIn(object, name, first)
}

// allocate emits a new variable that has no name in Go, and returns it.
func (f *function) allocate(first value, pos token.Pos) value {
	if first.typ.Size == 0 {
		return first.part("", first.typ)
	}
	return f.newVariable(f.names.Fresh("t"), first, pos)
}

// confined is a loop variable whose address must not outlive one iteration, and an object that stands for the address.
type confined struct {
	*types.Var
	marker *pointsto.Object
	scope  int
}

// confine arranges to refuse the function if the address of v is still in use after the block of this depth.
func (f *function) confine(v *types.Var, scope int) {
	marker := f.graph.Local(scope)
	variable := f.vars[v]
	variable.in = pointsto.Union(variable.in, pointsto.Only(marker))
	f.vars[v] = variable
	f.confined = append(f.confined, confined{v, marker, scope})
}

// settle reports whether each object's memory lasts as long as the object is in use, and whether a large value is copied
// exactly where it must be. If not, it notes what to change, and the function must be compiled again. The graph must have
// been summarized.
func (f *function) settle() bool {
	for _, v := range f.confined {
		if v.marker.Life() < v.scope {
			f.refuse(v.Pos(), fmt.Sprintf("add the line %s := %[1]s at the top of the loop's body", v.Name()),
				"a pointer, slice or func may refer to the loop variable %s after its iteration", v.Name())
		}
	}
	f.copiesElements = f.copiesElements || f.loans.broken
	settled := !f.loans.broken
	for _, s := range f.storage {
		life := s.object.Life()
		if life < s.scope {
			settled = false
			if known, ok := f.lives[s.site]; !ok || life < known {
				f.lives[s.site] = life
			}
		}
	}
	return settled && f.settleCopies()
}
