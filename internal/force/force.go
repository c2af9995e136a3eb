// Package force lets tests and benchmarks overrule the CUDA backend's tuning, so that one GPU proves every path.
package force

// Paths lists what is overruled. Its zero value overrules nothing.
type Paths struct {
	Architecture    int // Compile as for this older GPU (75 is sm_75) and let the driver finish the code.
	LoadMethod      LoadMethod
	DependentLaunch Switch
	EarlyRelease    Switch // Whether a kernel lets the next start as soon as it has begun, not only as it ends.

	Tile   Tile // Of the main kernel of a family that has no field below.
	Method int  // Which of a family's ways to take, from 1, as its tuning numbers them.

	OneElementAThread bool // Transform without vector accesses, as a baseline.

	TuneAsForLength  int    // Sort by the table's row for at least this length.
	Sorting, Merging Tile   // The tiles of a sort's first kernel, and of its passes.
	ManyWay          bool   // Merge many runs a pass, however short the range, unless its elements are wide.
	VirtualTiles     Switch // Off holds only for tiles that fit in shared memory.
	SortByIndex      Switch // On holds only for ranges that are plain memory.
}

// Tile is a block's threads, its items for each, and how many such blocks must fit on a multiprocessor.
type Tile struct{ Threads, Items, Resident int }

// LoadMethod is how a kernel brings contiguous input from global memory.
type LoadMethod int

// The engines, from the oldest. One that the GPU lacks gives way to the newest that it has.
const (
	Loads     LoadMethod = iota + 1 // Into registers.
	AsyncCopy                       // cp.async into shared memory, from sm_80.
	BulkCopy                        // cp.async.bulk into shared memory, from sm_90.
)

// Switch overrules a yes or no.
type Switch int

// The settings of a Switch.
const (
	On Switch = iota + 1
	Off
)

// Or returns the switch's setting, or tuned if it has none.
func (s Switch) Or(tuned bool) bool { return s == On || s != Off && tuned }
