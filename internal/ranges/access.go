package ranges

import (
	"fmt"
	"slices"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/translate"
)

// Call is what one call touches. Dst and Src are equally long, and element i of Dst may be element i of Src.
type Call struct {
	Dst      *Node    // May be nil.
	Src      [3]*Node // Up to the first nil. An array keeps a call off the heap.
	Operator any      // A func, or nil.
}

// Sources returns the sources that the call has.
func (c *Call) Sources() []*Node {
	if n := slices.Index(c.Src[:], nil); n >= 0 {
		return c.Src[:n]
	}
	return c.Src[:]
}

// Form says how a call's operator orders two elements.
type Form int

// The forms of comparator.
const (
	Less        Form = iota // It returns whether a goes before b.
	ThreeWay                // It returns a negative number if so.
	LessOnFirst             // It is Less on the first fields of two pairs.
)

// Access is one use of memory by a call.
type Access struct {
	memory.Region
	Reads  bool // Also set for a write that may leave some elements as they were.
	Writes bool

	role role
	via  []*Node // The indices that lead to the region, outermost first.
}

type role int

const (
	source      role = iota
	destination      // Written.
	steering         // Read to find where to write.
	spanned          // Reached through a Span, at places that only the operator knows.
)

// Check returns why the call is invalid, if it is, and otherwise appends its accesses.
func (c Call) Check(accesses []Access) ([]Access, error) {
	var err error
	if c.Dst != nil {
		if accesses, err = c.Dst.appendAccesses(accesses, destination, nil); err != nil {
			return nil, err
		}
	}
	for _, src := range c.Sources() {
		if accesses, err = src.appendAccesses(accesses, source, nil); err != nil {
			return nil, err
		}
		if c.Dst != nil && src.Len() != c.Dst.Len() {
			return nil, fmt.Errorf("%w: the destination has %d elements and a source has %d",
				errs.Length, c.Dst.Len(), src.Len())
		}
	}
	if c.Operator != nil {
		if err := CheckOperator(c.Operator); err != nil {
			return nil, err
		}
	}
	if err := checkAliasing(accesses); err != nil {
		return nil, err
	}
	return appendSpans(accesses, c.Operator), nil
}

func (n *Node) appendAccesses(accesses []Access, as role, via []*Node) ([]Access, error) {
	writing, operator := as == destination, n.Read
	if writing {
		operator = n.Write
	}
	switch {
	case n.Err != nil:
		return nil, n.Err
	case writing && (n.Kind == Positions || n.Kind == Mapped && operator == nil):
		return nil, fmt.Errorf("%w: the destination's elements are computed, not stored", errs.ReadOnly)
	case !writing && (n.Kind == Sink || n.Kind == Mapped && operator == nil):
		return nil, fmt.Errorf("%w: an output range cannot be read", errs.WriteOnly)
	case n.Kind == Stored:
		return append(accesses, Access{n.Region, !writing || via != nil, writing, as, via}), nil
	}

	var err error
	children := n.Children
	if n.Kind == Permuted {
		indices, indicesAs := children[1], as
		if writing {
			indicesAs = steering
		}
		if accesses, err = indices.appendAccesses(accesses, indicesAs, via); err != nil {
			return nil, err
		}
		children, via = children[:1], append(slices.Clip(via), indices)
	}
	for _, child := range children {
		if accesses, err = child.appendAccesses(accesses, as, via); err != nil {
			return nil, err
		}
	}
	return appendSpans(accesses, operator), nil
}

func appendSpans(accesses []Access, operator any) []Access {
	if operator == nil || !memory.SpansExist() {
		return accesses
	}
	for _, span := range translate.Spans(operator) {
		if span.Region != nil {
			accesses = append(accesses, Access{Region: *span.Region, Reads: true, Writes: span.Written, role: spanned})
		}
	}
	return accesses
}

// checkAliasing holds the one rule: what the destination overlaps must be a source, element for element.
func checkAliasing(accesses []Access) error {
	for i, written := range accesses {
		if written.role != destination {
			continue
		}
		for j, other := range accesses {
			if i == j || other.role == spanned || !written.Overlaps(other.Region) {
				continue
			}
			switch {
			case other.role != source:
				return fmt.Errorf("%w: the destination uses the same elements twice", errs.Aliasing)
			case written.Region != other.Region || !slices.EqualFunc(written.via, other.via, sameElements):
				return fmt.Errorf("%w: the destination and a source share elements, but not at the same indices",
					errs.Aliasing)
			}
		}
	}
	return nil
}

// sameElements reports whether two readable nodes are sure to be equal. Operators cannot be compared.
func sameElements(a, b *Node) bool {
	return a == b || a.Kind == b.Kind && a.Kind != Mapped && a.Region == b.Region &&
		slices.EqualFunc(a.Children, b.Children, sameElements)
}
