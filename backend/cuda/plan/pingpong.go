package plan

import "github.com/warpvec/warpvec/internal/ranges"

// pingPong says where the passes of a sort write. They alternate between two buffers, and the last pass writes dst.
type pingPong struct {
	dst  *ranges.Node
	pair [2]*ranges.Node
}

// newPingPong uses dst as one of the two buffers if it can be read back. newSpare returns scratch like dst.
func newPingPong(dst *ranges.Node, passes int, newSpare func() *ranges.Node) pingPong {
	r := pingPong{dst, [2]*ranges.Node{dst, dst}}
	if passes > 0 {
		r.pair[1] = newSpare()
	}
	if passes > 1 && !keepsWhatIsWritten(dst) {
		r.pair[0] = newSpare()
	}
	return r
}

// before returns the range that holds the elements when so many passes remain.
func (r pingPong) before(passes int) *ranges.Node {
	if passes == 0 {
		return r.dst
	}
	return r.pair[passes%2]
}
