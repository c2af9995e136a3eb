// Package pointsto works out which memory each reference in a function may refer to. From that, package lower learns
// which variables must outlive their block, and whether an operator writes to memory that it may only read.
//
// It is Andersen's analysis: flow-insensitive, with a set of abstract objects for each reference, and constraints
// between the sets. They are solved as they are added. An object does not tell its fields apart, but it keeps
// references of different types apart. Each function has a [Graph] of its own, and a call applies the callee's
// [Summary], so that two calls of one function do not mix their arguments.
package pointsto

import (
	"go/token"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/cxx"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// Key is the type of a reference.
type Key = *cxx.Decl

// Refs says what the references in one value may refer to, by their type. A missing set is empty.
type Refs map[Key]*Set

// Region is memory that the operator has not allocated, and must not write.
type Region struct {
	What     string  // A phrase that names it.
	Host     bool    // Whether it is in the host's memory, so that a GPU cannot read it either.
	RefersTo *Region // Where the references in it lead, or nil if that is accounted for in another way.
}

// Access is a place where memory is read or written.
type Access struct {
	Write bool
	Pos   token.Pos
	Calls []source.Call // The calls that lead there from the graph's function.
}

// Object is an abstract piece of memory. It is a local one, a Region, or external: one that belongs to a caller.
type Object struct {
	contents map[Key]*Set
	keys     []Key // Those of contents, in order, so that the analysis is deterministic.

	region *Region

	distance int             // For an external object, how many references lead from a parameter to it.
	children map[Key]*Object // For an external object, what it referred to when the function was called.
	moved    map[Key]bool    // For an external object, the children that are also stored in it, perhaps from another part.
	accesses []Access        // For an external object, the first read and the first write.

	written bool // Whether anything is stored in it after its first value.

	life int // The depth of the outermost block in which it may be used. That of the callers is 0.
}

// Life returns the depth of the outermost block in which a local object may be used, or 0 if it outlives its
// function. It is valid after [Graph.Summarize].
func (o *Object) Life() int { return o.life }

// Set is a set of objects that can grow. A nil Set is empty for good.
type Set struct {
	objects  []*Object
	has      map[*Object]bool
	watchers []func(*Object)
}

// Only returns a set that has one object.
func Only(o *Object) *Set {
	s := &Set{}
	s.add(o)
	return s
}

// Union returns a set that has the objects of all these, now and as they grow.
func Union(sets ...*Set) *Set {
	union := &Set{}
	for _, s := range sets {
		s.each(union.add)
	}
	return union
}

// Merge returns the union of these, key by key.
func Merge(all ...Refs) Refs {
	var merged Refs
	for _, refs := range all {
		for key, s := range refs {
			if merged == nil {
				merged = Refs{}
			}
			merged[key] = Union(merged[key], s)
		}
	}
	return merged
}

// IsWritten reports whether a write to any of the objects has been recorded.
func (s *Set) IsWritten() bool {
	return slices.ContainsFunc(s.objects, func(o *Object) bool { return o.written })
}

// HasLocal reports whether any of the objects is memory that the operator has allocated. The set may be nil.
func (s *Set) HasLocal() bool {
	return s != nil && slices.ContainsFunc(s.objects, func(o *Object) bool { return o.region == nil })
}

func (s *Set) add(o *Object) {
	if s.has[o] {
		return
	}
	if s.has == nil {
		s.has = map[*Object]bool{}
	}
	s.has[o] = true
	s.objects = append(s.objects, o)
	for _, watch := range s.watchers {
		watch(o)
	}
}

// each calls visit for each object in s, and later for each one that is added.
func (s *Set) each(visit func(*Object)) {
	if s == nil {
		return
	}
	s.watchers = append(s.watchers, visit)
	for _, o := range s.objects {
		visit(o)
	}
}

// maxDistance is how far from a parameter external objects are told apart. The last one stands for all beyond it.
const maxDistance = 4

// Graph is the analysis of one function.
type Graph struct {
	forbid  func(*Region, Access)
	objects []*Object
	regions map[*Region]*Object
	params  []*Object // One for each parameter. It is not memory, but its children are what the parameter refers to.
	results *Object   // Likewise not memory: its contents are what the results refer to.
}

// NewGraph returns an empty graph. It calls forbid as soon as it finds an access that a region does not allow.
func NewGraph(forbid func(*Region, Access)) *Graph {
	g := &Graph{forbid: forbid, regions: map[*Region]*Object{}}
	g.results = g.Local(0)
	return g
}

// Local returns a new object that is allocated in a block of this depth.
func (g *Graph) Local(depth int) *Object {
	o := &Object{life: depth}
	g.objects = append(g.objects, o)
	return o
}

func (g *Graph) external(distance int) *Object {
	o := g.Local(0)
	o.distance = distance
	o.children = map[Key]*Object{}
	o.moved = map[Key]bool{}
	return o
}

// In returns the set that stands for a region.
func (g *Graph) In(region *Region) *Set { return Only(g.objectFor(region)) }

func (g *Graph) objectFor(region *Region) *Object {
	if g.regions[region] == nil {
		g.regions[region] = &Object{region: region}
	}
	return g.regions[region]
}

// Param adds the function's next parameter, which has references of these types, and returns what they refer to.
func (g *Graph) Param(keys []Key) Refs {
	param := g.external(0)
	g.params = append(g.params, param)
	return g.Load(Only(param), keys)
}

// Return records that a result of the function has these references.
func (g *Graph) Return(refs Refs, keys []Key) { g.Store(Only(g.results), refs, keys) }

// contentsOf returns what the references of one type in o may refer to.
func (g *Graph) contentsOf(o *Object, key Key) *Set {
	if s := o.contents[key]; s != nil {
		return s
	}
	s := &Set{}
	if o.contents == nil {
		o.contents = map[Key]*Set{}
	}
	o.contents[key] = s
	o.keys = append(o.keys, key)
	switch {
	case o.region != nil && o.region.RefersTo != nil:
		s.add(g.objectFor(o.region.RefersTo))
	case o.children != nil:
		o.children[key] = o
		if o.distance < maxDistance {
			o.children[key] = g.external(o.distance + 1)
		}
		s.add(o.children[key])
	}
	return s
}

// Load returns what a value refers to that lies in one of these objects, and has references of these types.
func (g *Graph) Load(in *Set, keys []Key) Refs {
	if len(keys) == 0 {
		return nil
	}
	refs := Refs{}
	for _, key := range keys {
		refs[key] = &Set{}
		g.loadInto(refs[key], in, key)
	}
	return refs
}

func (g *Graph) loadInto(loaded, in *Set, key Key) {
	in.each(func(o *Object) { g.contentsOf(o, key).each(loaded.add) })
}

// Store records that a value with references of these types is put in one of these objects.
func (g *Graph) Store(in *Set, refs Refs, keys []Key) {
	for _, key := range keys {
		in.each(func(o *Object) {
			if o.region != nil {
				return
			}
			contents := g.contentsOf(o, key)
			refs[key].each(func(target *Object) {
				if target == o.children[key] {
					o.moved[key] = true
				}
				contents.add(target)
			})
		})
	}
}

// Access records a read or a write of one of these objects.
func (g *Graph) Access(in *Set, access Access) {
	in.each(func(o *Object) {
		o.written = o.written || access.Write
		switch {
		case o.region != nil && (access.Write || o.region.Host):
			g.forbid(o.region, access)
		case o.children != nil && !o.isAccessed(access.Write):
			o.accesses = append(o.accesses, access)
		}
	})
}

func (o *Object) isAccessed(write bool) bool {
	for _, access := range o.accesses {
		if access.Write == write {
			return true
		}
	}
	return false
}
