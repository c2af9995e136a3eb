package pointsto

import (
	"slices"

	"github.com/warpvec/warpvec/internal/translate/source"
)

// Summary is what a caller must know of a function: the part of its graph that outlives it.
type Summary struct {
	params  []*Object
	results *Object
	objects []*Object // The external objects, and the local ones that outlive the function.
}

// Summarize ends the analysis of the function, and works out the Life of each local object.
func (g *Graph) Summarize() *Summary {
	for _, o := range g.objects {
		o.prolongTargets()
	}
	s := &Summary{params: g.params, results: g.results}
	for _, o := range g.objects {
		if o.life == 0 {
			s.objects = append(s.objects, o)
		}
	}
	return s
}

// prolongTargets makes all that o refers to live as long as o does.
func (o *Object) prolongTargets() {
	for _, targets := range o.contents {
		for _, target := range targets.objects {
			if target.life > o.life {
				target.life = o.life
				target.prolongTargets()
			}
		}
	}
}

// Apply adds the effects of a call to the graph, and returns what its results refer to. args has what each argument
// refers to, and allocated stands for all the objects that the callee allocates and that outlive it.
func (g *Graph) Apply(callee *Summary, call source.Call, args []Refs, allocated *Object) Refs {
	results := &Object{}
	actuals := map[*Object]*Set{callee.results: Only(results)} // What each of the callee's objects is here.
	actual := func(o *Object) *Set {
		switch {
		case actuals[o] != nil:
		case o.region != nil:
			actuals[o] = g.In(o.region)
		case o.children != nil:
			actuals[o] = &Set{}
		default:
			actuals[o] = Only(allocated)
		}
		return actuals[o]
	}
	for _, o := range callee.objects {
		param := slices.Index(callee.params, o)
		for _, key := range o.keys {
			child := o.children[key]
			if param >= 0 {
				args[param][key].each(actual(child).add)
				continue
			}
			if child != nil {
				g.loadInto(actual(child), actual(o), key)
			}
			for _, target := range o.contents[key].objects {
				if target != child || o.moved[key] {
					g.Store(actual(o), Refs{key: actual(target)}, []Key{key})
				}
			}
		}
		for _, access := range o.accesses {
			if call.Pos.IsValid() {
				access.Calls = slices.Concat([]source.Call{call}, access.Calls)
			}
			g.Access(actual(o), access)
		}
	}
	return results.contents
}
