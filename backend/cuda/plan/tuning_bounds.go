package plan

import "github.com/warpvec/warpvec/internal/ranges"

const (
	boundsThreads = 256

	// A tree costs a launch, and an access for each leaf. It pays only within these limits.
	minNeedlesForTree, minLengthForTree, maxLengthPerNeedle = 1 << 18, 1 << 14, 16
)

// tuneSearchTree returns the sizes of a node and of a leaf as powers of two, or zeros for no tree.
func (p *Plan) tuneSearchTree(sorted *ranges.Node, needles int) (nodeBits, leafBits int) {
	n := sorted.Len()
	size := registerBytes(sorted.Size())
	pays := needles >= minNeedlesForTree && n >= minLengthForTree && n/maxLengthPerNeedle <= needles
	switch {
	case !pays && p.force.TuneAsForLength == 0 || size > 16 || sorted.Unstorable != nil:
		return 0, 0
	case size <= 4:
		return 3, 4
	}
	return 2, 4
}
