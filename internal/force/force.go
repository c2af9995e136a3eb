// Package force lets tests and benchmarks override the CUDA backend's tuning, so that one GPU can run every code path,
// including those meant for other GPUs and other sizes of input.
package force

// Paths lists the overrides. A zero field leaves that choice to the tuning.
type Paths struct {
	Architecture    int // Compile PTX for this older GPU (75 is sm_75), and let the driver assemble it.
	LoadMethod      LoadMethod
	DependentLaunch Switch
	EarlyRelease    Switch // Whether a kernel lets its dependent start as soon as it has begun, not only as it ends.

	Tile   Tile // The tile of the main kernel, in each family of algorithms that has no field below.
	Method int  // Which of a family's methods to use, numbered from 1 as in its tuning file.

	OneElementAThread bool // Run Transform without vector loads and stores, as a baseline.

	TuneAsForLength  int    // Tune a sort as if its input had at least this length.
	Sorting, Merging Tile   // The tiles of a merge sort's first kernel, and of its merge passes.
	Multiway         bool   // Use the multiway merge however short the range is.
	VirtualTiles     Switch // Off applies only to tiles that fit in shared memory.
	SortByKeys       Switch // Whether MergeSort sorts by the keys that its comparator compares. On applies only if it has any.
	SortByIndex      Switch // On applies only to ranges that are plain memory.
}

// Tile is the threads in a block, the items for each thread, and how many such blocks must fit on a multiprocessor.
type Tile struct{ Threads, Items, Resident int }

// LoadMethod is how a kernel brings contiguous input from global memory.
type LoadMethod int

// The load methods, from the oldest. If the GPU lacks the one asked for, the newest that it has is used.
const (
	Loads     LoadMethod = iota + 1 // Ordinary loads into registers.
	AsyncCopy                       // cp.async into shared memory, from sm_80.
	BulkCopy                        // cp.async.bulk into shared memory, from sm_90.
)

// Switch overrides a yes-or-no choice. Its zero value does not.
type Switch int

// The settings of a Switch.
const (
	On Switch = iota + 1
	Off
)

// Or returns the switch's setting, or tuned if it has none.
func (s Switch) Or(tuned bool) bool { return s == On || s != Off && tuned }
