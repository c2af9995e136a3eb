package cuda

import "github.com/warpvec/warpvec/internal/ranges"

const (
	maxCarriedBytes = 16 // A value that takes more of the registers is sorted by index.
	maxTiedRun      = 32 // SortTies takes runs up to this long.
)

type radixTuning struct {
	tileShape
	oneTile       bool
	shortcut      bool
	positionBytes int
	window        int // The tiles that a step of the look-back reads.
	copies        int // Of each of CountDigits' counters.
}

func (p *Plan) tuneRadixSort(n, keySize, valueSize int) radixTuning {
	length := max(n, p.force.TuneAsForLength)
	entryBytes := max(4, keySize)
	if valueSize > 0 {
		entryBytes += max(4, registerBytes(valueSize))
	}
	t := radixTuning{shortcut: keySize == 8, positionBytes: 4, window: 4, copies: 1}
	switch most := 128 / entryBytes; {
	case length <= 512*min(8, most):
		t.tileShape = tile(512, min(8, most), 1)
	case length <= 1<<18:
		t.tileShape = tile(256, min(8, most), 4)
	case length <= 1<<21:
		t.tileShape = tile(512, min(16, most), 2)
	default:
		t.tileShape = tile(512, most, 2)
	}
	t.tileShape = t.unlessForced(p.force.Tile)
	for t.slots()*(keySize+valueSize)+t.threads/32*digitValues*4+staticSharedBytes > p.target.sharedLimit {
		t.items /= 2
	}
	t.oneTile = length <= t.slots()
	if length >= 1<<30 {
		t.positionBytes = 8
	}
	if length > 1<<21 {
		for t.copies = 32; t.copies*keySize*digitValues*4+staticSharedBytes > p.target.sharedLimit; {
			t.copies /= 2
		}
	}
	return t
}

func tiesTile(n int) tileShape {
	if n <= 1<<18 {
		return tile(256, 2, 4)
	}
	return tile(256, 6, 5)
}

// mergesFaster reports whether MergeSort beats RadixSort on random keys.
func (p *Plan) mergesFaster(keys, values *ranges.Node) bool {
	if values != nil && registerBytes(values.Size()) > maxCarriedBytes {
		return false
	}
	return keys.Size() >= 4 && max(keys.Len(), p.force.TuneAsForLength) <= 1<<17
}
