package ranges

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/translate"
)

// Call is what one call touches.
type Call struct {
	Dst Nodes
	// Src is as long as each other and as Dst, and element i of a destination may be element i of one of these.
	Src Nodes
	// NoAlias is read anywhere. It may have any length, and may not overlap a destination.
	NoAlias   Nodes
	Operators [2]any // Funcs, up to the first nil.

	// Prefix says that Dst may have any length, and that the call's answer is how many elements it has for each:
	// one int for all, or one for each. It writes no others.
	Prefix  bool
	Partial bool     // The call may leave any of Dst's elements as they were.
	Refusal error    // What else is wrong with the arguments. An error in a range comes first.
	Checked []Access // Further accesses, whose aliasing the caller has checked.
}

// Nodes is some ranges, up to the first nil. An array keeps a call off the heap.
type Nodes [4]*Node

// All returns the ranges that there are.
func (n *Nodes) All() []*Node {
	end := 0
	for end < len(n) && n[end] != nil {
		end++
	}
	return n[:end]
}

// SameLength returns an error unless the ranges are equally long.
func SameLength(nodes ...*Node) error {
	for _, n := range nodes {
		if n.Len() != nodes[0].Len() {
			return fmt.Errorf("%w: one range has %d elements and another has %d", errs.Length, nodes[0].Len(), n.Len())
		}
	}
	return nil
}

// Access is one use of memory by a call.
type Access struct {
	memory.Region
	Reads  bool // Also set for a write that may leave some elements as they were.
	Writes bool

	role role
	dst  uint8   // Which destination, if it is one.
	via  []*Node // The indices that lead to the region, outermost first.
}

// Prefix returns the part of the access that a call with Call.Prefix made, given its answer.
func (a Access) Prefix(counts []int) Access {
	if a.role == destination && a.via == nil {
		a.Window = a.Narrow(memory.Whole(min(a.Len, counts[min(int(a.dst), len(counts)-1)])))
	}
	return a
}

type role uint8

const (
	source      role = iota
	apart            // Read, and not in step with the destination.
	destination      // Written.
	steering         // Read to find where to write.
	spanned          // Reached through a Span, at places that only the operator knows.
)

// Check returns why the call is invalid, if it is, and otherwise appends its accesses.
func (c *Call) Check(accesses []Access) ([]Access, error) {
	accesses, err := c.appendRanges(accesses)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.checkLengths(), c.Refusal, checkAliasing(accesses)); err != nil {
		return nil, err
	}
	for _, f := range &c.Operators {
		if f == nil {
			break
		}
		if err := CheckOperator(f); err != nil {
			return nil, err
		}
		accesses = appendSpans(accesses, f)
	}
	return append(accesses, c.Checked...), nil
}

func (c *Call) appendRanges(accesses []Access) (_ []Access, err error) {
	for as, nodes := range &[...]*Nodes{source: &c.Src, apart: &c.NoAlias, destination: &c.Dst} {
		for i := 0; i < len(nodes) && nodes[i] != nil; i++ {
			first := len(accesses)
			if accesses, err = nodes[i].appendAccesses(accesses, role(as), nil); err != nil {
				return nil, err
			}
			for j := first; role(as) == destination && j < len(accesses); j++ {
				a := &accesses[j]
				a.dst, a.Reads = uint8(i), a.Reads || c.Partial
			}
		}
	}
	return accesses, nil
}

func (c *Call) checkLengths() error {
	sources := c.Src.All()
	if err := SameLength(sources...); err != nil || len(sources) == 0 || c.Prefix {
		return err
	}
	for _, dst := range c.Dst.All() {
		if n := sources[0].Len(); dst.Len() != n {
			return fmt.Errorf("%w: the destination has %d elements and a source has %d", errs.Length, dst.Len(), n)
		}
	}
	return nil
}

// InPlace reports whether a valid call writes memory that it reads through Src.
func (c *Call) InPlace() bool {
	var room [8]Access
	accesses, _ := c.appendRanges(room[:0])
	return slices.ContainsFunc(accesses, func(written Access) bool {
		return written.role == destination && slices.ContainsFunc(accesses, func(read Access) bool {
			return read.role == source && written.Overlaps(read.Region)
		})
	})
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
		accesses = append(accesses, Access{})
		a := &accesses[len(accesses)-1] // A literal would be built on the stack and copied, which stalls the processor.
		a.Region, a.Reads, a.Writes, a.role, a.via = n.Region, !writing || via != nil, writing, as, via
		return accesses, nil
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
	if operator == nil {
		return accesses
	}
	for _, span := range translate.Spans(operator) {
		if span.Region != nil {
			accesses = append(accesses, Access{Region: *span.Region, Reads: true, Writes: span.Written, role: spanned})
		}
	}
	return accesses
}

// checkAliasing holds the one rule: what the destination overlaps must be in Src, element for element.
func checkAliasing(accesses []Access) error {
	for i := range accesses {
		written := &accesses[i]
		if written.role != destination {
			continue
		}
		for j := range accesses {
			other := &accesses[j]
			if i == j || other.Buffer != written.Buffer || other.role == spanned || !written.Overlaps(other.Region) {
				continue
			}
			switch {
			case other.role == apart:
				return fmt.Errorf("%w: this algorithm's destination may share no element with that source", errs.Aliasing)
			case other.role != source:
				return fmt.Errorf("%w: the destination uses the same elements twice", errs.Aliasing)
			case !inStep(written.Window, other.Window) || !slices.EqualFunc(written.via, other.via, sameElements):
				return fmt.Errorf("%w: the destination and a source share elements, but not at the same indices",
					errs.Aliasing)
			}
		}
	}
	return nil
}

// inStep reports whether two windows agree at every index that both have. Their lengths may differ, as a destination
// for output of unknown length may be shorter or longer than its source.
func inStep(a, b memory.Window) bool {
	return a.First == b.First && (a.Step == b.Step || min(a.Len, b.Len) == 1)
}

// sameElements reports whether two readable nodes are sure to be equal. Operators cannot be compared.
func sameElements(a, b *Node) bool {
	return a == b || a.Kind == b.Kind && a.Kind != Mapped && a.Region == b.Region &&
		slices.EqualFunc(a.Children, b.Children, sameElements)
}
