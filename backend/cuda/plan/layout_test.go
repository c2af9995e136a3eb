package plan

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/backend/cuda/kernels"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
	"github.com/warpvec/warpvec/internal/translate"
)

// assertions is C++ source that asserts, at compile time, values that Go has computed.
type assertions struct{ strings.Builder }

// equal asserts that the C++ expression, given as to Printf, has the wanted value.
func (a *assertions) equal(want int, format string, args ...any) {
	fmt.Fprintf(a, "static_assert((%s) == %d);\n", fmt.Sprintf(format, args...), want)
}

func (a *assertions) constants() {
	a.equal(warpSize, "kWarpSize")
	a.equal(chunk, "kChunk")
	a.equal(line, "kLine")
	a.equal(indexBytes, "sizeof(Index)")
	a.equal(indexBytes, "sizeof(Units)")
	a.equal(maxSlices, "kMaxSlices")
	a.equal(1<<multiway, "kMaxSlices")
	a.equal(maxStagedKeySize, "kMaxStagedKeySize")
	a.equal(maxPassItems, "8 * sizeof(Mask) - 1")
	a.equal(twoWayPartitionBytes, "sizeof(Cursors<Index>)")
	a.equal(coordinateBytes, "sizeof(Coordinate)")
	a.equal(findStateBytes, "sizeof(FindState)")
	a.equal(segmentBytes, "sizeof(Segment)")
	a.equal(segmentSummaryBytes, "sizeof(SegmentMap<512, 512, 4>::Summary)")
	a.equal(maxSharers, "kMaxSharers")
	a.equal(digitValues, "kRadix")
	a.equal(radixStateBytes, "round_up(sizeof(RadixState), kLine)")
	a.equal(selectBits, "kSelectBits")
	a.equal(selectThreads, "kSelectThreads")
	a.equal(digitCountsBytes, "sizeof(DigitCounts)")
	for _, sizes := range [][2]int{{4, 4}, {4, 8}, {8, 4}, {4, 0}} {
		a.equal(oneIf(interleaves(sizes[0], sizes[1])), "DigitSplit<RadixOrder<%d, false>, %d, 256, 4>::kInterleaves", sizes[0], sizes[1])
	}
	a.equal(int(everyBin), "kEveryBin")
	a.equal(int(frequentBins), "kFrequentBins")
	a.equal(int(byteValues), "kByteValues")
	a.equal(int(force.Loads), "kLoads")
	a.equal(int(force.AsyncCopy), "kAsyncCopy")
	a.equal(int(force.BulkCopy), "kBulkCopy")
	a.equal(hotCopies, "kHotCopies")
	a.equal(maxFan, "kMaxFan")
}

// elementSizes asserts the formulas that depend on an element's size.
func (a *assertions) elementSizes(size int) {
	element := fmt.Sprintf("RawValue<%d>", size)
	a.equal(alignmentFor(size), "alignment_for(%d)", size)
	a.equal(oneIf(isWide(size)), "kWide<%s>", element)
	a.equal(rowParts(size), "MoveRows<%d>::kParts", size)
	a.equal(slotBytes(size), "4 * Words<Cell<%s>>::kCount + 1", element)
	a.equal(totalBytes(size), "sizeof(Total<%s>)", element)
	a.equal(size<<2, "sizeof(SearchTree<%s, 2>::Node)", element)
	if size > 2 && !isWide(size) {
		a.equal(registerBytes(size), "sizeof(RegisterCell<%s>)", element)
	}
	for _, keyed := range []bool{false, true} {
		a.equal(sumSize(size, keyed), "kUsedBytes<Sum<%s, %t>>", element, keyed)
		a.equal(sumTreeBytes(1, sumSize(size, keyed)), "2 * kFamilyBytes<Sum<%s, %t>>", element, keyed)
	}
	for _, t := range []tileShape{tile(64, 1, 0), tile(256, 41, 0), tile(512, 9, 0)} {
		a.equal(t.bytes(size), "TileShape<kLoads, %d, %d, true>::kBytes<%s>", t.threads, t.items, element)
		pass := fmt.Sprintf("SinglePassShape<kLoads, %d, %d, 0>", t.threads, t.items)
		a.equal(stageBytes(t.length(), size), "Stage<Dense<%s>, %s, true>::kBytes", element, pass)
		a.equal(positionListBytes(t.length()), "PositionList<%s>::kBytes", pass)
		a.equal(transformStageBytes(t.length(), size),
			"Transform<Dense<%[1]s>, Dense<%[1]s>, LeafList<>, LeafList<>, TransformShape<kLoads, 256, %d, %d>>"+
				"::kStageBytes<Dense<%[1]s>>", element, t.items, t.threads)
	}
}

// lookBackTrees asserts that each tree ends where the kernels' numbering of its nodes does.
func (a *assertions) lookBackTrees(tiles int) {
	for kinds := 1; kinds <= 2; kinds++ {
		nodes := fmt.Sprintf("(CountTree::kLevels - 1ll) * CountTree::families_per_level(%[1]d) * kWarpSize + %[1]d", tiles)
		a.equal(countTreeBytes(tiles, kinds), "((%s) * %d * 8 + kLine - 1) & -kLine", nodes, kinds)
	}
	top := 0 // The highest level that has a node. It has one family, and the host leaves room for another.
	for nodes := tiles; nodes >= warpSize; nodes /= warpSize {
		top++
	}
	a.equal(1, "%d < SumTree::kLevels", top)
	a.equal(sumTreeBytes(tiles, 4), "(SumTree::family_of(%d, 0, %d) + 2) * kFamilyBytes<int>", top, tiles)
}

func TestGoAndCxxAgreeOnSizes(t *testing.T) {
	compiler := needs.NVRTC(t)
	var a assertions
	a.WriteString(translate.Source())
	for _, name := range slices.Sorted(maps.Keys(kernels.Headers())) {
		fmt.Fprintf(&a, "#include %q\n", name)
	}
	a.WriteString("using namespace warpvec;\n")
	a.WriteString("template <class T> constexpr Index kFamilyBytes = SumTree::kFamilyWords<T> * sizeof(Address);\n")

	a.constants()
	for size := 1; size <= 100; size++ {
		a.elementSizes(size)
	}
	a.elementSizes(maxCombinedSize)
	a.elementSizes(32 << 10)
	for _, n := range []int{2, 31, 32, 33, 1023, 1024, 1025, 32767, 32768, 1<<20 + 1, 1 << 25, 1 << 30, math.MaxInt32} {
		a.lookBackTrees(n)
		a.equal(searchTreeNodes(n, 3), "SearchTree<int, 3>::nodes_for(%d)", n)
	}
	for _, slack := range []int{1, 511, 512, 513, 4096, 4100} {
		a.equal(segmentRunLength(512, slack), "SegmentMap<512, %d, 4>::kRunLength", slack)
	}
	a.equal(tiesPitch(tile(256, 6, 0)), "SortTies<RadixOrder<8, false>, 0, 256, 6, %d>::kPitch", maxTiedRun)

	_, err := compiler.Compile(a.String(), kernels.Headers(), hopper.Target)
	assert.NoError(t, err)
}
