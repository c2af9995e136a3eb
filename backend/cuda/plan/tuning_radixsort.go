package plan

import (
	"math/bits"

	"github.com/warpvec/warpvec/internal/radix"
	"github.com/warpvec/warpvec/internal/ranges"
)

const (
	sector = 32 // The fewest bytes that the cache can write without reading memory.

	maxCarriedBytes = 16 // A value that takes more of the registers is sorted by index.
	maxTiedRun      = 32 // SortTies takes runs up to this long.
)

// The ways to Sort, as force.Paths.Method numbers them.
const (
	byMerging = iota + 1
	byRadix
)

type radixTuning struct {
	tileShape
	oneTile     bool
	shortcut    bool // See device/radix_sort.cuh. For keys under 8 bytes it would save no more passes than it costs.
	offsetBytes int  // The size of an offset in the look-back's table.
	window      int  // The tiles that a step of the look-back reads.
	grain       int  // The elements that are written together.
	copies      int  // How many copies each of CountDigits' counters has.
}

func (p *Plan) tuneRadixSort(n int, order radix.Order, valueSize int) radixTuning {
	length, keySize := max(n, p.force.TuneAsForLength), order.Size
	t := radixTuning{
		tileShape: p.digitTile(length, order, valueSize), shortcut: keySize == 8,
		offsetBytes: 4, window: 8, grain: sector / max(4, keySize), copies: 1,
	}
	t.oneTile = length <= t.length()
	if valueSize == 4 {
		t.grain = sector / valueSize
	}
	if length >= 1<<30 { // A DigitChain takes two bits of each word for itself.
		t.offsetBytes = 8
	} else if keySize <= 4 && valueSize == 0 { // Otherwise the registers run short.
		t.window = 16
	}
	if length > 1<<21 {
		t.copies = 32
		for t.copies*keySize*digitValues*4+staticSharedBytes > p.target.SharedLimit {
			t.copies /= 2
		}
	}
	return t
}

// longestTiles holds, by the sizes of a key and a value, the tiles that leave no register spare. Floats need more registers to
// find their digits, and so do offsets of 8 bytes.
var longestTiles = map[[2]int]tileShape{{4, 0}: tile(512, 80, 1), {8, 0}: tile(512, 40, 1), {4, 4}: tile(384, 52, 1)}

// digitTile aims at a tile for each multiprocessor, up to the longest that the registers hold. The longer a tile,
// the longer its runs of each digit, and the fewer sectors it writes in part: one block with 128 KB beats two with 64.
func (p *Plan) digitTile(length int, order radix.Order, valueSize int) tileShape {
	keySize := order.Size
	longest, hasLongest := longestTiles[[2]int{keySize, valueSize}]
	registers := divideUp(keySize, 4) + divideUp(registerBytes(valueSize), 4)
	most := 64 / registers
	var t tileShape
	switch {
	case length <= 1<<10:
		t = tile(256, 4, 1)
	case length <= 1<<12:
		t = tile(512, 8, 1)
	case length <= 1<<13 && keySize <= 4: // One block is still faster than several, with so few passes.
		t = tile(512, min(16, most), 1)
	case length <= 1<<18:
		t = tile(256, 8, 2)
	case hasLongest && length > 1<<25 && length < 1<<30 && order.Infinity == 0:
		t = longest
	default:
		t = tile(512, min(1<<bits.Len(uint((length-1)/(512*p.target.Multiprocessors))), most), 1)
	}
	t = t.unlessForced(p.force.Tile)
	for t.length()*(keySize+valueSize)+t.threads/warpSize*digitValues*4+staticSharedBytes > p.target.SharedLimit {
		t.items--
	}
	return t
}

// runChunks returns how many chunks each of WriteRuns' threads writes.
func runChunks(n int) int {
	if n <= 1<<22 {
		return 1
	}
	return 4
}

func tiesTile(n int) tileShape {
	if n <= 1<<18 {
		return tile(256, 2, 4)
	}
	return tile(256, 6, 5)
}

// mergesFaster reports whether MergeSort beats RadixSort. It does between the lengths that one block takes and those
// where the passes' fixed costs cease to matter.
func (p *Plan) mergesFaster(keys, values *ranges.Node) bool {
	switch n := keys.Len(); {
	case values != nil && registerBytes(values.Size()) > maxCarriedBytes:
		return false
	case p.force.Method != 0:
		return p.force.Method == byMerging
	case keys.Size() == 8:
		return n > 1<<11 && n <= 1<<17
	default:
		return keys.Size() == 4 && n > 1<<13 && n <= 1<<16
	}
}
