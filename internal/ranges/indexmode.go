package ranges

// IndexMode is how a reduction by index treats its destination and its indices.
type IndexMode int

// The modes.
const (
	// Accumulate combines each total with the element that the destination has. Every index must lie within that.
	Accumulate IndexMode = iota
	// Group replaces the element by the total, and leaves out the values whose index is negative. A GPU has this mode only
	// for as many groups as it keeps in shared memory.
	Group
)
