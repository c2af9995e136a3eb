package ranges

import (
	"fmt"
	"slices"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/translate"
)

// Access is one use of memory by a call.
type Access struct {
	memory.Region
	Reads  bool // It is also set for a write that may leave some elements as they were.
	Writes bool

	role role
	dst  uint8   // For a destination, its index in Call.Dst.
	via  []*Node // The index ranges of the Permutes that lead to the region, outermost first.

	alias *memory.Region // What the call itself uses, if Region has been moved from there to its allocation.
}

// MoveToAllocations replaces each access to an alias by one to the elements of its allocation that hold it, since only
// those are tracked. writesPrefix is Call.Prefix.
func MoveToAllocations(accesses []Access, writesPrefix bool) {
	for i := range accesses {
		if a := &accesses[i]; a.Buffer.IsAlias() {
			a.alias = new(a.Region)
			covering, exact := a.InAllocation()
			mayEndWithin := writesPrefix && a.Buffer.ElementSize%covering.Buffer.ElementSize != 0
			a.Region = covering
			a.Reads = a.Reads || !exact || mayEndWithin
		}
	}
}

// Prefix narrows the access to what a call with Call.Prefix has in fact written, given the counts in its answer.
func (a Access) Prefix(counts []int) Access {
	if a.role != destination || a.via != nil {
		return a
	}
	if a.alias != nil {
		a.Region = *a.alias
	}
	a.Window = a.Narrow(memory.Whole(min(a.Len, counts[min(int(a.dst), len(counts)-1)])))
	a.Region = a.Allocated()
	return a
}

// role is what a call uses a region for, which decides what the region may overlap.
type role uint8

const (
	source       role = iota // It is read through Call.Src.
	noAlias                  // It is read through Call.NoAlias.
	destination              // It is written through Call.Dst.
	scatterIndex             // It holds the indices of a Permute that is written.
	throughSpan              // An operator reaches it through a Span, at indices that only the operator knows.
)

// appendAccesses appends the accesses of using the range in the given role, or returns why it cannot be so used.
func (n *Node) appendAccesses(accesses []Access, as role, via []*Node) ([]Access, error) {
	writing := as == destination
	operator := n.Read
	if writing {
		operator = n.Write
	}
	switch {
	case n.Err != nil:
		return nil, n.Err
	case writing && n.Unstorable != nil:
		return nil, n.Unstorable
	case writing && (n.Kind == Positions || n.HasDefault() || n.Kind == Mapped && operator == nil):
		return nil, fmt.Errorf("%w: the destination's elements are computed, not stored", errs.ReadOnly)
	case !writing && (n.Kind == Sink || n.Kind == Mapped && operator == nil):
		return nil, fmt.Errorf("%w: an output range cannot be read", errs.WriteOnly)
	case n.Kind == Stored:
		// The fields are set in place. A literal would be built on the stack and copied, which stalls the processor.
		accesses = append(accesses, Access{})
		a := &accesses[len(accesses)-1]
		a.Region = n.Region
		a.Reads = !writing || via != nil // A scatter may leave elements as they were.
		a.Writes = writing
		a.role = as
		a.via = via
		return accesses, nil
	}

	var err error
	children := n.Children
	if n.Kind == Permuted {
		indices := children[1]
		indicesAs := as
		if writing {
			indicesAs = scatterIndex
		}
		accesses, err = indices.appendAccesses(accesses, indicesAs, via)
		if err != nil {
			return nil, err
		}
		children = children[:1]
		via = append(slices.Clip(via), indices)
	}
	for _, child := range children {
		accesses, err = child.appendAccesses(accesses, as, via)
		if err != nil {
			return nil, err
		}
	}
	return appendSpans(accesses, operator), nil
}

// appendSpans appends an access for each Span that an operator holds. The operator may be nil.
func appendSpans(accesses []Access, operator any) []Access {
	if operator == nil {
		return accesses
	}
	for _, span := range translate.Spans(operator) {
		if span.Region != nil {
			accesses = append(accesses, Access{Region: span.Elements(), Reads: true, Writes: span.Written, role: throughSpan})
		}
	}
	return accesses
}
