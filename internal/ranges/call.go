package ranges

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/warpvec/warpvec/internal/errs"
)

// Call describes one call of an algorithm: the ranges and operators that it uses, and the rules that they must meet.
type Call struct {
	// Dst is the destinations.
	Dst Nodes
	// Src is the sources that are read in step with the destinations. All must be equally long, and as long as each
	// destination. Element i of a destination may be element i of one of these.
	Src Nodes
	// NoAlias is the sources that may be read at any index. They may have any length, and may not overlap a destination.
	NoAlias Nodes
	// Operators holds the call's own funcs, up to the first nil.
	Operators [2]any

	// Prefix says that the destinations may have any length, and that the call writes only the start of each. Its answer
	// is the number of results: one int for all destinations, or one for each.
	Prefix bool
	// Partial says that the call may leave any element of a destination as it was.
	Partial bool
	// Count, unless it is nil, is a further destination, which gets the number of results and is always written.
	Count *Node
	// Refusal is what the algorithm itself has found wrong with the arguments. An error in a range takes precedence.
	Refusal error
	// Checked is further accesses, whose aliasing the algorithm has checked itself.
	Checked []Access
}

// Nodes is a list of ranges that ends at the first nil. It is an array so that a Call can stay off the heap.
type Nodes [4]*Node

// All returns the ranges as a slice.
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

// Check appends the call's accesses to accesses, or returns an error if the call is invalid.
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

// appendRanges appends the accesses that the call makes through its ranges.
func (c *Call) appendRanges(accesses []Access) (_ []Access, err error) {
	for as, nodes := range &[...]*Nodes{source: &c.Src, noAlias: &c.NoAlias, destination: &c.Dst} {
		for i := 0; i < len(nodes) && nodes[i] != nil; i++ {
			first := len(accesses)
			accesses, err = nodes[i].appendAccesses(accesses, role(as), nil)
			if err != nil {
				return nil, err
			}
			for j := first; role(as) == destination && j < len(accesses); j++ {
				a := &accesses[j]
				a.dst = uint8(i)
				a.Reads = a.Reads || c.Partial
			}
		}
	}
	if c.Count != nil {
		return c.Count.appendAccesses(accesses, destination, nil)
	}
	return accesses, nil
}

func (c *Call) checkLengths() error {
	sources := c.Src.All()
	if err := SameLength(sources...); err != nil {
		return err
	}
	if len(sources) == 0 || c.Prefix {
		return nil
	}
	for _, dst := range c.Dst.All() {
		if n := sources[0].Len(); dst.Len() != n {
			return fmt.Errorf("%w: the destination has %d elements and a source has %d", errs.Length, dst.Len(), n)
		}
	}
	return nil
}

// InPlace reports whether the call writes memory that it reads through Src. An empty part of a destination's vector
// counts, so that a call needs the same kernels at every length. For an invalid call the result means nothing.
func (c *Call) InPlace() bool {
	var room [8]Access
	accesses, _ := c.appendRanges(room[:0])
	return slices.ContainsFunc(accesses, func(written Access) bool {
		return written.role == destination && slices.ContainsFunc(accesses, func(read Access) bool {
			return read.role == source && (written.Overlaps(read.Region) || read.Len == 0 && read.Buffer == written.Buffer)
		})
	})
}
