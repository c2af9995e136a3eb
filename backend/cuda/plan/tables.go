package plan

// tables is what a block of ReduceByIndex or GroupBy keeps in shared memory: SharedTotals and, for GroupBy, a Dictionary.
type tables struct {
	valueSize, groups, copyBits, hotGroups int
	keySize, entries                       int // These are 0 if there is no dictionary.
}

// Each of these methods returns an offset in shared memory, or a number of slots.

func (t tables) firstHot() int     { return roundUp(t.groups<<t.copyBits, warpSize) }
func (t tables) slots() int        { return t.firstHot() + t.hotGroups*hotCopies }
func (t tables) statesAt() int     { return t.slots() * (slotBytes(t.valueSize) - 1) }
func (t tables) hotNumbersAt() int { return t.statesAt() + t.slots() }
func (t tables) totalsEnd() int    { return t.hotNumbersAt() + roundUp(t.groups, chunk) }
func (t tables) keysAt() int       { return t.totalsEnd() + roundUp(t.keySize, chunk) }
func (t tables) entriesAt() int    { return t.keysAt() + roundUp(t.groups*t.keySize, chunk) }
func (t tables) bytes() int        { return t.entriesAt() + 2*t.entries }

// totalsLayout adds the member layout.
func (l *Launch) totalsLayout(t tables) {
	l.enter("layout")
	l.index("groups", t.groups)
	l.index("copy_bits", t.copyBits)
	l.index("hot_groups", t.hotGroups)
	l.index("first_hot", t.firstHot())
	l.index("states", t.statesAt())
	l.index("hot_numbers", t.hotNumbersAt())
	l.index("end", t.totalsEnd())
	l.leave()
}

// dictionaryLayout adds the member dictionary_layout.
func (l *Launch) dictionaryLayout(t tables) {
	l.enter("dictionary_layout")
	l.index("capacity", t.groups)
	l.index("pair_mask", t.entries/2-1)
	l.index("keys", t.keysAt())
	l.index("entries", t.entriesAt())
	l.index("end", t.bytes())
	l.leave()
}
